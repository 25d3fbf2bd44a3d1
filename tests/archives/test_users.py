import random
import tempfile
from collections import Counter

import pyarrow.parquet as pq
import pytest
from fixtures.saving import saved
from made_up_tweets import CHICAGO, PARIS, TOKYO, table_rows, tweet, write_tweets

ILLINOIS = 4896861


def months(numbers, profile, place=None, each=1, user=1):
    return [tweet(user, profile, place, month=month) for month in numbers for _ in range(each)]


YEAR = range(1, 13)
HOMES = {
    "a busy holiday": (
        months([1], "Chicago, IL") + months([7, 8], "Chicago, IL", PARIS, 50),
        CHICAGO,
        "profile",
    ),
    "a holiday in the profile": (
        months([1, 3, 9], "Chicago, IL") + months([7, 8], "Paris, France", each=50),
        CHICAGO,
        "profile",
    ),
    "geotags on trips only": (
        months(YEAR, "Chicago, IL") + months([2, 6, 10], "Chicago, IL", PARIS),
        CHICAGO,
        "profile",
    ),
    "a holiday among geotags": (
        months([1, 5], None, TOKYO) + months([7, 8], None, PARIS, 50),
        TOKYO,
        "few geotags",
    ),
    "a stale profile": (months(YEAR, "Chicago, IL", TOKYO), TOKYO, "geotags"),
    "a state narrowed down": (
        months(YEAR, "Illinois") + months([1, 2, 3], "Illinois", CHICAGO),
        CHICAGO,
        "geotags",
    ),
    "one visit inside the state": (months([1], "Illinois", CHICAGO), ILLINOIS, "profile and geotags"),
    "a move": (months([1, 2], "Chicago, IL") + months([3, 4, 5], "Paris, France"), PARIS, "profile"),
    "nothing": (months([1], None), "", ""),
}


@pytest.fixture(scope="module")
def everyone():
    """The tweets of all of `HOMES`, each case under an id that a float cannot hold."""
    return [
        record | {"user": record["user"] | {"id_str": str(2**63 + number)}}
        for number, (tweets, _, _) in enumerate(HOMES.values())
        for record in tweets
    ]


def test_the_rule(command, everyone, tmp_path):
    status, out, err = command("users", write_tweets(tmp_path / "a.jsonl", everyone))
    found = table_rows(out)
    assert status == 0 and "a home for 8 of 9 accounts" in err
    assert [row["user_id"] for row in found] == [str(2**63 + number) for number in range(len(HOMES))]
    assert {case: (row["geo_id"], row["evidence"]) for case, row in zip(HOMES, found, strict=True)} == {
        case: (str(place), evidence) for case, (_, place, evidence) in HOMES.items()
    }
    names = ("records", "home_records", "home_months", "months", "geotagged_records", "first_day", "last_day")
    assert [found[0][name] for name in names] == ["101", "101", "3", "3", "100", "2019-01-10", "2019-08-10"]


def test_neither_order_nor_files_matter(command, everyone, tmp_path):
    expected = command("users", write_tweets(tmp_path / "a.jsonl", everyone)).out
    shuffled = random.Random(0).sample(everyone, len(everyone))
    parts = [write_tweets(tmp_path / f"{start}.jsonl", shuffled[start::3]) for start in range(3)]
    assert command("users", *parts).out == expected


@pytest.mark.slow
def test_workers_find_the_same_homes(command, everyone, tmp_path):
    parts = [write_tweets(tmp_path / f"{start}.jsonl", everyone[start::2]) for start in range(2)]
    assert command("users", *parts, "--jobs", "2").out == command("users", *parts).out


def test_no_holiday_moves_a_home(command, tmp_path):
    rng, tweets, homes = random.Random(0), [], {}
    names = {CHICAGO: "Chicago, IL", PARIS: "Paris, France", TOKYO: "Tokyo, Japan"}
    for user in range(150):
        home, away = rng.sample(list(names), 2)
        profile, tag = rng.choice([(names[home], None), (None, home), (names[home], home)])
        start, homes[str(user)] = rng.randint(1, 11), str(home)
        tweets += months(rng.sample(YEAR, rng.randint(3, 8)), profile, tag, user=user)
        tweets += months([start, start + 1], profile and rng.choice([profile, names[away]]), away, 9, user)
    found = table_rows(command("users", write_tweets(tmp_path / "a.jsonl", tweets)).out)
    assert {row["user_id"]: row["geo_id"] for row in found} == homes
    assert {row["user_id"]: int(row["records"]) for row in found} == Counter(
        record["user"]["id_str"] for record in tweets
    )


def test_a_home_is_a_place_and_obeys_the_options(command, geolocator, tmp_path):
    tweets = [tweet(1, "Oslo, Norway", gps=(37.8571, -122.4862), month=month) for month in YEAR]
    path = write_tweets(tmp_path / "a.jsonl", tweets)
    out = command("users", path).out
    assert (table_rows(out)[0]["geo_city"], table_rows(out)[0]["geo_resolution_method"]) == (
        "Sausalito",
        "geocode",
    )
    assert b"37.8571" not in out
    (row,) = table_rows(command("users", path, "--min-population", "50000").out)
    assert (row["geo_city"], row["geo_county"]) == ("", "Marin County")
    (row,) = table_rows(command("users", path, "--use", "profile").out)
    assert (row["geo_city"], row["geotagged_records"]) == ("Oslo", "0")
    match = geolocator.locate("Oslo, Norway")
    for name in ("confidence", "country_confidence", "admin_confidence"):
        assert float(row[f"geo_{name}"]) == round(getattr(match, name), 4)


def test_parquet_and_replacing_files(command, fixtures, tmp_path):
    for _ in range(2):
        assert command("users", fixtures / "twarc.csv", "-o", tmp_path / "homes.parquet").status == 0
        assert command("users", fixtures / "twarc.csv", "-o", tmp_path / "homes.csv").status == 0
    table = pq.read_table(tmp_path / "homes.parquet").to_pylist()
    as_text = [{name: "" if value is None else str(value) for name, value in row.items()} for row in table]
    assert as_text == table_rows((tmp_path / "homes.csv").read_bytes()) and table[0]["user_id"] == "101"
    mine = saved(tmp_path, "mine.csv", "user_id,notes\n1,mine\n")
    assert "--force" in command("users", fixtures / "twarc.csv", "-o", mine).err
    assert "--force" in command("resolve", fixtures / "twarc.csv", "-o", tmp_path / "homes.csv").err
    assert "name a .csv" in command("users", fixtures / "twarc.csv", "-o", tmp_path / "a.jsonl").err
    assert mine.read_text() == "user_id,notes\n1,mine\n"


@pytest.mark.parametrize(
    ("table", "complaint"),
    [("location\nOslo\n", "no record has a user id"), ("user_id,location\n1.05012E+18,Oslo\n", "rounded")],
)
def test_accounts_that_cannot_be_told_apart_are_refused(command, tmp_path, table, complaint):
    status, _, err = command("users", saved(tmp_path, "a.csv", table), "-o", tmp_path / "homes.csv")
    assert status == 1 and complaint in err and not (tmp_path / "homes.csv").exists()


@pytest.mark.parametrize("folder", ["it's here", "what?", "[a]*b=é%20#"])
def test_odd_ids_stay_text_and_no_working_file_is_left(command, tmp_path, monkeypatch, folder):
    monkeypatch.setattr(tempfile, "tempdir", str(scratch := tmp_path / folder))
    scratch.mkdir()
    lines = '{"user":{"id":"=1+1"}}\n{"user":{"id":"cut\\ud83d"}}\n{"user":{"location":"Oslo"}}\n{oops\n'
    status, out, err = command("users", saved(tmp_path, "a.jsonl", lines))
    assert [row["user_id"] for row in table_rows(out)] == ["cut", "'=1+1"]
    assert status == 3 and "left out 1 record with no user id" in err and not any(scratch.iterdir())


@pytest.mark.parametrize(("name", "is_told"), [("wann", True), ("created_at", False)])
def test_geotags_without_dates_are_reported(name, is_told, command, tmp_path):
    table = saved(tmp_path, "a.csv", f"user_id,lat,lon,{name}\n" + "1,48.85,2.35,2018-03-25\n" * 2)
    assert ("no dates for 1 account" in command("users", table).err) == is_told
