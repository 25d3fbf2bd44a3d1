"""Decoding only some fields reads what decoding them all does."""

import json
import random
from pathlib import Path

import pytest
from fixtures.saving import saved

from carmen_seq2seq.tweets import partial_json
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.options import Reading, Writing
from carmen_seq2seq.tweets.read import read_input

FIXTURES = sorted((Path(__file__).parents[1] / "fixtures").glob("*.jsonl"))
VALUES = [None, 0, 7, 1.5, "", "Oslo", "\ud83d", True, [], [1, 2], {}, {"location": "Lima", "id": 3}]
KEYS = [
    "User Location",
    "location",
    "user",
    "geo",
    "lat",
    "lon",
    "actor",
    "__twarc",
    'a"b',
    "data",
    "username",
]


def changed(value, rng):
    if not isinstance(value, dict):
        return value
    kept = {key: changed(one, rng) for key, one in value.items() if rng.random() > 0.02}
    return kept | {rng.choice([*KEYS, *kept]): rng.choice(VALUES)} if rng.random() < 0.15 else kept


def read(path, reading):
    found = []
    for batch in read_input(Input(path), reading, Writing()):
        batch.settle = None
        batch.parse()
        found.append((batch.tweets, batch.findings, batch.render([None] * len(batch.tweets))))
    return found


@pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)
def test_changed_and_broken_lines_of_every_layout(fixture, tmp_path, monkeypatch):
    rng, records = random.Random(0), list(map(json.loads, fixture.read_bytes().splitlines()))
    lines = [json.dumps(changed(rng.choice(records), rng)).encode() for _ in range(60)]
    lines += [
        lines[0][:-1],
        lines[0][:-2] + b'\xff"}',
        lines[0].replace(b': "', b': "\xff', 1),
        lines[0] + b"x",
    ]
    path = saved(tmp_path, "a.jsonl", b"\n".join(lines))
    monkeypatch.setattr(partial_json, "SAMPLE_STEP", 3)
    readings = [Reading(detail="where"), Reading(detail="whole"), Reading(columns=("user.name", "lang"))]
    partly = [read(path, reading) for reading in readings]
    monkeypatch.setattr(partial_json.PartialReader, "_groups", lambda *_: ())
    assert partly == [read(path, reading) for reading in readings]


def test_tweets_with_several_sets_of_keys_are_all_read_partly():
    more = [{}, {"retweeted_status": {"user": {"location": "Lima"}}}, {"extended_tweet": {"full_text": "Hi"}}]
    lines = [json.dumps({"id": n, "user": {"location": "Oslo"}} | more[n % 3]).encode() for n in range(99)]
    tweets, _ = partial_json.PartialReader(Reading(detail="whole")).read(lines)
    assert [one.profile for one in tweets] == ["Oslo"] * 99 and sum(one.text == "Hi" for one in tweets) == 33


def test_a_key_that_comes_late_is_left_to_whole_decoding_until_it_is_learnt():
    reader = partial_json.PartialReader(Reading())
    usual, late = b'{"user": {"location": "Oslo"}, "id": 1}', b'{"user": {}, "id": 2, "lang": "es"}'
    read = [reader.read([line] * 3) for line in (usual, late, late)]
    assert [all(fields) for _, fields in read] == [True, False, True]
    assert read[2][0][0].language == "es"


def test_the_quick_check_of_utf8_agrees_with_python():
    rng = random.Random(0)
    parts = [
        b"a",
        b"12345678",
        b" " * 16,
        *(text.encode() for text in "é東😀"),
        b"\xe6",
        b"\x9d\xb1",
        b"\xed\xa0\xbd",
    ]
    for _ in range(5000):
        data = b"".join(rng.choices(parts, [9, 9, 9, 5, 5, 5, 2, 2, 1], k=rng.randrange(12)))
        assert partial_json.is_utf8(data) == (data.decode(errors="ignore").encode() == data)
    assert not partial_json.is_utf8(b"1234567\xe6" + b"12345678" * 2 + b"\x9d\xb1345678")
