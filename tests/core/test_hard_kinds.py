"""The shipped model on each kind of hard text.

The cases in ``hard_kinds.tsv`` are model-labelled. An answer is the place's own name and its country's code,
the code alone where only that is certain, or ``-`` for none.
"""

import random
from collections import Counter
from pathlib import Path

import pytest
from profiles import random_towns

from carmen_seq2seq import Geolocator
from carmen_seq2seq.lookup.names import Role, places_called
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

CASES = [
    line.split("\t")
    for line in Path(__file__).with_name("hard_kinds.tsv").read_text("utf-8").splitlines()[1:]
]


@pytest.mark.parametrize("kind", dict.fromkeys(kind for kind, _, _ in CASES))
def test_each_kind_gets_the_right_place(geolocator, kind):
    def written(match):
        name = "" if kind == "country alone" else f"{gazetteer()[match.id].name}, "
        return name + match.country_code

    expected = {text: answer for its_kind, text, answer in CASES if its_kind == kind}
    found = [written(match) if match else "-" for match in geolocator.locate_many(expected)]
    assert dict(zip(expected, found, strict=True)) == expected


def test_a_town_with_a_name_of_its_own_is_answered_as_itself(geolocator):
    towns = [
        t
        for t in random_towns(3000, random.Random(0))
        if len(places_called(normalise(t.name), Role.OWN)) == 1
    ]
    matches = geolocator.locate_many([f"{town.name}, {town.country}" for town in towns])
    right = Counter(
        bool(m) and m.id == gazetteer().reported(t).id for t, m in zip(towns, matches, strict=True)
    )
    assert right.total() > 1500
    assert right[True] / right.total() > 0.99


UNKNOWN = ["Quarvendish", "Tolomarenga", "Brzeszkowiny", "Kampanduru", "Oberfinkelau", "Santelbarra"]


def test_an_unknown_name_gets_no_answer(geolocator):
    assert geolocator.locate_many(UNKNOWN) == [None] * len(UNKNOWN)
    assert all(match.confidence < 0.5 for match in Geolocator(min_confidence=0).locate_many(UNKNOWN))


@pytest.mark.parametrize(("place", "level"), [("Kenya", "country"), ("Oregon", "admin"), ("Nairobi", "city")])
def test_an_unknown_name_gets_the_level_that_the_rest_supports(geolocator, place, level):
    known = geolocator.locate(place)
    assert known.level == level
    assert {match.id for match in geolocator.locate_many([f"{name}, {place}" for name in UNKNOWN])} == {
        known.id
    }
