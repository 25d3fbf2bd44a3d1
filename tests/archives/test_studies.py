"""The commands of docs/studies.md, run as they are written there."""

import re
import shlex
from pathlib import Path

import openpyxl
import pytest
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
    assert [len(steps) for steps in STUDIES.values()] == [2, 1, 1, 1]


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
        assert counties.locator(".legendtitletext").all_text_contents() == [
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
        ):
            assert said in text
        assert "tweets.jsonl" in text and "--overrides review.csv" in text and "Geo-Seq2seq: Twitter" in text
        clipped = (
            "all => all.filter(t => t.scrollHeight > t.clientHeight || t.scrollWidth > t.clientWidth).length"
        )
        assert (page.eval_on_selector_all(".table", clipped), visit.requests, visit.errors) == (0, [], [])


@pytest.mark.slow
def test_one_country(follow):
    texts = ["Durham", "Manchester", "Perth", "Durham, NC", "Tokyo"]
    write_tweets(Path("uk.jsonl"), map(tweet, range(len(texts)), texts))
    follow("One country")
    users = column("nations.csv", "state", "users")
    assert users == {"England": "2", "Scotland": "1", "North Carolina": "1", "Tokyo": "1"}
    page = Path("uk.html").read_text("utf-8")
    assert "<h2>United Kingdom</h2>" in page and "Users by state" in page and "these countries: GB." in page


def test_a_survey_sheet(follow):
    book = openpyxl.Workbook()
    for row in [
        ("town", "country"),
        ("Cambridge", "United States"),
        ("Cambridge", "GB"),
        ("Sausalito", "US"),
    ]:
        book.active.append(row)
    book.save("survey.xlsx")
    follow("A survey sheet")
    rows = table_rows(Path("survey_located.csv").read_bytes())
    assert [row["geo_state"] for row in rows] == ["Massachusetts", "England", "California"]
    assert (rows[2]["geo_city"], rows[2]["geo_county"]) == ("", "Marin County")
    assert column("countries.csv", "country_code", "records") == {"US": "2", "GB": "1"}


def test_github_profiles(follow):
    places = ["Berlin, Germany", "Berlin", None]
    profiles = [
        {"login": f"dev{n}", "id": n, "location": at, "bio": "I love Tokyo"} for n, at in enumerate(places, 1)
    ]
    write_tweets(Path("github.jsonl"), profiles)
    follow("GitHub profiles")
    assert column("developers.csv", "user_id", "geo_city") == {"1": "Berlin", "2": "Berlin", "3": ""}
    assert column("cities.csv", "city", "users") == {"Berlin": "2"}
