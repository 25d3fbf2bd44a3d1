import random

import pytest
from profiles import random_towns

from carmen_seq2seq.places.coordinates import find_coordinates
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.nearest import entries_at
from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.text import normalise


def parse_coordinates(text):
    point = find_coordinates(text)
    return point[:2] if point and point.is_clear else None


@pytest.mark.parametrize(
    ("text", "point"),
    [
        ("ÜT: 51.43,-0.16", (51.43, -0.16)),
        ("iPhone: -33.868820, 151.209290", (-33.86882, 151.20929)),
        ("Paris 48.8566 2.3522", (48.8566, 2.3522)),
        ("lat: 48.85, lon: 2.35", (48.85, 2.35)),
        ("-6,2088 106,8456", (-6.2088, 106.8456)),
        ("40.7128° N, 74.0060° W", (40.7128, -74.006)),
        ("12°30′36″S 77°15′W", (-12.51, -77.25)),
        ("52º30'N 13º24'E", (52.5, 13.4)),
        ("N 40°30' 0'' / W 74°15' 36''", (40.5, -74.26)),
        ("N 52°31.200 E 013°24.300", (52.52, 13.405)),
        ("-34°36', -58°24'", (-34.6, -58.4)),
    ],
)
def test_typed_coordinates(text, point):
    assert parse_coordinates(normalise(text)) == pytest.approx(point)


@pytest.mark.parametrize(
    "text",
    [
        "10.0.0.1",
        "12.05.2020",
        "open 9.30, 17.00",
        "03.04 / 21.08",
        "95.123, 20.456",
        "1°75'N 2°E",
        "98.5 FM",
        "25.12, 01.01",
        "9.30, 17.00",
        "15.000/30.000",
        "12.345/67.890 followers",
    ],
)
def test_other_numbers_are_not_coordinates(text):
    assert parse_coordinates(normalise(text)) is None


def test_any_point_survives_being_typed():
    rng = random.Random(0)
    for _ in range(500):
        point = rng.uniform(-89, 89), rng.uniform(-179, 179)
        north, east = (
            "{}°{}'{}\"{}".format(
                *(int(abs(angle) * 60**n % (60 if n else 360)) for n in range(3)), sides[angle < 0]
            )
            for angle, sides in zip(point, ("NS", "EW"), strict=True)
        )
        for text in (f"{north} {east}", f"{point[0]:.4f},{point[1]:.4f}"):
            assert parse_coordinates(normalise(text)) == pytest.approx(point, abs=1e-3)


@pytest.mark.parametrize(
    ("point", "name"),
    [
        ((37.77, -122.42), "San Francisco"),
        ((40.744, -74.032), "Hoboken"),
        ((-25, 131), "Northern Territory"),
        ((75, -42), "Greenland"),
        ((30, -40), None),
        ((0, 0), None),
    ],
)
def test_a_point_gives_the_entry_it_lies_in(point, name):
    [entry] = entries_at([point])
    assert (entry and entry.name) == name


def test_a_city_s_centre_gives_its_country_and_a_place_close_by():
    cities = [
        gazetteer().reported(city) for city in random_towns(1000, random.Random(0), least_people=15_000)
    ]
    found = entries_at([(city.latitude, city.longitude) for city in cities])
    abroad = {
        c.name: e.country_code for e, c in zip(found, cities, strict=True) if e.country_code != c.country_code
    }
    # GeoNames has the first, a part of East Jerusalem, in Palestine, and the second, of Macau, in China.
    assert abroad == {"Shu'fat": "IL", "São Lázaro": "MO"}
    assert sum(entry.id == city.id for entry, city in zip(found, cities, strict=True)) > 950


def test_miles():
    assert miles(51.5, -0.13, 40.71, -74.01) == pytest.approx(3461, abs=5)
