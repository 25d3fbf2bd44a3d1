import json
import random
from pathlib import Path

import pytest

from carmen_seq2seq.tweets.objects import is_user, profile_text, read_tweet
from carmen_seq2seq.tweets.pages import page_items
from carmen_seq2seq.tweets.times import year_and_day
from carmen_seq2seq.tweets.tweet import Tweet

FIXTURES = Path(__file__).parents[1] / "fixtures"
USERS = {"users": [{"id": "2", "location": "Oslo"}, {"id": "1", "location": "Lima"}]}


@pytest.mark.parametrize(
    ("tweet", "expected"),
    [
        ({"user": {"location": "Lima"}}, "Lima"),
        ({"author": {"location": "Lima"}}, "Lima"),
        ({"data": {"author_id": "1"}, "includes": USERS}, "Lima"),
        ({"data": [{"author_id": "1"}, {"author_id": "1"}], "includes": USERS}, "Lima"),
        ({"data": [{"author_id": "1"}, {"author_id": "2"}], "includes": USERS}, None),
        ({"data": {"author_id": "3"}, "includes": USERS}, None),
        ({"data": {}, "includes": {"users": [{"location": "Oslo"}]}}, None),
        ({"user": {}, "retweeted_status": {"user": {"location": "Oslo"}}}, None),
        ({"user": {"location": float("nan")}}, None),
        ({"user": None}, None),
        ({"data": []}, None),
        (None, None),
        ("text", None),
    ],
)
def test_profile_text(tweet, expected):
    assert profile_text(tweet) == expected


@pytest.mark.parametrize(
    ("fields", "point"),
    [
        ({"coordinates": {"coordinates": [-87.6, 41.9]}}, (41.9, -87.6)),
        ({"geo": {"coordinates": [41.9, -87.6]}}, (41.9, -87.6)),
        ({"geo": {"coordinates": {"coordinates": [-87.6, 41.9]}}}, (41.9, -87.6)),
        ({"coordinates": {"coordinates": [0, 0]}}, None),
        ({"coordinates": {"coordinates": [10, 91]}}, None),
        ({"coordinates": {"coordinates": [float("nan"), 1]}}, None),
    ],
)
def test_points(fields, point):
    assert read_tweet({"text": "", **fields}).point == point


@pytest.mark.parametrize(
    "date",
    [
        "Wed Oct 10 20:19:24 +0000 2018",
        "2018-10-10T20:19:24.2020Z",
        "10/10/2018 20:19",
        "10.10.2018",
        "1.2.2018",
        "20181010",
        "43383.85",
        "1539202764",
        1539202764000,
    ],
)
def test_years(date):
    assert year_and_day(date)[0] == 2018


def test_a_user_has_no_tweet_year_or_language():
    user = {"id": 5, "screen_name": "a", "location": "Lima", "lang": "en", "created_at": "2012-01-01"}
    assert read_tweet(user) == read_tweet({"data": user}) == Tweet("5", "Lima", username="a")


def mangled(value, rng):
    if rng.random() < 0.08:
        return rng.choice([None, [], {}, "", "x", 1, 1e400, 10**400, True, [None], [[1]], [{}], {"id": []}])
    if isinstance(value, dict):
        return {key: mangled(item, rng) for key, item in value.items() if rng.random() > 0.03}
    return [mangled(item, rng) for item in value] if isinstance(value, list) else value


def test_no_shape_of_json_raises():
    rng = random.Random(0)
    records = [
        json.loads(line) for path in FIXTURES.glob("*.jsonl") for line in path.read_bytes().splitlines()
    ]
    for _ in range(5000):
        record = mangled(rng.choice(records), rng)
        assert isinstance(profile_text(record), str | None)
        if isinstance(record, dict):
            for item in page_items(record) or [record]:
                assert isinstance(is_user(item), bool)
                hash(read_tweet(item))
