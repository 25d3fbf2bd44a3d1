"""From made-up US tweets and one override to a table of counties and a report, through the command alone."""

from pathlib import Path

import pytest
from browser import open_page
from made_up_tweets import CHICAGO, table_rows, tweet, write_tweets


@pytest.mark.slow
def test_the_table_and_the_report_follow_an_override(command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = ["Chicago, IL"] * 12 + ["Springfield"] * 5 + ["Honolulu, HI", "Paris, France"]
    loud = [tweet(99, "Houston, TX")] * 200
    write_tweets(
        Path("tweets.jsonl"), [*map(tweet, range(len(texts)), texts), tweet(50, None, CHICAGO), *loud]
    )
    Path("review.csv").write_text('text,place\nSpringfield,"Springfield, Illinois"\n')
    line = "stats tweets.jsonl --overrides review.csv --by county -o counties.csv --report report.html"
    assert command(*line.split()).status == 0
    users = {row["county_fips"]: row["users"] for row in table_rows(Path("counties.csv").read_bytes())}
    assert users == {"17031": "13", "17167": "5", "48201": "1", "15003": "1", "": "1"}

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
