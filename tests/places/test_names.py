"""The look-up: finding names, weighing them, and what it writes for the model."""

import random

import pytest

from carmen_seq2seq.lookup.hints import annotate
from carmen_seq2seq.lookup.names import Role, name_index, places_called
from carmen_seq2seq.lookup.spans import find_spans
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

LABELS = Checkpoint.open().labels


def likeliest(text):
    hinted = annotate(normalise(text), name_index()).hinted
    return [gazetteer().entry(span.readings[0][1]).full_name for span in hinted]


@pytest.mark.parametrize(
    "spellings",
    [
        ["São Paulo", "sao-paulo", "SaoPaulo"],
        ["Saint Albans", "St. Albans", "St Albans"],
        ["Göttingen", "Goettingen", "Gottingen"],
        ["よこはま", "ヨコハマ", "横浜市"],
        ["Frankfurt (Oder)", "Frankfurt/Oder", "Frankfurt Oder"],
    ],
)
def test_a_name_is_found_however_it_is_written(spellings):
    found = [likeliest(spelling) for spelling in spellings]
    assert len(found[0]) == 1
    assert found == [found[0]] * len(spellings)


@pytest.mark.parametrize("text", ["illness", "", "✨", "38' 0", "0.60601"])
def test_other_text_holds_no_name(text):
    assert [span for span in find_spans(text, name_index()) if not span.name.is_word] == []


@pytest.mark.parametrize(
    ("text", "places"),
    [
        ("Paris", ["Paris, Île-de-France, France"]),
        ("Paris, TN", ["Paris, Tennessee, United States"]),
        ("Canada, London", ["London, Ontario, Canada"]),
        ("Newport or Cardiff", ["Newport, Wales, United Kingdom", "Cardiff, Wales, United Kingdom"]),
        ("Newport OR USA", ["Newport, Oregon, United States", "United States"]),
        ("Brighton, Melbourne", ["Brighton, Victoria, Australia", "Melbourne, Victoria, Australia"]),
        ("Pittaburgh", ["Pittsburgh, Pennsylvania, United States"]),
        ("san fransisco", ["San Francisco, California, United States"]),
        ("#madridlife", ["Madrid, Madrid, Spain"]),
        ("London, Brockley", ["London, England, United Kingdom"]),
        ("love in texas", ["Texas, United States"]),
    ],
)
def test_the_other_names_decide_between_namesakes(text, places):
    assert likeliest(text) == places


def test_an_address_becomes_one_hint_and_its_label_points_to_it():
    annotated = annotate("totnes, devon, uk", name_index())
    assert annotated.text == "<1><TOWN_2><IN_REGION>GB,"
    [totnes] = places_called("totnes", Role.OWN)
    assert annotated.label_for(gazetteer().ids[totnes], LABELS) == "<NAMED_1>"


def test_a_label_points_to_the_hint_that_is_meant_or_spells_the_place_out():
    annotated = annotate("leeds → brighton", name_index())
    leeds, brighton = (gazetteer().ids[span.readings[0][1]] for span in annotated.hinted)
    labels = [annotated.label_for(place, LABELS) for place in (leeds, brighton, 2988507)]
    assert labels == ["<NAMED_1>", "<NAMED_2>", "FR,Ile-de-France,Paris"]


def test_any_text_gives_spans_in_order_that_do_not_overlap():
    rng = random.Random(0)
    parts = [
        "paris",
        "tx",
        "or",
        "new",
        "york",
        "東京",
        "都",
        "🇫🇷",
        "60601",
        "1.5",
        ",",
        "/",
        "(",
        " ",
        " ",
        "-",
        "é",
    ]
    for _ in range(2000):
        text = normalise("".join(rng.choices(parts, k=rng.randrange(12))))
        edges = [edge for span in annotate(text, name_index()).spans for edge in (span.start, span.end)]
        assert [0, *edges, len(text)] == sorted([0, *edges, len(text)])
