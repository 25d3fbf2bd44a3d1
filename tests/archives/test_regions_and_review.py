import csv
import json
import random
import shutil
from collections import Counter
from pathlib import Path

import pytest
from fixtures.saving import saved
from made_up_tweets import CHICAGO, PARIS, table_rows, tweet, write_tweets
from profiles import random_towns

from carmen_seq2seq import Geolocator
from carmen_seq2seq.lookup.corrections import place_cell, read_table
from carmen_seq2seq.lookup.overrides import Overrides
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

STORED = Path(__file__).with_name("stored")


@pytest.fixture
def tweets(tmp_path):
    """One loud account in Los Angeles, three in Chicago of which one is away, and one in all of Texas."""
    records = [tweet(0, "Los Angeles, CA")] * 50 + [tweet(1, "Chicago, IL"), tweet(2, "chicago,  il")]
    records += [tweet(3, "Chicago, IL", PARIS, year=2020, language="fr"), tweet(4, "Texas, USA")]
    records += [tweet(5, "she/her")] * 3 + [{"user": {"location": "Chicago, IL"}}]
    return write_tweets(tmp_path / "tweets.jsonl", records)


def test_counties_count_homes_beside_records(command, tweets):
    status, out, err = command("stats", tweets, "--by", "county")
    cook, los_angeles = (row for row in table_rows(out) if row["country_code"] == "US")
    names = ("county_fips", "state_iso", "records", "users")
    assert [[row[name] for name in names] for row in (cook, los_angeles)] == [
        ["17031", "US-IL", "3", "3"],
        ["06037", "US-CA", "50", "1"],
    ]
    assert float(cook["users_per_100k"]) == pytest.approx(300_000 / int(cook["population"]), rel=1e-5)
    assert status == 0 and "4 of 5 located users have a county; the rest are left out" in err


def test_every_city_is_in_one_row_by_county(command, tmp_path):
    texts = ["New York City, NY", "Chicago, IL", "Evanston, IL", "Texas, USA"]
    path = write_tweets(tmp_path / "a.jsonl", map(tweet, range(len(texts)), texts))
    _, out, err = command("stats", path, "--by", "county")
    assert [(row["county"], row["city"], row["users"]) for row in table_rows(out)] == [
        ("Cook County", "", "2"),
        ("", "New York City", "1"),
    ]
    assert "2 of 4 located users have a county, and 1 a city with no one county, such as New York City" in err

    towns = [f"{town.latitude}, {town.longitude}" for town in random_towns(100, random.Random(0))]
    write_tweets(path, map(tweet, range(len(towns)), towns))
    homes = [row for row in table_rows(command("users", path).out) if row["geo_city"] or row["geo_county"]]
    counted = {
        row["id"]: int(row["users"]) for row in table_rows(command("stats", path, "--by", "county").out)
    }
    assert len(homes) > 90 and counted == Counter(row["geo_county_id"] or row["geo_id"] for row in homes)


def test_metro_areas_and_continents(command, tmp_path):
    texts = [
        "New York City, NY",
        "Newark, NJ",
        "Washington, DC",
        "San Juan, Puerto Rico",
        "Texas, USA",
        "Oslo",
    ]
    path = write_tweets(tmp_path / "a.jsonl", map(tweet, range(len(texts)), texts))
    _, out, err = command("stats", path, "--by", "metro")
    metros = {
        row["metro_code"]: (row["users"], round(int(row["population"] or 0), -6)) for row in table_rows(out)
    }
    assert metros == {"35620": ("2", 20_000_000), "47900": ("1", 6_000_000), "41980": ("1", 0)}
    assert "4 of 6 located users have a metro area" in err
    america, europe = table_rows(command("stats", path, "--by", "continent").out)
    assert [(row["continent"], row["users"], row["id"]) for row in (america, europe)] == [
        ("North America", "5", ""),
        ("Europe", "1", ""),
    ]
    assert float(europe["users_per_100k"]) == pytest.approx(1e5 / 750e6, 0.05)
    newark = table_rows(command("users", path).out)[1]
    assert (newark["geo_metro_code"], newark["geo_continent"]) == ("35620", "North America")
    for by in ("metro", "continent"):
        assert command("stats", path, "--by", by, "--per", "year", "-o", tmp_path / "a.geojson").status == 0
        first = json.loads((tmp_path / "a.geojson").read_bytes())["features"][0]
        assert (first["properties"]["period"], first["geometry"]["type"]) == ("2019", "MultiPolygon")


def test_each_level_agrees_with_users(command, tweets, tmp_path):
    homes = table_rows(command("users", tweets).out)
    for by in ("country", "state", "city"):
        assert command("stats", tweets, "--by", by, "-o", tmp_path / "table.csv").status == 0
        rows = table_rows((tmp_path / "table.csv").read_bytes())
        assert +Counter({row[by]: int(row["users"]) for row in rows}) == Counter(
            row[f"geo_{by}"] for row in homes if row[f"geo_{by}"]
        )


def test_the_figures_count_users(command, tweets):
    figures = json.loads(command("stats", tweets, "--json").out)
    names = ("users", "users_with_gps", "users_with_place", "users_with_profile", "users_located")
    assert [figures[name] for name in (*names, "records_without_user")] == [6, 0, 1, 6, 5, 1]
    assert [(one["year"], one["users"]) for one in figures["years"]] == [(2019, 5), (2020, 1), (None, 0)]
    assert [(one["language"], one["users"]) for one in figures["languages"]] == [
        ("en", 5),
        (None, 0),
        ("fr", 1),
    ]
    assert [(one["country_code"], one["records"], one["users"]) for one in figures["countries"]] == [
        ("US", 54, 5),
        ("FR", 1, 0),
    ]
    assert figures["user_coverage"]["profile"] == {"city": 4, "county": 0, "admin": 1, "country": 0}
    assert figures["unresolved"] == [{"text": "she/her", "records": 3, "users": 1}]


@pytest.mark.parametrize("table", ["location\nChicago IL\n", "user_id,location\n1.05012E+18,Chicago IL\n"])
def test_without_usable_ids_records_are_still_counted(command, tmp_path, table):
    path = saved(tmp_path, "a.csv", table)
    status, out, _ = command("stats", path, "--json", "--by", "state", "-o", tmp_path / "b.csv")
    (row,) = table_rows((tmp_path / "b.csv").read_bytes())
    assert (status, json.loads(out)["users"], row["records"], row["users"]) == (0, None, "1", "")
    assert float(row["records_per_100k"]) > 0


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["-o", "a.csv"], "add --by"),
        (["--by", "state", "--json"], "would both print"),
        (["--by", "state", "-o", "a.csv", "--review", "a.csv"], "different files"),
        (["--review", "a.xlsx"], "name a .csv"),
        (["--per", "week"], "add --by"),
        (["--group", "lang", "--report", "a.html"], "add --by"),
        (["--sample", "a.csv", "--checked", "a.csv"], "different files"),
        (["--memory", "1"], "at least"),
    ],
)
def test_options_that_cannot_work(command, tweets, tmp_path, monkeypatch, options, complaint):
    monkeypatch.chdir(tmp_path)
    status, _, err = command("stats", tweets, *options)
    assert status == 1 and complaint in err and list(tmp_path.iterdir()) == [tweets]


def test_review_puts_first_the_users_whose_answer_may_change(command, tmp_path):
    texts = ["Earth"] * 40 + ["Chicago, IL"] * 30 + ["Springfield"] * 5 + ["SPRINGFIELD "] * 3
    records = [tweet(user, text) for user, text in enumerate(texts)] + [tweet(99, "Springfield!")] * 100
    path, review = write_tweets(tmp_path / "a.jsonl", records), tmp_path / "review.csv"
    assert command("stats", path, "--review", review).status == 0
    doubtful, *_ = rows = table_rows(review.read_bytes())
    assert (doubtful["text"], doubtful["runner_up_1"].partition(",")[0]) == ("Springfield", "Springfield")
    assert int(doubtful["users"]) >= 8 and doubtful["place"] == doubtful["our_answer"]
    assert ("Earth", "", "40") in [(row["text"], row["place"], row["users"]) for row in rows]
    assert read_table(review) == {}


def test_a_namesake_with_no_answer_outranks_many_sure_non_places(command, tmp_path):
    texts = [f"{word} {'lol ' * n}" for word in ("Earth", "she/her") for n in range(4)] * 3 + ["Victoria"]
    path, review = write_tweets(tmp_path / "a.jsonl", map(tweet, range(99), texts)), tmp_path / "review.csv"
    command("stats", path, "--review", review, "--review-rows", "1", "--min-confidence", "1")
    assert [(row["text"], row["place"]) for row in table_rows(review.read_bytes())] == [("Victoria", "")]


def test_a_review_file_is_never_replaced(command, tweets, tmp_path):
    review = tmp_path / "review.csv"
    assert command("stats", tweets, "--review", review).status == 0
    review.write_bytes(edited := review.read_bytes().replace(b"she/her,", b"she/her,-"))
    status, _, err = command("stats", tweets, "--review", review, "--force")
    assert status == 1 and "may hold your edits" in err and review.read_bytes() == edited
    assert command("stats", tweets, "--overrides", review, "--review", tmp_path / "next.csv").status == 0
    assert b"she/her" not in (tmp_path / "next.csv").read_bytes()


def test_any_text_comes_back_from_a_review_as_an_override(command, tmp_path):
    rng = random.Random(0)
    pieces = [*"=+-@'\",;\t\n 07/aé東", "\ud83d", "&amp;", "🌍"]
    texts = ["=1+1", "02134", "'02134", "-"]
    texts += ["".join(rng.choices(pieces, k=rng.randint(1, 5))) for _ in range(80)]
    lines = "\n".join(json.dumps(tweet(user, text)) for user, text in enumerate(texts))
    review = tmp_path / "review.csv"
    assert command("stats", saved(tmp_path, "a.jsonl", lines), "--review", review).status == 0
    rows = table_rows(review.read_bytes())
    assert not [row for row in rows if row["text"][0] in "=+-@" or row["text"].isdigit()]
    with review.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *((row | {"place": CHICAGO}).values() for row in rows)])
    texts = [text for text in texts if normalise(text)]
    assert {match and match.id for match in Geolocator(overrides=review).locate_many(texts)} == {CHICAGO}


def test_every_place_that_a_review_shows_reads_back():
    places = gazetteer()
    towns = [places.reported(town) for town in random_towns(150, random.Random(0))]
    ids = {entry.id for town in towns for entry in (town, *places.ancestors(town))}
    assert Overrides.of({str(place): place_cell(place) for place in ids}).places == {str(n): n for n in ids}


def test_a_review_file_of_0_2_0_still_opens(tmp_path):
    stored = STORED / "review-0.2.0.csv"
    assert read_table(stored) == {}
    rows = [row | {"our_answer": ""} for row in table_rows(stored.read_bytes())]
    rows = [row | {"place": row["runner_up_1"]} if row["text"] == "Georgia" else row for row in rows]
    with (confirmed := tmp_path / "review.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([rows[0], *(row.values() for row in rows)])
    meant = {
        "springfield": 6252001,
        "georgia": 614540,
        "asturias": 3114710,
        "oslo": 3143244,
        "washington, dc": 4140963,
        "hartford, ct": 4835797,
        "hartford county": 4835806,
        "hong kong": 1819729,
        "phú yên": 1569805,
        "brooklyn": 5110302,
        "viken, norway": 12110595,
        "shibuya": 1850147,
        "02134": 4928934,
    }
    places = gazetteer()
    assert read_table(confirmed) == {text: places.reported(places[old]).id for text, old in meant.items()}


def test_a_table_of_0_2_0_is_replaced_but_not_one_with_a_further_column(command, tweets, tmp_path):
    table = shutil.copy(STORED / "states-0.2.0.csv", tmp_path / "states.csv")
    assert command("stats", tweets, "--by", "state", "--group", "lang", "-o", table).status == 0
    assert "--force" in command("stats", tweets, "--by", "state", "-o", table).err
