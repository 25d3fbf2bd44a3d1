"""The table that changes a name without a new index, and the index's tie to its gazetteer."""

import pytest

from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.lookup.names import FILE, FIXES, name_index, with_fixes
from carmen_seq2seq.lookup.spans import find_spans
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.resources import data_path, read_arrays
from carmen_seq2seq.text import normalise

PARIS, PARIS_TEXAS = 2988507, 4717560


def names_in(text, *lines):
    index = with_fixes(name_index(), "\n".join(["name\tplace\tusers", *lines]))
    return [span.name for span in find_spans(text, index)]


def ids(name):
    return [gazetteer().ids[holder.row] for holder in name.holders]


def test_a_line_adds_a_name():
    [name] = names_in("quarvendish zlotty, qqq", f"quarvendish zlotty\t{PARIS}\t1000")
    assert ids(name) == [PARIS]


def test_a_line_removes_one_place_of_a_name():
    [before], [after] = names_in("paris"), names_in("paris", f"paris\t{PARIS}\t0")
    assert ids(after) == [place for place in ids(before) if place != PARIS] != ids(before)


def test_a_line_ranks_a_place_first():
    [name] = names_in("paris", f"paris\t{PARIS_TEXAS}\t1e9")
    assert ids(name)[:2] == [PARIS_TEXAS, PARIS]


def test_a_line_makes_a_name_a_word():
    [name] = names_in("paris", "paris\tword\t1e9")
    assert name.is_word


@pytest.mark.parametrize("line", ["paris", "paris\t1\t10", f"paris\t{PARIS}\tmany"])
def test_a_bad_line_is_named(line):
    with pytest.raises(Seq2SeqError, match=r"fixes\.tsv.*paris"):
        names_in("paris", line)


def test_the_shipped_fixes_have_normalised_names():
    names = [line.split("\t")[0] for line in data_path(FIXES).read_text("utf-8").splitlines()[1:]]
    assert names == list(map(normalise, names))


def test_the_index_carries_its_gazetteer_s_fingerprint():
    assert read_arrays(FILE)["fingerprint"].tolist() == gazetteer().fingerprint.tolist()
