"""The files that the manual's examples read, and the edits that it asks its reader to make."""

import csv
from pathlib import Path

import openpyxl
from made_up_tweets import CHICAGO, PARIS, table_rows, tweet, write_tweets

_TORONTO = "Department of Physics, University of Toronto, Toronto, ON, Canada"
_LYON = "Laboratoire de Chimie, Université Claude Bernard, 69007 Lyon, France"
_SURVEY = [
    ("town", "state", "country"),
    ("Portland", "Maine", "United States"),
    ("Washington", "District of Columbia", "United States"),
    ("Cambridge", None, "GB"),
    ("Sausalito", "California", "US"),
]
_AUTHORS = [
    ("author_id", "journal", "affiliation"),
    *2 * [("A1", "Optics", _TORONTO)],
    ("A1", "Gels", _TORONTO),
    ("A2", "Gels", _LYON),
]


def _one_each(texts):
    return list(map(tweet, range(len(texts)), texts))


def write_files():
    us = _one_each(["Chicago, IL"] * 12 + ["Springfield"] * 5 + ["Honolulu, HI", "Paris, France"])
    us += [tweet(50, None, CHICAGO), *200 * [tweet(99, "Houston, TX")]]
    spain = ["Córdoba"] * 3 + ["Guadalajara"] * 2 + ["Sevilla", "Córdoba, Argentina", "Tokyo"]
    Path("archive").mkdir()
    for name, records in {
        "tweets.jsonl": us,
        "archive/first.jsonl": us[:20],
        "archive/second.jsonl": us[20:],
        "flu.jsonl": [tweet(user, "Ohio, USA", day=day) for user, day in [(1, 7), (1, 14), (1, 15), (2, 14)]],
        "spain.jsonl": _one_each(spain),
        "geotagged.jsonl": [tweet(user, "Paname", PARIS) for user in range(100)],
        "github.jsonl": [
            {"login": f"dev{number}", "id": number, "location": text, "bio": "I love Tokyo"}
            for number, text in enumerate(["Berlin, Germany", "Berlin", None], 1)
        ],
    }.items():
        write_tweets(Path(name), records)
    _write_csv("authors.csv", _AUTHORS)
    book = openpyxl.Workbook()
    for row in _SURVEY:
        book.active.append(row)
    book.save("survey.xlsx")


def edit_files():
    """Put Springfield in Illinois, and mark every other row of a sample as right."""
    for path in filter(Path.exists, [Path("review.csv"), Path("sample.csv")]):
        rows = table_rows(path.read_bytes())
        for row in rows:
            if row["text"] == "Springfield":
                row.update(place="Springfield, Illinois")
            elif "right" in row:
                row.update(right="yes")
        _write_csv(path, [rows[0].keys(), *(row.values() for row in rows)])


def _write_csv(path, rows):
    with Path(path).open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
