import csv
import json
import random

import openpyxl
import pytest
from browser import open_page
from fixtures.saving import saved
from made_up_tweets import table_rows, tweet, write_tweets

TEXTS = {"Chicago, IL": 10, "Austin, TX": 4, "Texas, USA": 1, "Portland, OR": 2, "Earth": 2, "she/her": 1}
EDITS = {"Portland, OR": "Portland, Maine", "she/her": "Bergen, Norway", "Texas, USA": "-"}
"""Of 17 places, 16 then have the right country and 14 the right state. One of 3 non-places has an answer."""


@pytest.fixture
def tweets(tmp_path):
    """Twenty accounts with text and one without, which tweet in each of three weeks."""
    texts = [text for text, count in TEXTS.items() for _ in range(count)] + [None]
    records = [tweet(user, text, day=day) for user, text in enumerate(texts) for day in (7, 8, 14, 21)]
    return write_tweets(tmp_path / "tweets.jsonl", records)


@pytest.fixture
def sample(command, tweets, tmp_path):
    assert command("stats", tweets, "--sample", tmp_path / "sample.csv").status == 0
    return tmp_path / "sample.csv"


def edit(path, change, **dialect):
    rows = [row | change(row) for row in table_rows(path.read_bytes())]
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file, **dialect).writerows([rows[0], *(row.values() for row in rows)])


def marked(row):
    return {"place": EDITS[row["text"]]} if row["text"] in EDITS else {"right": "Yes"}


def accuracy(command, *arguments):
    status, out, err = command("stats", *arguments, "--json")
    assert status == 0, err
    return json.loads(out)["accuracy"]


@pytest.mark.slow
def test_from_tweets_to_a_weekly_table_and_a_report_that_quotes_a_sample(command, tweets, sample, tmp_path):
    edit(sample, marked)
    table, report = tmp_path / "weekly.csv", tmp_path / "report.html"
    options = ("--by", "state", "--per", "week", "-o", table, "--checked", sample, "--report", report)
    assert command("stats", tweets, *options, "--within", "US", "--prefer", "US-IL").status == 0
    assert [(row["period"], row["state"], row["users"]) for row in table_rows(table.read_bytes())] == [
        (week, state, users)
        for week in ("2019-10-07", "2019-10-14", "2019-10-21")
        for state, users in (("Illinois", "10"), ("Texas", "5"), ("Oregon", "2"))
    ]
    with open_page(report) as visit:
        plot = visit.page.locator("section", has_text="Over time")
        assert plot.locator(".legendtext").all_text_contents() == ["Illinois", "Texas", "Oregon"]
        assert plot.locator(".scatterlayer .point").count() == 9
        methods = visit.page.locator("section").last.inner_text()
        assert (visit.requests, visit.errors) == ([], [])
    for said in (
        "a random sample of 20 accounts",
        "Of the 17 that named a place, the answer had the right country for 94.1% (73.0% to 99.0%)",
        "the right state too for 82.4%",
        "The 5.9% (1.0% to 27.0%) that got no answer",
        "in favour of Illinois, United States",
        "only places in United States",
    ):
        assert said in methods


def test_the_figures_of_a_checked_sample(command, tweets, sample):
    edit(sample, marked)
    figures = accuracy(command, tweets, "--checked", sample)
    assert (figures.pop("checked"), figures.pop("unmarked")) == (20, 0)
    assert {name: (round(one["value"] * one["rows"]), one["rows"]) for name, one in figures.items()} == {
        "country": (16, 17),
        "admin": (14, 17),
        "city": (14, 17),
        "missed": (1, 17),
        "false_place": (1, 3),
    }
    assert b"73.0%" in command("stats", tweets, "--checked", sample).out
    assert "73.0%" in command("stats", tweets, "--checked", sample, "--by", "state").err


def test_unmarked_rows_are_not_taken_as_right(command, tweets, sample):
    assert "no row is checked" in command("stats", tweets, "--checked", sample).err
    edit(sample, lambda row: marked(row) if row["text"] == "Portland, OR" else {})
    figures = accuracy(command, tweets, "--checked", sample)
    assert (figures["checked"], figures["unmarked"], figures["admin"]["value"]) == (2, 18, 0)


def test_the_answers_judged_are_those_of_this_run(command, tweets, sample, tmp_path):
    edit(sample, marked)
    fixes = saved(tmp_path, "fixes.csv", 'text,place\n"Portland, OR","Portland, Maine"\n')
    figures = accuracy(
        command, tweets, "--checked", sample, "--overrides", fixes, "--min-population", "100000"
    )
    assert figures["city"]["value"] == 16 / 17
    assert "cannot both" in command("stats", tweets, "--checked", sample, "--overrides", sample).err


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        ({"right": "x"}, "is not a mark"),
        ({"right": "no"}, "write the true place"),
        ({"right": "y", "place": "Bergen, Norway"}, "its place was changed"),
        ({"place": "Nowhere at all"}, "no entry is called"),
        ({"right": "y", "text": "Lagos"}, "no record has the text 'Lagos'"),
    ],
)
def test_a_row_that_cannot_be_judged_is_named(command, tweets, sample, change, complaint):
    edit(sample, lambda row: change if row["text"] == "Texas, USA" else {"right": "y"})
    line = 2 + [row["right"] + row["text"] for row in table_rows(sample.read_bytes())].index(
        change.get("right", "") + change.get("text", "Texas, USA")
    )
    status, _, err = command("stats", tweets, "--checked", sample)
    assert status == 1 and f"sample.csv:{line}: " in err and complaint in err


def test_a_sample_comes_back_from_a_spreadsheet(command, tmp_path):
    texts = ["02134", "=1+1", "@home", "-", "1/2", 'a "b"; c', "São Paulo, Brasil", "東京"]
    tweets, sample = write_tweets(tmp_path / "a.jsonl", map(tweet, range(9), texts)), tmp_path / "sample.csv"
    command("stats", tweets, "--sample", sample)
    rows = table_rows(sample.read_bytes())
    assert not [row for row in rows if row["text"][0] in "=+-@01"]
    book = openpyxl.Workbook()
    for row in [list(rows[0]), *(list((row | {"right": True}).values()) for row in rows)]:
        book.active.append(row)
    book.save(tmp_path / "sample.xlsx")
    edit(sample, lambda row: {"right": "TRUE"}, delimiter=";")
    figures = accuracy(command, tweets, "--checked", sample)
    assert figures == accuracy(command, tweets, "--checked", tmp_path / "sample.xlsx")
    assert (figures["checked"], figures["city"]["value"]) == (len(rows), 1) and len(rows) >= 7
    assert "may hold your edits" in command("stats", tweets, "--sample", sample, "--force").err


@pytest.mark.parametrize("has_ids", [True, False])
def test_the_draw_depends_on_the_seed_alone(command, tmp_path, has_ids):
    rows = [f"{n},she/her {n}" for n in range(1, 101)] + [f"{n},Oslo" for n in range(101, 201)]
    rows += ["1,she/her 1"] * 500 * has_ids

    def drawn(name, *options):
        random.Random(name).shuffle(rows)
        table = "\n".join([f"{'user_id' if has_ids else 'row'},location", *rows])
        command("stats", saved(tmp_path, "a.csv", table), "--sample", tmp_path / name, *options)
        return [row["text"] for row in table_rows((tmp_path / name).read_bytes())]

    first = drawn("b.csv", "--sample-rows", "60")
    assert len(first) == 60 and 20 < first.count("Oslo") < 40 and first.count("she/her 1") <= 1
    assert first == drawn("c.csv")[:60] != drawn("d.csv", "--seed", "1")[:60]


def test_each_row_is_judged_with_its_own_preferred_country(command, tmp_path):
    survey = saved(tmp_path, "a.csv", "town,nation\nCambridge,US\nCambridge,GB\n")
    arguments, sample = (survey, "--column", "town", "--prefer-column", "nation"), tmp_path / "sample.csv"
    command("stats", *arguments, "--sample", sample)
    edit(sample, lambda row: {"right": "y"})
    assert len({row["place"] for row in table_rows(sample.read_bytes())}) == 2
    assert accuracy(command, *arguments, "--checked", sample)["city"]["value"] == 1
    assert "--prefer-column" in command("stats", *arguments[:3], "--checked", sample).err


def test_lines_around_the_table_are_no_rows(command, tweets, sample):
    edit(sample, marked)
    sample.write_text(f"```csv\n{sample.read_text()}```\nChecked in May\n")
    found = accuracy(command, tweets, "--checked", sample)
    assert (found["checked"], found["unmarked"]) == (20, 0)


def test_rows_that_were_pasted_twice_count_once(command, tweets, sample):
    unmarked = sample.read_text("utf-8-sig")
    edit(sample, lambda row: {} if row["text"] == "Earth" else marked(row))
    once, edited = accuracy(command, tweets, "--checked", sample), sample.read_text()
    assert (once["checked"], once["unmarked"]) == (18, 2)
    sample.write_text(unmarked + edited + edited)
    assert accuracy(command, tweets, "--checked", sample) == once
    sample.write_text(edited + edited.replace("Bergen, Norway", "Oslo, Norway"))
    status, _, err = command("stats", tweets, "--checked", sample)
    assert status == 1 and "has the same draw, and differs" in err


def test_two_samples_in_one_file_count_whole_and_so_does_one_without_draws(command, tweets, sample, tmp_path):
    command("stats", tweets, "--sample", other := tmp_path / "other.csv", "--seed", "1")
    for path in (sample, other):
        edit(path, marked)
    other.write_text(sample.read_text() + other.read_text())
    assert accuracy(command, tweets, "--checked", other)["checked"] == 40
    edit(sample, lambda row: {"draw": ""})
    assert accuracy(command, tweets, "--checked", sample)["checked"] == 20
