import json
import pickle
import random

import carmen
import pytest
from made_up_tweets import CHICAGO, PARIS, TOKYO, tweet, write_tweets
from profiles import made_up_profiles

from carmen_seq2seq import Geolocator
from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.text import normalise


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "fixes.csv"
    path.write_text('text,place\nThe Loop,"Chicago, IL"\noslo,-\n\'@home,2988507\n"48.85, 2.35",1850147\n')
    return path


def ids(matches):
    return [match and match.id for match in matches]


def test_an_override_holds_for_every_spelling_and_every_call(table):
    geolocator = Geolocator(overrides=table, prefer="FR")
    texts = ["the  LOOP", "ｔｈｅ ｌｏｏｐ", "Oslo", "@home", "48.85, 2.35"]
    expected = [CHICAGO, CHICAGO, None, PARIS, TOKYO]
    assert ids(geolocator.locate_many(texts, countries=["JP"] * 5)) == expected
    assert ids(map(geolocator.locate, texts)) == expected
    assert [(m.id, m.confidence) for m in geolocator.candidates("the loop")] == [(CHICAGO, 1)]
    assert geolocator.candidates("oslo") == []
    assert geolocator.locate("Oslo, Norway").city == "Oslo"


def test_overrides_change_no_other_answer(geolocator):
    rng, texts = random.Random(0), [text for text in made_up_profiles(300) if normalise(text)]
    fixed = {normalise(text): rng.choice([PARIS, None]) for text in rng.sample(texts, 40)}
    before = ids(geolocator.locate_many(texts))
    assert ids(Geolocator(overrides=fixed).locate_many(texts)) == [
        fixed.get(normalise(text), place) for text, place in zip(texts, before, strict=True)
    ]


def test_min_population_holds_for_an_override():
    match = Geolocator(overrides={"the boats": "Sausalito, CA"}, min_population=50_000).locate("The boats")
    assert (match.level, match.county) == ("county", "Marin County")


def test_a_pickle_and_carmen_need_the_file_only_once(table):
    pickled = pickle.dumps(Geolocator(overrides=table))
    resolver = carmen.get_resolver(options={"seq2seq": {"overrides": str(table)}}).resolvers[-1][1]
    table.unlink()
    assert pickle.loads(pickled).locate("the loop").id == resolver.geolocator.locate("the loop").id == CHICAGO


@pytest.mark.parametrize(
    ("overrides", "error", "complaint"),
    [
        ("no-such.csv", OptionError, "no such file"),
        (["a"], OptionError, "table's path or a dict"),
        ({1: "Oslo"}, OptionError, "table's path or a dict"),
        ({"a": "Nowhereshire"}, InputError, "no entry is called"),
        ({"a": "Paris, France", "A": None}, InputError, "another place"),
        ({"a": f"Oslo, Norway (city {CHICAGO})"}, InputError, "no entry is called"),
    ],
)
def test_bad_overrides_are_refused_at_once(overrides, error, complaint):
    with pytest.raises(error, match=complaint):
        Geolocator(overrides=overrides)


def test_a_resumed_resolve_is_redone_when_the_corrections_change(command, table, tmp_path):
    tweets = write_tweets(tmp_path / "a.jsonl", [tweet(1, "the loop")])
    arguments = ("resolve", tweets, "-o", f"{tmp_path}/out/", "--overrides", table)
    assert command(*arguments).status == 0
    table.write_text(table.read_text() + "\n")
    assert "skipped 1 file" in command(*arguments).err
    table.write_text('text,place\nthe loop,"Paris, France"\n')
    assert "skipped" not in command(*arguments).err
    assert json.loads((tmp_path / "out/a.jsonl").read_text())["location"]["id"] == PARIS


def test_the_table_is_never_an_output(command, table, fixtures):
    status, _, err = command("resolve", fixtures / "twarc.csv", "--overrides", table, "-o", table, "--force")
    assert status == 1 and "also an input" in err
