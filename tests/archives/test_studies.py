"""The commands of docs/studies.md, run as they are written there."""

import csv
import json
import re
import shlex
from pathlib import Path

import openpyxl
import pytest
import shapely.geometry
from browser import open_page
from made_up_tweets import CHICAGO, table_rows, tweet, write_tweets

PAGE = (Path(__file__).parents[2] / "docs" / "studies.md").read_text(encoding="utf-8")
STUDIES = {
    part.partition("\n")[0]: re.findall(r"```sh\n(.*?)```", part, re.S) for part in PAGE.split("\n## ")[1:]
}


@pytest.fixture
def follow(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def run(study, step=0):
        for line in STUDIES[study][step].splitlines():
            status, _, err = command(*shlex.split(line)[1:])
            assert status == 0, err

    return run


def column(name, key, value):
    return {row[key]: row[value] for row in table_rows(Path(name).read_bytes())}


def test_the_page_has_no_other_study():
    assert [len(steps) for steps in STUDIES.values()] == [2, 2, 1, 1, 1, 1]


@pytest.mark.slow
def test_us_counties(follow):
    texts = ["Chicago, IL"] * 12 + ["Springfield"] * 5 + ["Honolulu, HI", "Paris, France"]
    loud = [tweet(99, "Houston, TX")] * 200
    write_tweets(
        Path("tweets.jsonl"), [*map(tweet, range(len(texts)), texts), tweet(50, None, CHICAGO), *loud]
    )
    follow("US counties per head")
    before = column("counties.csv", "county_fips", "users")
    assert (before["17031"], before["48201"]) == ("13", "1")

    review = Path("review.csv")
    edited = re.sub(
        r'(?m)^Springfield,("[^"]*"|[^,]*)', 'Springfield,"Springfield, Illinois"', review.read_text("utf-8")
    )
    review.write_text(edited, "utf-8")
    follow("US counties per head", 1)
    after = column("counties.csv", "county_fips", "users")
    assert after == {"17031": "13", "17167": "5", "48201": "1", "15003": "1", "": "1"}
    assert column("homes.csv", "user_id", "geo_county")["12"] == "Sangamon County"
    assert column("located.csv", "user_id", "geo_county")["12"] == "Sangamon County"

    with open_page("report.html") as visit:
        page, text = visit.page, visit.page.inner_text("main")
        first, *_, last = page.locator("h2").all_inner_texts()
        assert (first, last) == ("United States", "Methods")
        counties = page.locator("section").first.locator(".figure")
        assert counties.locator(".legendtitletext").all_text_contents() == 2 * [
            "Users",
            "Users per 100,000 people",
        ]
        assert counties.first.locator(".legendtext").all_text_contents() == [
            "None",
            "1",
            "2",
            "3 to 4",
            "5 to 7",
            "8 to 13",
        ]
        for said in (
            "Sangamon County",
            "220 records from 21 accounts",
            "answer to 1 text ourselves",
            "GeoNames",
            "estimates for July 2025",
        ):
            assert said in text
        assert "tweets.jsonl" in text and "--overrides review.csv" in text and "Geo-Seq2seq: Twitter" in text
        clipped = (
            "all => all.filter(t => t.scrollHeight > t.clientHeight || t.scrollWidth > t.clientWidth).length"
        )
        assert (page.eval_on_selector_all(".table", clipped), visit.requests, visit.errors) == (0, [], [])


@pytest.mark.slow
def test_states_by_week(follow):
    write_tweets(
        Path("flu.jsonl"), [tweet(1, "Ohio, USA", day=7), *(tweet(n, "Ohio, USA", day=14) for n in (1, 2))]
    )
    follow("States by week, with an accuracy")
    sample = Path("sample.csv")
    sample.write_text(sample.read_text("utf-8").replace('States",,', 'States",yes,'), "utf-8")
    follow("States by week, with an accuracy", 1)
    assert column("weekly.csv", "period", "users") == {"2019-10-07": "1", "2019-10-14": "2"}
    page = Path("flu.html").read_text("utf-8")
    assert "Users per week" in page and "the right country for 100.0% (34.2% to 100.0%)" in page


@pytest.mark.slow
def test_spain(follow):
    texts = ["Córdoba", "Sevilla", "Guadalajara", "Asturias", "Gijón", "Córdoba, Argentina", "Tokyo"]
    write_tweets(Path("spain.jsonl"), map(tweet, range(len(texts)), texts))
    follow("Regions and provinces of Spain")
    regions, provinces = (
        [row for row in table_rows(Path(name).read_bytes()) if row["country_code"] == "ES"]
        for name in ("regions.csv", "provinces.csv")
    )
    assert {row["state_iso"]: row["users"] for row in regions} == {"ES-AN": "2", "ES-AS": "2", "ES-CM": "1"}
    assert set(column("regions.csv", "country_code", "users")) == {"ES", "AR", "JP"}
    users = {row["county_code"]: row["users"] for row in provinces}
    assert users == {"ES-O": "2", "ES-CO": "1", "ES-SE": "1", "ES-GU": "1"}
    for row in (*regions, *provinces):
        assert float(row["users_per_100k"]) == pytest.approx(
            1e5 * int(row["users"]) / int(row["population"]), 1e-5
        )
    features = json.loads(Path("regions.geojson").read_bytes())["features"]
    (andalusia,) = (one for one in features if one["properties"]["state_iso"] == "ES-AN")
    assert andalusia["properties"]["users"] == 2
    assert shapely.geometry.shape(andalusia["geometry"]).contains(shapely.Point(-5.98, 37.39))
    page = Path("spain.html").read_text("utf-8")
    assert "<h2>Spain</h2>" in page and "in favour of Spain." in page
    assert "Wikidata as of 2020" in page and "Census Bureau" not in page


def test_a_survey_sheet(follow):
    book = openpyxl.Workbook()
    for row in [
        ("town", "state", "country"),
        ("Portland", "Maine", "United States"),
        ("Washington", "District of Columbia", "United States"),
        ("Cambridge", None, "GB"),
        ("Sausalito", "California", "US"),
    ]:
        book.active.append(row)
    book.save("survey.xlsx")
    follow("A survey sheet")
    rows, states = table_rows(Path("survey_located.csv").read_bytes()), ["US-ME", "US-DC", "GB-ENG", "US-CA"]
    assert [row["geo_state_iso"] for row in rows] == states
    assert (rows[3]["geo_city"], rows[3]["geo_county"]) == ("", "Marin County")
    assert column("states.csv", "state_iso", "records") == dict.fromkeys(states, "1")


def test_author_affiliations(follow):
    toronto = "Department of Physics, University of Toronto, Toronto, ON, Canada"
    lyon = "Laboratoire de Chimie, Université Claude Bernard, 69007 Lyon, France"
    rows = [
        ("A1", "Optics", toronto),
        ("A1", "Optics", toronto),
        ("A1", "Gels", toronto),
        ("A2", "Gels", lyon),
    ]
    with Path("authors.csv").open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("author_id", "journal", "affiliation"), *rows])
    follow("Author affiliations")
    assert column("authors_located.csv", "author_id", "geo_city") == {"A1": "Toronto", "A2": "Lyon"}
    counts = table_rows(Path("journals.csv").read_bytes())
    assert [(row["group"], row["country_code"], row["records"], row["users"]) for row in counts] == [
        ("Gels", "FR", "1", "1"),
        ("Gels", "CA", "1", "1"),
        ("Optics", "CA", "2", "1"),
    ]


def test_github_profiles(follow):
    places = ["Berlin, Germany", "Berlin", None]
    profiles = [
        {"login": f"dev{n}", "id": n, "location": at, "bio": "I love Tokyo"} for n, at in enumerate(places, 1)
    ]
    write_tweets(Path("github.jsonl"), profiles)
    follow("GitHub profiles")
    assert column("developers.csv", "user_id", "geo_city") == {"1": "Berlin", "2": "Berlin", "3": ""}
    assert column("cities.csv", "city", "users") == {"Berlin": "2"}
