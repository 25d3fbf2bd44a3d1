"""Each tool's layout gives what the same tweets give as API v1.1."""

import csv
import io
import json
from pathlib import Path

import pandas as pd
import pytest
from fixtures.saving import save_frame, save_workbook, saved

from carmen_seq2seq.tweets.geotags import geotags
from carmen_seq2seq.tweets.objects import is_user, profile_text, read_tweet
from carmen_seq2seq.tweets.read import read_tweets
from carmen_seq2seq.tweets.tweet import Tweet, TweetPlace

FIXTURES = Path(__file__).parents[1] / "fixtures"


def tweets(path, **options):
    return list(read_tweets([path], **options))


def records(name):
    return [json.loads(line) for line in (FIXTURES / name).read_bytes().splitlines()]


def as_lines(values):
    return "".join(f"{json.dumps(value)}\n" for value in values)


def cells(name):
    with (FIXTURES / name).open(encoding="utf-8", newline="") as file:
        return list(csv.reader(file))


def as_csv(rows, **options):
    text = io.StringIO()
    csv.writer(text, **options).writerows(rows)
    return text.getvalue()


@pytest.fixture(scope="module")
def v1():
    return tweets(FIXTURES / "v1.jsonl")


def _only_full_name(place):
    return place and TweetPlace(full_name=place.full_name)


@pytest.mark.parametrize(
    ("name", "kept"),
    [
        ("gnip.jsonl", lambda t: t),
        ("zeeschuimer.ndjson", lambda t: t),
        ("snscrape.jsonl", lambda t: t._replace(point=None, place=t.place and t.place._replace(box=None))),
        ("twscrape.jsonl", lambda t: t._replace(place=t.place and t.place._replace(box=None))),
        ("4cat.csv", lambda t: t._replace(profile=None, point=None, place=_only_full_name(t.place))),
        ("tweets.js", lambda t: t._replace(user_id=None, profile=None)),
        ("tcat.csv", lambda t: t._replace(place=None)),
        ("information_operations.csv", lambda t: t._replace(place=None)),
        (
            "twint.csv",
            lambda t: t._replace(profile=None, place=None if t.point else _only_full_name(t.place)),
        ),
        (
            "twint.jsonl",
            lambda t: t._replace(profile=None, place=None if t.point else _only_full_name(t.place)),
        ),
    ],
)
def test_each_tool_gives_what_it_keeps(name, kept, v1):
    assert tweets(FIXTURES / name) == list(map(kept, v1))


@pytest.mark.parametrize("name", ["4cat.csv", "tcat.csv", "information_operations.csv", "twint.csv"])
def test_a_table_saved_in_other_ways(name, tmp_path):
    header, *rows = cells(name)
    expected = tweets(FIXTURES / name)
    shouted = [[cell.upper().replace("_", " ") for cell in header], *rows]
    for content in (
        as_csv([["Our tweets"], [], *shouted], delimiter=";").encode("utf-8-sig"),
        as_csv(shouted, delimiter="\t").encode("utf-16"),
    ):
        assert tweets(saved(tmp_path, "a.csv", content)) == expected
    assert tweets(save_workbook(tmp_path / "a.xlsx", Tweets=[["Our tweets"], *shouted])) == expected
    objects = as_lines(dict(zip(header, row, strict=True)) for row in rows)
    assert tweets(saved(tmp_path, "a.jsonl", objects)) == expected


@pytest.mark.parametrize("name", ["v1.jsonl", "snscrape.jsonl", "gnip.jsonl", "twarc_flat.jsonl"])
@pytest.mark.parametrize("output", ["a.jsonl", "a.csv", "a.parquet"])
def test_flattened_keys(name, output, tmp_path):
    frame = pd.json_normalize([record for record in records(name) if read_tweet(record)])
    assert tweets(save_frame(frame, tmp_path / output)) == tweets(FIXTURES / name)


@pytest.mark.parametrize(
    ("full_name", "kind", "corner", "state"),
    [
        ("Georgia, USA", "admin", (-85.605, 30.356), "Georgia"),
        ("Peru, IL", "city", (-89.17, 41.31), "Illinois"),
    ],
)
def test_snscrape_places_go_by_name_and_not_by_the_corner(full_name, kind, corner, state):
    place = {"fullName": full_name, "name": full_name.split(",")[0], "type": kind, "countryCode": "US"}
    point = dict(zip(("longitude", "latitude"), corner, strict=True))
    (tag,) = geotags([read_tweet({"user": {}, "place": place, "coordinates": point})])
    assert (tag.entry.country_code, tag.entry.state, tag.method) == ("US", state, "place")


def test_a_point_that_may_be_a_corner_is_used_where_it_is_safe(tmp_path):
    point = {"longitude": 2.29, "latitude": 48.86}
    assert read_tweet({"user": {}, "place": None, "coordinates": point}).point == (48.86, 2.29)
    tower = read_tweet({"user": {}, "place": {"name": "Tour Eiffel", "type": "poi"}, "coordinates": point})
    assert (tower.point, tower.place.box) == (None, (2.29, 48.86, 2.29, 48.86))
    (edge,) = tweets(
        saved(tmp_path, "a.csv", 'is_withheld,long_lat,place_name\nno,"-85.6,32.7","Georgia, USA"')
    )
    assert (edge.point, edge.place.full_name) == (None, "Georgia, USA")


def test_4cat_json(v1, tmp_path):
    assert (
        tweets(saved(tmp_path, "a.ndjson", as_lines(r["data"] for r in records("zeeschuimer.ndjson")))) == v1
    )
    flat = records("twarc_flat.jsonl")
    for record in flat:
        record["author_user"] = record.pop("author")
        if geo := record.get("geo"):
            record["geo"] = {"coordinates": geo.pop("coordinates", None), "place": geo}
    assert tweets(saved(tmp_path, "a.ndjson", as_lines(flat))) == v1


def test_academictwitter_keeps_authors_in_another_file(v1, tmp_path):
    page = records("v2_pages.jsonl")[0]
    data = saved(tmp_path, "data_17.json", json.dumps(page["data"]))
    users = saved(tmp_path, "users_17.json", json.dumps(page["includes"]))
    saved(tmp_path, "query", "#lunch\n2018-01-01\n")
    assert tweets(tmp_path) == tweets(data) == list(read_tweets([data, users])) == v1
    assert {"Berlin, Germany", "Tokyo, Japan"} < {user.profile for user in tweets(users)}


def test_twarc_csv_with_json_encoded_cells(v1, tmp_path):
    header, *rows = cells("twarc.csv")
    rows[2][header.index("author.location")] = "東京\n\\north"
    encoded = [[json.dumps(cell) if cell and cell[0] != "[" else cell for cell in row] for row in rows]
    v1 = [*v1[:2], v1[2]._replace(profile="東京\n\\north"), v1[3]]
    assert tweets(saved(tmp_path, "a.csv", as_csv([header, *encoded]))) == v1


@pytest.mark.parametrize("date", ["2018-10-10T20:19:24Z", 1539202764000, {"$numberLong": "1539202764000"}])
def test_mongoexport(date):
    point = {"coordinates": [{"$numberDouble": "-87.6"}, {"$numberInt": "42"}]}
    user = {"id": {"$numberLong": "1050118621198921729"}}
    tweet = read_tweet({"created_at": {"$date": date}, "user": user, "coordinates": point})
    assert (tweet.user_id, tweet.year, tweet.point) == ("1050118621198921729", 2018, (42, -87.6))


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt"])
def test_lines_that_carmen_encoded_twice(name, v1, tmp_path):
    assert tweets(saved(tmp_path, name, as_lines(map(json.dumps, records("v1.jsonl"))))) == v1


@pytest.mark.parametrize(
    "content",
    [
        "lat,lng\n41.88,-87.63\n0,0\n",
        "id;Longitude;Latitude\n1;-87,63;41,88\n2;NA;NA\n",
        "location\tLAT\tLON\nOslo\t41.88\t−87.63\nLima\t\t\n",
    ],
)
def test_tables_with_latitude_and_longitude(content, tmp_path):
    assert [tweet.point for tweet in tweets(saved(tmp_path, "a.csv", content))] == [(41.88, -87.63), None]


def test_4cat_tables_that_have_the_profile(tmp_path):
    (tweet,) = tweets(saved(tmp_path, "a.csv", "id,body,author,author_id,author_location\n1,Hi,ann,7,Oslo\n"))
    assert (tweet.user_id, tweet.profile) == ("7", "Oslo")


WEB_USERS = [
    {"__typename": "User", "id": "VXNlcjo3", "rest_id": "7", "core": {"screen_name": "ann"}}
    | {"location": {"location": "Oslo"}, "legacy": legacy}
    for legacy in ({"followers_count": 1}, None)
] + [
    {
        "rest_id": "7",
        "legacy": {"screen_name": "ann", "location": "Oslo", "created_at": "Wed Oct 10 20:19:24 +0000 2012"},
    }
]


@pytest.mark.parametrize("user", WEB_USERS)
def test_users_of_the_web_site(user, tmp_path):
    expected = Tweet("7", "Oslo", username="ann")
    for record in (
        user,
        {"result": user},
        {"data": {"user": {"result": user}}},
        {"user_results": {"result": user}},
    ):
        assert (read_tweet(record), profile_text(record), is_user(record)) == (expected, "Oslo", True)
    assert tweets(save_frame(pd.json_normalize([user]), tmp_path / "a.csv")) == [expected]


def test_tweets_of_the_web_site_in_their_wrappers(v1):
    for record, expected in zip(records("zeeschuimer.ndjson"), v1, strict=True):
        tweet = record["data"]
        limited = {"__typename": "TweetWithVisibilityResults", "tweet": tweet}
        without_legacy = tweet | tweet["legacy"] | {"legacy": None}
        for one in (record | {"data": limited}, {"tweet": tweet}, {"result": limited}, without_legacy):
            assert (read_tweet(one), is_user(one)) == (expected, False)


@pytest.mark.parametrize(
    "name", sorted(path.name for path in FIXTURES.glob("*json*") if "array" not in path.name)
)
def test_the_plugin_reads_the_profile_that_files_give(name):
    for record in records(name):
        if tweet := read_tweet(record):
            assert profile_text(record) == tweet.profile


def test_an_export_is_read_without_its_other_files(tmp_path):
    saved(tmp_path, "data/tweets.js", (FIXTURES / "tweets.js").read_bytes())
    saved(tmp_path, "data/like.js", 'window.YTD.like.part0 = [\n  {\n    "like" : {"tweetId" : "1"}\n  }\n]')
    saved(tmp_path, "data/deleted-tweets.js", "window.YTD.deleted_tweets.part0 = [ ]")
    assert tweets(tmp_path) == tweets(FIXTURES / "tweets.js") != []


@pytest.mark.parametrize("saved_as", ["a.txt", "a.json"])
@pytest.mark.parametrize("name", ["v1.jsonl", "v1_array.json"])
@pytest.mark.parametrize("title", ["Our tweets\n", 'Lunch, 2018\r\n[draft] "all"\r\nBy: us\r\n\r\n'])
def test_title_lines_above_tweets(title, name, saved_as, v1, tmp_path):
    assert tweets(saved(tmp_path, saved_as, title.encode() + (FIXTURES / name).read_bytes())) == v1
