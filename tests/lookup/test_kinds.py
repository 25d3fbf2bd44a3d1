"""The look-up alone, on each kind of name and address.

The cases in ``kinds.tsv`` are model-labelled. `place` is in the name of the answer or of a region around it.
Without one, the answer is the country, and ``-`` is no answer.
"""

import csv
from pathlib import Path

import pytest

from carmen_seq2seq.lookup.names import name_index
from carmen_seq2seq.lookup.readings import weigh
from carmen_seq2seq.lookup.spans import find_spans
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import name_key, normalise

with Path(__file__).with_name("kinds.tsv").open(encoding="utf-8") as lines:
    CASES = list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


UNSOLVED = {
    "喀左县": "its short name is not the start of its full one",
    "San Antonio, Darién": "both names have namesakes in the US",
}


def marked(case):
    marks = [pytest.mark.xfail(reason=UNSOLVED[case["text"]])] if case["text"] in UNSOLVED else []
    return pytest.param(case, id=f"{case['kind']}: {case['text']}", marks=marks)


def strongest(text):
    text = normalise(text)
    spans = find_spans(text, name_index())
    weigh(text, spans, frozenset())
    readings = [
        span.readings[0] for span in spans if span.readings and not span.qualifies and span.wordiness <= 1
    ]
    return gazetteer().entry(max(readings)[1]) if readings else None


@pytest.mark.parametrize("case", [marked(case) for case in CASES])
def test_the_strongest_reading_is_the_place(case):
    entry = strongest(case["text"])
    assert (entry.country_code if entry else "-") == case["country"], entry and entry.full_name
    if case["place"]:
        assert name_key(case["place"]) in name_key(f"{entry.city} {entry.county} {entry.state}"), (
            entry.full_name
        )
    elif entry:
        assert entry.level == "country", entry.full_name
