import random
from collections import Counter
from datetime import date, timedelta

import pyarrow.parquet as pq
import pytest
from fixtures.saving import saved
from made_up_tweets import PARIS, table_rows, tweet, write_tweets


def cells(out, *names):
    return [tuple(row[name] for name in names) for row in table_rows(out)]


def test_an_account_counts_once_in_each_period_at_its_home(command, tmp_path):
    # 29 December 2019 was a Sunday, and the next week runs into 2020.
    records = [tweet(1, "Chicago, IL", month=12, day=day) for day in (29, 30, 31)]
    records += [tweet(1, "Chicago, IL", PARIS, year=2020, month=1, day=day) for day in (5, 6)]
    records += [{"user": {"id": 2, "location": "Austin, TX"}}]
    path = write_tweets(tmp_path / "a.jsonl", records)
    status, out, err = command("stats", path, "--by", "country", "--per", "week")
    assert cells(out, "period", "country_code", "records", "users") == [
        ("2019-12-23", "US", "1", "1"),
        ("2019-12-30", "US", "2", "1"),
        ("2019-12-30", "FR", "1", "0"),
        ("2020-01-06", "US", "0", "1"),
        ("2020-01-06", "FR", "1", "0"),
        ("", "US", "1", "1"),
    ]
    assert status == 0 and "1 record with no date" in err


@pytest.mark.parametrize(("per", "length"), [("day", 10), ("month", 7), ("year", 4)])
def test_periods_and_groups_agree_with_a_plain_count(command, tmp_path, per, length):
    rng, homes = random.Random(0), {"Chicago, IL": "US-IL", "Austin, TX": "US-TX", "she/her": None}
    rows = [
        (
            user,
            list(homes)[user % 3],
            str(date(2019, 12, 1) + timedelta(rng.randrange(70))),
            rng.choice("ab "),
        )
        for user in rng.choices(range(1, 30), k=300)
    ]
    lines = ["user_id\tlocation\tcreated_at\tTopic", *("\t".join(map(str, row)) for row in rows)]
    options = ("--by", "state", "--per", per, "--group", "topic")
    out = command("stats", saved(tmp_path, "a.tsv", "\n".join(lines)), *options).out
    seen = [
        ((day[:length], topic.strip(), homes[text]), user) for user, text, day, topic in rows if homes[text]
    ]
    records, users = (Counter(key for key, _ in pairs) for pairs in (seen, set(seen)))
    assert sorted(cells(out, "period", "group", "state_iso", "records", "users")) == sorted(
        (*key, str(records[key]), str(users[key])) for key in records
    )
    shuffled = saved(tmp_path, "b.tsv", "\n".join([lines[0], *rng.sample(lines[1:], len(rows))]))
    assert command("stats", shuffled, *options).out == out


def test_a_group_is_any_field_and_stays_text(command, tmp_path):
    records = [tweet(1, "Oslo, Norway") | {"label": {"stance": value}} for value in ("=1+1", 3, None, 3)]
    arguments = (
        "stats",
        write_tweets(tmp_path / "a.jsonl", records),
        "--by",
        "city",
        "--group",
        "label.stance",
    )
    assert cells(command(*arguments).out, "group", "records") == [("3", "2"), ("'=1+1", "1"), ("", "1")]
    assert command(*arguments, "-o", tmp_path / "b.parquet").status == 0
    assert pq.read_table(tmp_path / "b.parquet")["group"].to_pylist() == ["3", "=1+1", None]


@pytest.mark.parametrize(
    ("options", "complaint"), [(["--per", "day"], "needs dates"), (["--group", "topic"], "no column 'topic'")]
)
def test_a_split_that_the_records_lack_is_refused(command, tmp_path, options, complaint):
    path = saved(tmp_path, "a.csv", "user_id,location\n1,Oslo\n")
    status, _, err = command("stats", path, "--by", "city", *options, "-o", tmp_path / "b.csv")
    assert status == 1 and complaint in err and list(tmp_path.iterdir()) == [path]
