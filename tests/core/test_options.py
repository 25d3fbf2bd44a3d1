"""`prefer`, `min_population` and `candidates`."""

import pickle
import random

import pytest
from profiles import made_up_profiles, random_towns

from carmen_seq2seq import Geolocator
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.places.gazetteer import gazetteer


def states(matches):
    return [match and match.state for match in matches]


@pytest.mark.parametrize("prefer", ["GB", "gb", "UK", ["IE", "GB"], "GB,IE"])
def test_prefer_settles_namesakes_and_nothing_else(geolocator, prefer):
    british = pickle.loads(pickle.dumps(Geolocator(prefer=prefer)))
    assert states(british.locate_many(["Durham", "Lincoln", "Canterbury", "Halifax"])) == ["England"] * 4
    others = ["Durham, NC", "Tokyo", "Earth", "New York", "Lincoln, Nebraska", "California", "Canada"]
    assert [m and m.id for m in british.locate_many(others)] == [
        m and m.id for m in geolocator.locate_many(others)
    ]


def test_prefer_makes_no_town_of_a_word_or_a_country():
    found = Geolocator(prefer="US").locate_many(
        ["Earth", "home", "Mexico", "Brazil", "Tokyo", "Paris", "London"]
    )
    assert [match and match.country_code for match in found] == [None, None, "MX", "BR", "JP", "FR", "GB"]


def test_each_text_may_have_its_own_country():
    countries = ["CA", "United Kingdom", "usa", None, "Narnia"]
    found = Geolocator(prefer="NZ").locate_many(["Cambridge"] * 5, countries=countries)
    assert states(found) == ["Ontario", "England", "Massachusetts", "Waikato", "Waikato"]
    with pytest.raises(OptionError, match="2 texts and 1 countries"):
        Geolocator().locate_many(["a", "b"], countries=["GB"])


@pytest.mark.parametrize(
    "options",
    [
        {"prefer": "XQ"},
        {"prefer": 44},
        {"within": "Narnia"},
        {"prefer": [None]},
        {"min_population": -1},
        {"threads": 0},
    ],
)
def test_a_bad_option_is_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        Geolocator(**options)


def test_a_small_town_is_answered_with_its_county():
    private = Geolocator(min_population=15_000)
    found = private.locate_many(["Sausalito, CA", "37.8591,-122.4853", "Oakland, CA"])
    assert [(match.city, match.county) for match in found] == [
        (None, "Marin County"),
        (None, "Marin County"),
        ("Oakland", "Alameda County"),
    ]
    texts = [town.full_name for town in random_towns(300, random.Random(0))]
    answers = [
        *private.locate_many(texts),
        *(match for text in texts[:40] for match in private.candidates(text)),
    ]
    cities = [gazetteer()[match.id] for match in answers if match and match.city]
    assert len(cities) > 20
    assert min(gazetteer().population[city.row] for city in cities) >= 15_000


def test_candidates_are_the_namesakes(geolocator):
    found = geolocator.candidates("Springfield", limit=3)
    assert set(states(found)) == {"Illinois", "Massachusetts", "Missouri"}
    assert Geolocator(prefer="GB").candidates("Durham")[0].state == "England"
    assert geolocator.candidates(None) == geolocator.candidates(" ") == []
    assert [match.city for match in geolocator.candidates("48.8566,2.3522")] == ["Paris"]


def test_candidates_are_distinct_sorted_and_add_up_to_at_most_one(geolocator):
    for text in made_up_profiles(150):
        found, answer = geolocator.candidates(text, limit=50), geolocator.locate(text)
        confidences = [match.confidence for match in found]
        assert confidences == sorted(confidences, reverse=True)
        assert sum(confidences) <= 1
        assert len({match.id for match in found}) == len(found)
        if answer and answer.city and answer.confidence > 0.7:
            assert found[0].id == answer.id


@pytest.mark.parametrize(
    ("prefer", "state"), [("US-MI", "Michigan"), ("Maine", "Maine"), ("us-or", "Oregon")]
)
def test_a_state_can_be_preferred(prefer, state):
    assert Geolocator(prefer=prefer).locate("Portland").state == state
    assert Geolocator().locate_many(["Portland"], countries=[prefer])[0].state == state


def test_within_is_a_hard_limit():
    canadian = pickle.loads(pickle.dumps(Geolocator(within="CA", overrides={"home": "Tokyo, Tokyo, Japan"})))
    assert states(canadian.locate_many(["London", "Toronto", "45.5017,-73.5673"])) == [
        "Ontario",
        "Ontario",
        "Québec",
    ]
    assert canadian.locate_many(["Tokyo", "London, UK", "48.8566,2.3522", "France", "home"]) == [None] * 5
    assert Geolocator(within="US-MI").locate_many(["USA", "Chicago, IL"]) == [None, None]


@pytest.mark.parametrize("min_confidence", [0, 0.5])
def test_no_answer_or_candidate_lies_outside_the_limit(min_confidence):
    limited, texts = Geolocator(within=["US-TX", "FR"], min_confidence=min_confidence), made_up_profiles(600)
    found = [
        *limited.locate_many(texts),
        *(match for text in texts[:60] for match in limited.candidates(text)),
    ]
    assert {m.state_iso if m.country_code == "US" else m.country_code for m in found if m} == {"US-TX", "FR"}


@pytest.mark.parametrize("min_confidence", [0, 0.5])
def test_an_answer_is_the_same_to_the_last_bit_in_any_batch(min_confidence):
    texts = made_up_profiles(500)
    together = Geolocator(min_confidence=min_confidence).locate_many(texts)
    assert together == list(map(Geolocator(min_confidence=min_confidence).locate, texts))
    assert together == Geolocator(min_confidence=min_confidence).locate_many(texts[::-1])[::-1]
