import random
import re
from collections import Counter
from zoneinfo import available_timezones

import pytest

from carmen_seq2seq.lookup.written import place_written
from carmen_seq2seq.places.gazetteer import NO_COORDINATE, gazetteer


@pytest.mark.parametrize(
    ("place", "codes"),
    [
        ("Birmingham, AL", ("USA", "US-AL", "01073", "America/Chicago")),
        ("Darien, CT", ("USA", "US-CT", "09190", "America/New_York")),
        ("Valdez, AK", ("USA", "US-AK", "02063", "America/Anchorage")),
        ("New York City, NY", ("USA", "US-NY", None, "America/New_York")),
        ("Ponce, Ponce, Puerto Rico", ("PRI", None, "72113", "America/Puerto_Rico")),
        ("Texas, USA", ("USA", "US-TX", None, None)),
        ("El Paso County, TX", ("USA", "US-TX", "48141", "America/Denver")),
        ("Totnes, England", ("GBR", "GB-ENG", None, "Europe/London")),
        ("1581130", ("VNM", "VN-HN", None, "Asia/Bangkok")),  # Hanoi, whose province has a new code.
        ("Germany", ("DEU", None, None, "Europe/Berlin")),
        ("Australia", ("AUS", None, None, None)),
    ],
)
def test_codes(place, codes):
    match = gazetteer()[place_written(place)].match()
    assert (match.country_iso3, match.state_iso, match.county_fips, match.timezone) == codes


def test_us_counties_have_one_code_each_and_their_people_add_up_to_their_state_s():
    places = gazetteer()
    us = places.country("US").row
    counties = [county for county in places.at_level("county") if places.country_row[county.row] == us]
    assert all(re.fullmatch(r"\d{5}", county.county_fips) for county in counties)
    assert len(counties) == len({county.county_fips for county in counties}) == 3144
    people = Counter()
    for county in counties:
        people[county.state_id] += county.population
    assert people == {state: places[state].population for state in people}
    assert people.total() == places.country("US").population == 341_784_857


def test_a_region_has_a_population_only_where_it_was_counted():
    places = gazetteer()
    assert 80e6 < places.country("DE").population < 86e6
    assert 12e6 < places.admin("DE", "02").population < 14e6
    assert places[2861322].level == "county"  # Upper Bavaria
    assert places[2861322].population is None


def test_any_entry_s_codes_are_those_of_the_places_around_it():
    places, zones = gazetteer(), {None, *available_timezones()}
    for entry in map(places.entry, random.Random(0).sample(range(len(places)), 3000)):
        entry = places.reported(entry)
        ids = {place.level: place.id for place in (entry, *places.ancestors(entry))}
        assert entry.state_id == ids.get("admin")
        assert entry.county_id == ids.get("county") or places[entry.county_id].parent_id == entry.id
        assert entry.continent == places.country(entry.country_code).continent is not None
        assert entry.state_iso is None or entry.state_iso.startswith(f"{entry.country_code}-")
        assert re.fullmatch("[A-Z]{3}", entry.country_iso3)
        assert entry.timezone in zones
        assert entry.timezone or entry.level != "city"


def test_only_former_countries_lack_coordinates():
    places = gazetteer()
    unplaced = map(places.entry, (places.arrays["latitude"] == NO_COORDINATE).nonzero()[0].tolist())
    assert {(e.level, e.country_code) for e in unplaced if e.latitude is None} == {
        ("country", "AN"),
        ("country", "CS"),
    }


@pytest.mark.parametrize(
    ("place", "codes"),
    [
        ("Evanston, IL", ("North America", None, "Chicago-Naperville-Elgin, IL-IN", "16980")),
        ("New York City, NY", ("North America", None, "New York-Newark-Jersey City, NY-NJ", "35620")),
        ("Illinois, USA", ("North America", None, None, None)),
        ("Écija, Spain", ("Europe", "ES-SE", None, None)),
        ("Totnes, England", ("Europe", "E10000008", None, None)),
    ],
)
def test_continents_county_codes_and_metro_areas(place, codes):
    match = gazetteer()[place_written(place)].match()
    assert (match.continent, match.county_code, match.metro, match.metro_code) == codes


@pytest.mark.parametrize(
    ("iso", "millions"),
    [("IR-23", 13.3), ("MY-14", 1.9), ("DE-BB", 2.5), ("CN-CQ", 30), ("ZA-MP", 4.7), ("IN-MH", 115)],
)
def test_populations_that_a_source_has_wrong_are_right(iso, millions):
    [admin] = (admin for admin in gazetteer().at_level("admin") if admin.state_iso == iso)
    assert admin.population == pytest.approx(millions * 1e6, rel=0.1)


def test_no_region_s_parts_have_many_more_people_than_it_has():
    places, people = gazetteer(), Counter()
    for region in (*places.at_level("admin"), *places.at_level("county")):
        people[region.parent_id] += region.population or 0
    wholes = (whole for whole in map(places.__getitem__, people) if whole.population)
    assert [whole.name for whole in wholes if people[whole.id] > 1.15 * whole.population] == []
