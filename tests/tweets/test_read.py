import csv
import gzip
import io
import json
import random
import zlib
from datetime import timedelta
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from fixtures.saving import save_frame, saved

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES
from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.tweets.options import Reading
from carmen_seq2seq.tweets.read import read_tweets

FIXTURES = Path(__file__).parents[1] / "fixtures"
SHAPES = ["v1.jsonl", "v1_array.json", "v2_stream.jsonl", "v2_pages.jsonl", "twarc_flat.jsonl"]


def profiles(path, *columns, **options):
    return [tweet.profile for tweet in read_tweets([path], Reading(columns=columns), **options)]


@pytest.mark.parametrize("name", [*SHAPES, "twarc.csv", "rtweet.csv", "hydrator.csv"])
def test_every_shape_gives_the_same_tweets(name):
    tweets = list(read_tweets([FIXTURES / name]))
    assert [(t.user_id, t.profile, t.point, t.language, t.year) for t in tweets] == [
        ("101", "Berlin, Germany", (41.8781, -87.6298), "en", 2018),
        ("102", "Madrid, Spain", None, "fr", 2018),
        ("103", "Tokyo, Japan", None, "ja", 2020),
        ("104", None, None, "en", 2020),
    ]
    assert [t.place and t.place.full_name for t in tweets] == ["Chicago, IL", "Paris, France", None, None]
    if name != "hydrator.csv":
        assert tweets[1].place == ("city", "Paris", "Paris, France", "FR", (2.22, 48.81, 2.47, 48.9))


@pytest.mark.parametrize("name", [*SHAPES, "twarc.csv", "survey.tsv", "strings.txt"])
def test_content_tells_the_format_and_compression_when_the_name_does_not(name, tmp_path):
    path = saved(tmp_path, "dump", gzip.compress((FIXTURES / name).read_bytes()))
    assert list(read_tweets([path])) == list(read_tweets([FIXTURES / name]))


def test_text_that_only_looks_like_records(tmp_path):
    for first in ("[redacted]", "{home}", "location, location, location", "[]"):
        assert profiles(saved(tmp_path, "a.txt", f"{first}\nLima, Peru\n")) == [first, "Lima, Peru"]


@pytest.mark.parametrize(
    "content",
    [
        'id,location\n1,"Lima, Peru"\n2,Oslo\n',
        '\ufeffLocation ,ID\r\n"Lima, Peru",1\r\n\r\n,\r\nOslo,2',
        "id;User Location\r1;Lima, Peru\r2;Oslo\r",
        'location,text\r"Lima, Peru","two\nlines"\rOslo,x\r',
        "sep=;\nid;location\n1;Lima, Peru\n2;Oslo\n",
        'Our survey\nLocation,Anywhere\n\nid,location,age\n1,"Lima, Peru",5\n2,Oslo,6\n',
        'id, location\n1, "Lima, Peru"\n2, Oslo\n',
        'id|location|text\n1|Lima, Peru|"two\nlines"\n2|Oslo|a\rb\n',
        'id,location\n1,"Lima, Peru",\n2,Oslo,,\n',
        "location\nLima, Peru\nOslo\n",
        'location,"Any comments?\n(optional)"\n"Lima, Peru",a\nOslo,b\n',
        'Survey;\n"Any\n\ncomments?";location\na;Lima, Peru\nb;Oslo\n',
        '"Any\ncomments?",location\ra,"Lima, Peru"\rb,Oslo\r',
        'Location,Anywhere,\nid,location,age\n1,"Lima, Peru",5\n2,Oslo,6\n',
        'note\tlocation\n"open\tLima, Peru\nshut"\tOslo\n',
        'location\tnote\nLima, Peru\t"open\nOslo\tshut"\n',
        'note\tlocation\n"Hi" there\tLima, Peru\n"a\nb"\tOslo\n',
    ],
)
def test_tables_as_people_save_them(content, tmp_path):
    path = saved(tmp_path, "a.csv", content)
    assert profiles(path) == ["Lima, Peru", "Oslo"]
    assert [
        row.cells["where"] for row in read_rows(path, [("where", "location", "user_location")])
    ] == profiles(path)


@pytest.mark.parametrize("separator", ",;\t")
def test_any_table_that_csv_writes_is_read_back(separator, tmp_path):
    rng = random.Random(0)
    rows = [
        ["x" + "".join(rng.choices('ab ,;"\né', k=rng.randrange(8))) + "x" for _ in "abc"]
        for _ in range(2000)
    ]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([list("abc"), *rows])
    assert [
        list(row.cells.values()) for row in read_rows(saved(tmp_path, "a.csv", text.getvalue()), "abc")
    ] == rows


def test_errors_name_the_cause(tmp_path):
    for content, message in [
        ("id,town\n1,Lima\n", "--column. Its columns are: 'id', 'town'"),
        ("id,location\n1,Oslo\n2,Lima, Peru\n", "a.csv:3: the row has 3 cells"),
        ('id,location\n1,"Oslo\n2,Lima\n3,"Rome"\n', "a.csv:2: the row's quote marks"),
        ("id,location\n1,Málaga\n".encode() + "2,Malmö\n".encode("latin-1"), "a.csv:3: .*UTF-8"),
        ("location,id,location\nOslo,1,Lima\n", "columns 1 and 3 are both named 'location'"),
        ("Location,location \nOslo,Lima\n", "columns 1 and 2 are both named"),
        ("location,lat,lon\nOslo,139.7,35.7\n", "a.csv:2: '139.7' and '35.7' are not a latitude"),
    ]:
        with pytest.raises(InputError, match=message):
            profiles(saved(tmp_path, "a.csv", content))
    with pytest.raises(InputError, match=r"'text' and 'place' or 'id'. Its columns are: 'text', 'town'"):
        list(read_rows(saved(tmp_path, "b.csv", "text,town\na,b\n"), ["text", ("place", "id")]))


def test_a_table_that_was_saved_as_json(tmp_path):
    with (FIXTURES / "twarc.csv").open(encoding="utf-8", newline="") as file:
        path = saved(tmp_path, "a.jsonl", "\n".join(map(json.dumps, csv.DictReader(file))))
    assert list(read_tweets([path])) == list(read_tweets([FIXTURES / "twarc.csv"]))


def test_a_named_column_or_field(tmp_path):
    assert profiles(saved(tmp_path, "a.csv", "location,Home Town\nOslo,Lima\n"), "home_town") == ["Lima"]
    assert profiles(saved(tmp_path, "a.jsonl", '{"actor":{"home":"Lima"}}\n'), "actor.home") == ["Lima"]


def test_a_large_array_is_read_across_chunks(tmp_path):
    texts = [f"é😀{number}" * (number % 700) or None for number in range(1500)]
    records = [{"user": {"location": text}, "n": [1.5, True, None]} for text in texts]
    for options in ({}, {"indent": 2, "ensure_ascii": False}):
        assert (
            profiles(saved(tmp_path, "a.json.gz", gzip.compress(json.dumps(records, **options).encode())))
            == texts
        )


def test_a_cut_archive_gives_every_line_that_it_still_holds(tmp_path):
    whole = gzip.compress(b"".join(b'{"user":{"location":"%d"}}\n' % number for number in range(9000)))
    for size in (200, len(whole) // 2, len(whole) - 4):
        faults = []
        found = profiles(saved(tmp_path, "a.jsonl.gz", whole[:size]), on_fault=faults.append)
        assert len(found) >= zlib.decompressobj(31).decompress(whole[:size]).count(b"\n") - 1 > 0
        assert "cut short" in faults[-1]


@pytest.mark.parametrize(
    ("name", "start"), [("a.jsonl", b'{"a":"'), ("a.json", b'[{"a":"'), ("a.csv", b"location\n")]
)
def test_a_record_past_the_limit_is_refused(name, start, tmp_path):
    with pytest.raises(InputError, match="larger than the limit of 32 MB"):
        profiles(saved(tmp_path, f"{name}.gz", gzip.compress(start + b"x" * (MAX_RECORD_BYTES + 9), 1)))


def test_a_folder_is_read_in_order_without_its_notes(tmp_path):
    for name in ("b/2.jsonl", "a.txt", "b/part-0001", ".hidden.jsonl"):
        saved(tmp_path, name, json.dumps({"user": {"location": name}}))
    saved(tmp_path, "README.txt", "Our tweets\n")
    assert profiles(tmp_path) == ["a.txt", "b/2.jsonl", "b/part-0001"]


def test_reading_leaves_the_csv_field_limit_as_it_was(tmp_path):
    before = csv.field_size_limit(1000)
    try:
        path = saved(tmp_path, "a.csv", f'text,location\n"{"x" * 200_000}",Oslo\n')
        assert profiles(path) == ["Oslo"]
        assert csv.field_size_limit() == 1000
    finally:
        csv.field_size_limit(before)


@pytest.mark.parametrize("name", ["a.csv", "a.jsonl", "a.parquet"])
def test_chosen_columns_are_joined_and_must_exist(name, tmp_path):
    table = pd.DataFrame({"City": ["Portland", "Oslo", None], "state": ["ME", None, None], "location": "x"})
    path = save_frame(table, tmp_path / name)
    assert profiles(path, "city", "state") == ["Portland, ME", "Oslo", None]
    for columns in (["town"], ["city", "town"]):
        with pytest.raises(InputError, match="'town'"):
            profiles(path, *columns)


def test_a_chosen_field_must_hold_text_in_some_record():
    assert profiles(FIXTURES / "v2_stream.jsonl", "author.location")[0] == "Berlin, Germany"
    assert profiles(FIXTURES / "v2_stream.jsonl", "data.lang")[0] == "en"
    for column in ("user.hometown", "user"):
        with pytest.raises(InputError, match=f"no record has a text field '{column}'"):
            profiles(FIXTURES / "v1.jsonl", column)


@pytest.mark.parametrize("name", ["a.jsonl", "a.txt"])
@pytest.mark.parametrize("form", ["{}\n{}\n", "[{}, {}]"])
def test_python_reprs_are_named(name, form, tmp_path):
    tweet = {"id": 1, "user": {"location": "Oslo"}, "place": None}
    with pytest.raises(InputError, match=r":1: a Python repr, not JSON"):
        profiles(saved(tmp_path, name, form.format(tweet, tweet)))


@pytest.mark.parametrize(
    "content",
    [
        "id,hometown\n1,Oslo\n2,Location\n3,Lima\n",
        "id,hometown\n1,Oslo\n\n2,Location\n3,Lima\n",
        "name;hometown\nann;Location\nbo;Lima\n",
        "hometown\nOslo\nLocation\nLima\n",
    ],
)
def test_a_cell_is_not_taken_for_the_header(content, tmp_path):
    path = saved(tmp_path, "a.csv", content)
    with pytest.raises(InputError, match=r"--column. Its columns are: .*'hometown'"):
        profiles(path)
    assert profiles(path, "hometown")[-2:] == ["Location", "Lima"]


def test_a_title_as_wide_as_the_table_and_a_second_row_of_headings(tmp_path):
    assert profiles(saved(tmp_path, "a.csv", "Survey, March 2018\nid,location\n1,Oslo\n")) == ["Oslo"]
    assert profiles(saved(tmp_path, "a.csv", "Our survey\nlocation\nOslo\n")) == ["Oslo"]
    assert profiles(saved(tmp_path, "a.csv", "Q1,Q2\nAge,Town\n5,Oslo\n"), "Town") == ["Oslo"]


@pytest.mark.parametrize(
    ("number_format", "number", "shown"),
    [
        ("[<=99999]00000;00000\\-0000", 2139, "02139"),
        ("[>99999]00000-0000;00000", 2139, "02139"),
        ("[<=99999]00000;00000\\-0000", 21394307, "02139-4307"),
        ("[$-409]00000;@", 2139, "02139"),
        ("0;[Red]0", 2139, "2139"),
    ],
)
def test_formats_with_sections_keep_their_zeros(number_format, number, shown, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.active["A1"], workbook.active["A2"] = "location", number
    workbook.active["A2"].number_format = number_format
    workbook.save(tmp_path / "a.xlsx")
    assert [row.cells["location"] for row in read_rows(tmp_path / "a.xlsx", ["location"])] == [shown]


def test_a_sheet_keeps_the_zeros_and_hours_that_excel_shows(tmp_path):
    workbook = openpyxl.Workbook()
    for row in (
        ["took", "zip", "long", "location"],
        [timedelta(hours=26, seconds=5), 2139, 21394307, "Oslo"],
    ):
        workbook.active.append(row)
    workbook.active["B2"].number_format, workbook.active["C2"].number_format = "00000", "00000\\-0000"
    workbook.save(tmp_path / "a.xlsx")
    (row,) = read_rows(tmp_path / "a.xlsx", ["location"])
    assert list(row.cells.values()) == ["26:00:05", "02139", "02139-4307", "Oslo"]
