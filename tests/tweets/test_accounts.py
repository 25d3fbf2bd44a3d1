import csv
import io
import json
import random

import pandas as pd
import pytest
from fixtures.saving import save_frame, save_workbook, saved

from carmen_seq2seq.cli import main
from carmen_seq2seq.tweets.read import read_tweets
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.user_ids import id_fault
from carmen_seq2seq.tweets.values import as_user_id


def users(path):
    return [tweet.user_id for tweet in read_tweets([path])]


def fault(ids):
    return id_fault([Tweet(as_user_id(user), f"town {number}") for number, user in enumerate(ids)])


@pytest.mark.parametrize("more", ["content,date", "body,likes", "Datetime,likes", "message,created_at"])
def test_tweets_without_a_user_id_go_by_username(more, tmp_path):
    rows = f"id,username,location,{more}\n1,Ann,Oslo,,\n2,@ann,Oslo,,\n3,ann,Oslo,,\n4,1e5,Lima,,\n"
    assert users(saved(tmp_path, "a.csv", rows)) == ["ann", "ann", "ann", "1e5"]


def test_a_list_of_accounts_goes_by_id_or_else_by_name(tmp_path):
    assert users(saved(tmp_path, "a.csv", "id,username,location,created_at\n7,ann,Oslo,2012-01-01\n")) == [
        "7"
    ]
    lines = [{"login": "ann", "location": "Oslo"}, {"login": "bo", "id": 8, "location": None}]
    assert users(saved(tmp_path, "a.json", json.dumps(lines))) == ["ann", "8"]


def test_ids_that_turn_out_to_be_those_of_posts_are_refused(tmp_path, capfd):
    path = saved(tmp_path, "a.csv", "id,username,location,mood\n1,ann,Oslo,up\n2,ann,Oslo,down\n")
    assert main(["users", str(path)]) == 1 and "one username has several ids" in capfd.readouterr().err


def test_rules_and_notes_are_no_records(tmp_path):
    rows = "Details,,Values\nuser_id,location,likes\n,-,-\n1,Oslo,2\n,🌍,\nSource: our survey,,\n```\n"
    assert users(saved(tmp_path, "a.csv", rows)) == ["1", None]


def test_a_repeated_header_and_a_total_are_no_records(tmp_path, capfd):
    rows = "user_id,location,likes\n1,Oslo,2\n\ufeffUser_ID,location,likes\n2,Lima,3\n"
    rows += "Total,,5\n,Grand total:,5\n"
    path = saved(tmp_path, "a.csv", rows)
    assert users(path) == ["1", "2"]
    assert main(["resolve", str(path)]) == 0
    header, _, again, _, total, _ = csv.reader(io.StringIO(capfd.readouterr().out))
    assert again[1:] == header[1:] and total == ["Total", "", "5"] + [""] * (len(header) - 3)


@pytest.mark.parametrize(
    "ids",
    [
        ["9.99799258252566e+17"],
        ["101", "1,23457E+11"],
        ["1.23E+09"],
        ["1050118621198921728.0"],
        [1.0501186211989217e18],
        ["1050118621198920000", "1050118621198920000"],
        ["101", "1050118621198920000", "999799258252566000", "999799258252567000"],
        ["123457000000000", "123458000000000"],
    ],
)
def test_rounded_ids(ids):
    assert "was rounded" in fault(ids)


@pytest.mark.parametrize(
    ("written", "exact"),
    [
        ("1e+05", "100000"),
        ("1.23456789012E+11", "123456789012"),
        ("101.0", "101"),
        ("1050118621198921729.0", "1050118621198921729"),
        (101.0, "101"),
        ("1,234,567", "1234567"),
        ("x1050118621198921729", "1050118621198921729"),
        ("'1050118621198921729", "1050118621198921729"),
    ],
)
def test_other_spellings_of_an_exact_id(written, exact):
    assert (as_user_id(written), fault([written])) == (exact, None)


def test_stats_counts_only_records_where_ids_are_rounded(tmp_path, capfd):
    path = saved(tmp_path, "a.csv", "user_id,location\n1050118621198920000,Oslo\n1050118621198920000,Lima\n")
    main(["stats", str(path), "--json"])
    out, err = capfd.readouterr()
    assert (json.loads(out)["records"], json.loads(out)["users"]) == (2, None) and "was rounded" in out + err


def test_real_ids_are_not_taken_for_rounded_ones():
    rng = random.Random(0)
    for size in [1, 2, 5, 20] * 100 + [20_000]:
        # Twitter's ids are a time in the high bits, and mostly zeros in the low ones.
        assert fault([str(rng.randrange(7 * 10**17, 2 * 10**18) >> 12 << 12) for _ in range(size)]) is None


@pytest.mark.parametrize("command", ["users", "corpus"])
@pytest.mark.parametrize("kind", ["float64", "float32", "excel"])
def test_commands_refuse_ids_that_a_file_has_rounded(command, kind, tmp_path, capfd):
    ids = [123456789, 987654321] if kind == "float32" else [1050118621198920000, 1050118621198930000]
    frame = pd.DataFrame({"user_id": ids, "location": "Oslo", "lat": 59.9, "lon": 10.7})
    if kind == "excel":
        path = save_workbook(
            tmp_path / "a.xlsx", Sheet=[list(frame), *frame.itertuples(index=False, name=None)]
        )
    else:
        path = save_frame(frame.astype({"user_id": kind}), tmp_path / "a.parquet")
    assert main([command, str(path), "-o", str(tmp_path / ("b.csv" if command == "users" else "b"))]) == 1
    assert "was rounded" in capfd.readouterr().err
