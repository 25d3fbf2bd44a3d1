import random
from collections import Counter

import pytest

from carmen_seq2seq.lookup.written import place_written
from carmen_seq2seq.places.gazetteer import LEVELS, gazetteer
from carmen_seq2seq.places.labels import Slots, carmen_labels
from carmen_seq2seq.places.sphere import miles


def test_every_entry_of_carmen_s_is_there_once_and_so_are_the_towns():
    places = gazetteer()
    assert list(places) == sorted(set(places))
    levels = Counter(
        LEVELS[level] for level, known in zip(places.level, places.in_carmen, strict=True) if known
    )
    assert levels == {"country": 252, "admin": 3947, "county": 45_154, "city": 24_568}
    assert Counter(places.level)[LEVELS.index("city")] > 234_000


def test_every_entry_lies_in_a_larger_one_and_none_is_at_zero():
    columns = gazetteer().arrays
    level, above = columns["level"], columns["level"][columns["parent"]]
    assert ((above < level) | (above == level)).all()
    assert not ((columns["latitude"] == 0) & (columns["longitude"] == 0)).any()
    for entry in map(gazetteer().entry, random.Random(0).sample(range(len(level)), 5000)):
        line = [entry, *gazetteer().ancestors(entry)]
        assert line[-1].level == "country"
        assert {(member.country, member.country_code) for member in line} == {
            (entry.country, entry.country_code)
        }
        assert (entry.latitude is None) == (entry.longitude is None)


@pytest.mark.parametrize(
    ("town", "county"),
    [
        ("Sausalito, CA", "Marin County"),
        ("Totnes, England", "Devon"),
        ("Darien, CT", "Western Connecticut Planning Region"),
    ],
)
def test_a_town_has_its_true_county(town, county):
    assert gazetteer()[place_written(town)].county == county


def test_names_are_spelled_as_people_spell_them():
    names = {gazetteer().texts(row)[0] for row in range(len(gazetteer()))}
    assert {"Gölcük", "Örebro", "São Paulo", "Baden-Württemberg", "Osaka", "Bisalpur"} <= names
    assert not {"Goelcuek", "OErebro"} & names
    assert gazetteer()[1863905].name == "Funabashi"


@pytest.mark.parametrize(
    ("region", "point"),
    [(("US", "IL"), (40.5, -89)), (("FJ", None), (-17.7, 178.5)), (("DE", "02"), (49, 11.5))],
)
def test_regions_lie_among_their_towns(region, point):
    entry = gazetteer().admin(*region) if region[1] else gazetteer().country(region[0])
    assert miles(entry.latitude, entry.longitude, *point) < 120


def test_labels_in_both_orders():
    labels = carmen_labels()
    forward = labels.in_order("forward")
    assert labels.target(4887398, "US") == "US,Illinois,Chicago"
    assert forward.target(4896861, "US") == "<CITY>,Illinois,US"
    assert forward.parse("<CITY>,Illinois,US") == Slots("US", "Illinois", None)
    assert labels.parse(labels.target(None, "BR")) is None
    assert all(
        labels.labelled(place) in labels.by_place
        for place in random.Random(0).sample(list(gazetteer()), 5000)
    )
