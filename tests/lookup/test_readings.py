"""Weighing the places that the names in a text could mean."""

import random

import pytest

from carmen_seq2seq.lookup.names import name_index
from carmen_seq2seq.lookup.readings import weigh
from carmen_seq2seq.lookup.spans import find_spans
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise


def rows(*codes):
    places = gazetteer()
    return {(places.admin(*code.split("-")) if "-" in code else places.country(code)).row for code in codes}


def read(text, preferred=(), within=()):
    """The likeliest place of each name that does more than complete an address."""
    text = normalise(text)
    spans = find_spans(text, name_index())
    weigh(text, spans, rows(*preferred), rows(*within))
    named = [span for span in spans if span.readings and not span.qualifies and span.wordiness <= 1]
    return [gazetteer().entry(span.readings[0][1]).full_name for span in named]


def test_the_address_at_the_end_of_a_long_text_is_read():
    assert read("Oslo / Lima / Quito / " * 17 + "Paris, TN")[-1] == "Paris, Tennessee, United States"


def test_a_known_city_before_a_foreign_capital_is_a_list():
    assert read("Vienna, Prague") == ["Vienna, Vienna, Austria", "Prague, Hlavní město Praha, Czechia"]


@pytest.mark.parametrize(
    ("text", "admin"), [("Kaluga Region", "Kaluga, Russia"), ("Huambo province", "Huambo, Angola")]
)
def test_a_town_s_name_with_region_or_province_is_its_admin(text, admin):
    assert read(text) == [admin]


def test_a_closing_country_qualifies_a_name_far_before_it():
    assert read("London, Leeds, Quito, Lima, Oslo, Accra, Canada")[0] == "London, Ontario, Canada"


@pytest.mark.parametrize(
    ("text", "state", "place"),
    [
        ("Portland", "US-ME", "Portland, Maine, United States"),
        ("Birmingham", "US-MI", "Birmingham, Michigan, United States"),
        ("Portland", "US-MI", "Portland, Michigan, United States"),
        ("Birmingham", "US-HI", "Birmingham, Alabama, United States"),
        ("Portland, OR", "US-ME", "Portland, Oregon, United States"),
        ("Tokyo", "US-ME", "Tokyo, Tokyo, Japan"),
    ],
)
def test_a_preferred_state_outranks_its_country_which_outranks_abroad(text, state, place):
    assert read(text, preferred=[state]) == [place]


@pytest.mark.parametrize(
    ("text", "limit", "places"),
    [
        ("London", "CA", ["London, Ontario, Canada"]),
        ("London, Ontario", "CA", ["London, Ontario, Canada"]),
        ("Tokyo / Toronto", "CA", ["Toronto, Ontario, Canada"]),
        ("Portland, USA", "US-ME", ["Portland, Maine, United States"]),
        ("Tokyo", "CA", []),
        ("London, UK", "CA", []),
        ("France, Paris", "US", []),
        ("Paris, Germany", "US", []),
        ("Camden, London", "US", []),
        ("Brighton, Melbourne", "GB", []),
        ("Atlanta, Georgia", "GE", []),
        ("Portland, Oregon, USA", "US-ME", []),
    ],
)
def test_no_reading_lies_outside_the_limit(text, limit, places):
    assert read(text, within=[limit]) == places


@pytest.mark.parametrize(
    ("text", "preferred", "country"),
    [("75011", [], "US"), ("75011", ["FR"], "FR"), ("10115", ["DE"], "DE"), ("3186", ["AU"], "AU")],
)
def test_plain_digits_are_a_postal_code_of_the_preferred_country(text, preferred, country):
    [place] = read(text, preferred)
    assert place.endswith(gazetteer().country(country).name)


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("CO via Texas", ["Colorado, United States", "Texas, United States"]),
        ("Dover, DE by choice", ["Dover, Delaware, United States"]),
        ("Newport, or Cardiff", ["Newport, Wales, United Kingdom", "Cardiff, Wales, United Kingdom"]),
    ],
)
def test_a_state_code_is_kept_inside_a_sentence(text, places):
    assert read(text) == places


def test_any_text_is_read_inside_the_limit():
    rng, places = random.Random(0), gazetteer()
    parts = ["paris", "tx", "or", "ca", "london", "uk", "75011", "974", "europe", "north", ",", ",", "/", "("]
    parts += ["пгт", "обл", "بمصر", "لل", "مدينه", "harvard", "university"]
    for _ in range(1500):
        text, limit = (
            normalise(" ".join(rng.choices(parts, k=rng.randrange(14)))),
            rows(rng.choice(["US", "FR"])),
        )
        spans = find_spans(text, name_index())
        weigh(text, spans, rows("US-TX"), limit)
        assert {places.country_row[row] for span in spans for _, row in span.readings} <= limit
        weigh(text, find_spans(text, name_index()), frozenset())
