import random

import pytest
from carmen.location import Location

from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.lookup.corrections import place_in
from carmen_seq2seq.lookup.written import (
    entry_of_location,
    place_written,
    region_called,
    region_code,
    region_codes,
    state_called,
)
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.labels import carmen_labels
from carmen_seq2seq.tweets.geotags import entries_of
from carmen_seq2seq.tweets.tweet import TweetPlace


@pytest.mark.parametrize(
    ("code", "spellings"),
    [
        ("GB", ["GB", " gb ", "GBR", "UK", "U.K.", "Royaume-Uni"]),
        ("GE", ["Georgia", "GE"]),
        ("CA", ["CA"]),
        ("NA", ["NA"]),
        ("JP", ["日本"]),
        ("US-GA", ["Georgia, USA", "us-ga"]),
        ("US-MI", ["US-MI", "Michigan", "Michigan, US"]),
        ("GB-SCT", ["Scotland"]),
        ("GB-ENG", ["England"]),
        ("DE-BY", ["Bayern", "Bavaria"]),
        ("IN-PB", ["Punjab, India"]),
        (None, ["", "XX", "TX", "Chicago", "Europe", "other", "Punjab", "Michigan, France"]),
    ],
)
def test_regions(code, spellings):
    found = {written: (region := region_called(written)) and region_code(region) for written in spellings}
    assert found == dict.fromkeys(spellings, code)


def test_every_region_s_code_reads_back():
    regions = gazetteer().at_level("country") + gazetteer().at_level("admin")
    assert [region for region in regions if region_called(region_code(region)) != region] == []


def test_an_option_takes_one_region_or_several():
    assert region_codes("within", "ie; Scotland,US-MI") == ("GB-SCT", "IE", "US-MI")
    assert region_codes("within", ["GB", "UK"]) == ("GB",)
    assert region_codes("within", "Michigan, USA") == ("US-MI",)
    assert region_codes("within", "Luxembourg, Belgium") == ("BE", "LU")


@pytest.mark.parametrize(
    ("value", "complaint"),
    [
        ("Punjab", "PK-PB.*IN-PB"),
        ("GB,", "not ''"),
        ("Chicago", "within takes"),
        (5, "not 5"),
        ([None], "None"),
    ],
)
def test_an_unclear_region_is_refused(value, complaint):
    with pytest.raises(OptionError, match=complaint):
        region_codes("within", value)


@pytest.mark.parametrize(
    ("country", "code", "city"),
    [("Türkiye", "TR", "Ankara"), ("UAE", "AE", "Al Ain"), ("Czech Republic", "CZ", "Brno")],
)
def test_every_reader_knows_the_same_countries(country, code, city):
    entry = gazetteer().country(code)
    assert region_called(country) == entry_of_location(Location(country=country)) == entry
    assert place_written(country) == entry.id
    assert gazetteer()[place_written(f"{city}, {country}")].level == "city"
    assert entries_of([TweetPlace(full_name=country)]) == [entry]


def test_a_city_is_meant_before_the_region_named_after_it():
    assert gazetteer()[place_written("Oslo, Norway")].level == "city"
    assert gazetteer()[place_written("München, Deutschland")].city == "Munich"
    with pytest.raises(InputError, match="could be"):
        place_written("Punjab")


def test_every_label_reads_as_its_entry_in_both_orders():
    places = gazetteer()
    for place, label in random.Random(0).sample(list(carmen_labels().reversed.items()), 300):
        forward = ",".join(label.split(",")[::-1])
        assert place_written(label) == place_written(forward) == places.reported(places[place]).id, label


def test_a_state_is_read_within_its_country():
    spellings = ["02", "2", "2.0", "BY", "DE-BY", "Bayern", "State of Bavaria"]
    assert {state_called(written, "DE").name for written in spellings} == {"Bavaria"}
    assert state_called("Punjab", "IN").country_code == "IN"
    assert state_called("Bavaria", "AT") is state_called("US-MI", "DE") is None


def test_a_location_is_told_from_its_namesakes():
    def read(**fields):
        return entry_of_location(Location(country="United States", **fields)).full_name

    assert read(city="Portland", latitude=43.66, longitude=-70.26) == "Portland, Maine, United States"
    assert read(city="Portland", state="ME") == "Portland, Maine, United States"
    assert read(city="Zzyzzq", state="Maine") == "Maine, United States"
    assert entry_of_location(Location()) is None


@pytest.mark.parametrize(
    ("cell", "name"),
    [
        ("Lima, Lima, Peru", "Lima"),
        ("Troms og Finnmark, Norway", "Norway"),
        ("Drammen, Viken, Norway", "Drammen"),
        ("Hong Kong, Central and Western, Hong Kong", "Hong Kong"),
        ("Springfield, United States (city 4250542)", "Springfield"),
    ],
)
def test_cells_that_an_earlier_gazetteer_gave_still_read(cell, name):
    assert gazetteer()[place_in(cell)].name == name


def test_an_id_does_not_outweigh_edited_names():
    with pytest.raises(InputError):
        place_in("Springfield, Missouri, United States (city 4250542)")
