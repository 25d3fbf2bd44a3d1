import zlib
from collections import Counter

import numpy as np
import pytest
import shapely

from carmen_seq2seq import Geolocator
from carmen_seq2seq.places.boundaries import shapes
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.tweets.geotags import entries_of
from carmen_seq2seq.tweets.tweet import TweetPlace


def locate(text):
    return Geolocator().locate(text)


def test_every_id_of_0_2_0_is_still_there():
    planning_regions = range(12809018, 12809027)
    provinces = 13494300 + np.array([44, 47, 48, 50, 53, 55, 56, 57, 58, 59, 60, 61, 62, 63])
    older = np.setdiff1d(gazetteer().arrays["id"], [*planning_regions, *provinces]).astype(np.int32)
    assert zlib.crc32(older) == 2461729581


@pytest.mark.parametrize(
    ("former", "today"),
    [
        (1569805, "Đắk Lắk"),  # Phú Yên
        (1905475, "Hồ Chí Minh"),  # Bình Dương
        (12110595, "Norway"),  # Viken, which became three.
        (4834162, "Connecticut"),  # Fairfield County, which three planning regions share.
        (4838627, "Lower Connecticut River Valley Planning Region"),  # Middlesex County
    ],
)
def test_an_abolished_region_is_reported_as_the_one_that_holds_it(former, today):
    places = gazetteer()
    assert places.reported(places[former]).name == today
    assert places[former].population is None


def test_each_country_has_one_set_of_regions():
    places = gazetteer()
    admins, counties = places.at_level("admin"), places.at_level("county")
    counts = Counter(admin.country_code for admin in admins)
    assert (counts["VN"], counts["NO"], counts["ES"]) == (34, 15, 19)
    codes = Counter([admin.state_iso for admin in admins] + [county.county_code for county in counties])
    assert [code for code, uses in codes.items() if uses > 1] == [None]
    today = {region.row for region in (*places.at_level("country"), *admins, *counties)}
    assert {*places.county_row, *places.admin_row} <= today


def test_every_region_with_a_shape_lies_inside_it():
    places = gazetteer()
    drawn = shapes(region.id for region in (*places.at_level("admin"), *places.at_level("county")))
    regions = [places[place] for place in drawn]
    assert Counter(region.level for region in regions if region.country_code == "ES")["county"] >= 50
    inside = shapely.intersects_xy(
        list(drawn.values()), [each.longitude for each in regions], [each.latitude for each in regions]
    )
    assert [region.name for region, is_inside in zip(regions, inside, strict=True) if not is_inside] == []


@pytest.mark.parametrize(
    ("text", "centre"),
    [("USA", (39.8, -98.6)), ("Russia", (62, 97)), ("France", (46.5, 2.5)), ("Texas", (31.4, -99.3))],
)
def test_a_country_or_state_lies_at_its_usual_centre(text, centre):
    match = locate(text)
    assert miles(match.latitude, match.longitude, *centre) < 100


@pytest.mark.parametrize(
    ("text", "point", "country", "city"),
    [
        ("Shibuya, Tokyo", "35.6595, 139.7005", "JP", "Tokyo"),
        ("Manhattan, NY", "40.7580, -73.9855", "US", "New York City"),
        ("Brooklyn, NY", "40.6501, -73.9496", "US", "New York City"),
        ("Kreuzberg, Berlin", "52.4997, 13.4033", "DE", "Berlin"),
        ("Kowloon, Hong Kong", "22.3167, 114.1833", "HK", "Hong Kong"),
        ("Oakland, CA", "37.8044, -122.2708", "US", "Oakland"),
        ("Santa Monica, CA", "34.0195, -118.4912", "US", "Santa Monica"),
    ],
)
def test_a_text_a_point_and_a_place_give_one_city(text, point, country, city):
    [place] = entries_of([TweetPlace(full_name=text, country_code=country)])
    assert [locate(text).city, locate(point).city, place.city] == [city] * 3


@pytest.mark.parametrize(
    ("text", "state", "county"),
    [
        ("São Paulo, SP", "São Paulo", "São Paulo"),
        ("Toronto", "Ontario", "Toronto county"),
        ("Sydney, Australia", "New South Wales", None),
        ("Hong Kong", None, None),
        ("Washington, DC", "Washington, D.C.", "District of Columbia"),
    ],
)
def test_a_city_has_a_state_and_a_county_unless_it_spans_several(text, state, county):
    match = locate(text)
    assert (match.state, match.county) == (state, county)


def test_an_admin_that_is_one_county_gives_that_county():
    match = locate("Asturias")
    assert (match.level, match.county_code, match.full_name) == ("admin", "ES-O", "Asturias, Spain")
    assert gazetteer()[match.county_id].population == match.population
    assert locate("Andalucía").county is None
