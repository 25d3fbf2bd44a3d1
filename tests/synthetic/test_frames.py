import re

import pytest

from carmen_seq2seq.corpus.synthetic.framed import MEANINGS
from carmen_seq2seq.corpus.synthetic.frames import GAP, demonyms, frames
from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.lookup.written import region_called

WITH_HOME = {"home", "origin", "move", "direction", "employer"}
WITHOUT_HOME = {"nowhere", "unit", "institution", "street"}


def test_there_are_thousands_in_twenty_languages_and_some_are_held_back():
    trained, held_back = (
        {
            (language, frame)
            for language, each in frames(held).items()
            for group in each.by_meaning.values()
            for frame in group
        }
        for held in (False, True)
    )
    assert len(frames()) >= 20
    assert len(trained) > 5000
    assert len(held_back) > 200
    assert frames(True)["en"].by_meaning.keys() == frames()["en"].by_meaning.keys()
    assert not trained & held_back


@pytest.mark.parametrize("language", frames())
def test_a_frame_has_the_gaps_of_its_meaning_and_no_unknown_slot(language):
    rng, each = Rng(0), frames()[language]
    assert each.by_meaning.keys() <= MEANINGS.keys() | WITHOUT_HOME
    for meaning, group in each.by_meaning.items():
        for text in (each.draw(rng, meaning) for _ in range(4 * len(group))):
            gaps = GAP.findall(text)
            homes = sum(role == "home" for role, _ in gaps)
            assert homes in ({1} if meaning in WITH_HOME else {0} if meaning in WITHOUT_HOME else {0, 1}), (
                text
            )
            assert {kind for _, kind in gaps} <= {"", "city", "state", "country", "flag", "demonym"}, text
            assert set(re.findall(r"<(\w+)>", text)) <= {"word", "words", "person", "number", "year", "emoji"}
            assert not set(GAP.sub("", text)) & set("{}[]"), text


def test_each_demonym_belongs_to_a_region():
    assert [code for code in demonyms() if region_called(code) is None] == []
