import json
import random

import pyarrow.parquet as pq
import pytest
from fixtures.saving import saved
from made_up_tweets import table_rows, tweet

from carmen_seq2seq.files.cells import unescaped


@pytest.mark.parametrize(
    "name",
    [
        *("v1.jsonl", "v1_array.json", "v2_pages.jsonl", "v2_stream.jsonl", "twarc_flat.jsonl"),
        *("gnip.jsonl", "snscrape.jsonl", "twint.jsonl", "zeeschuimer.ndjson"),
    ],
)
def test_every_layout_gives_the_same_columns(command, fixtures, tmp_path, name):
    assert command("resolve", fixtures / name, "-o", tmp_path / "a.csv").status == 0
    rows = table_rows((tmp_path / "a.csv").read_bytes())
    first = ["1050118621198921729", "101", "2018-10-10T20:19:24Z", "en", "Lunch by the lake"]
    assert [rows[0][column] for column in ("id", "user_id", "created_at", "lang", "text")] == first
    assert (len(rows), rows[0]["geo_city"], rows[3]["text"]) == (4, "Chicago", "Line one\nline two")


def test_parquet_has_the_locations_that_json_gets(command, fixtures, tmp_path):
    inputs = (fixtures / "v1.jsonl", fixtures / "v1_array.json")
    for _ in range(2):
        assert command("resolve", *inputs, "-o", tmp_path / "a.parquet").status == 0
    table = pq.read_table(tmp_path / "a.parquet")
    records = [json.loads(line) for line in command("resolve", *inputs).out.splitlines()]
    tweets = [record for record in records if "user" in record]
    assert table["id"].to_pylist() == [record["id_str"] for record in tweets]
    for row, record in zip(table.to_pylist(), tweets, strict=True):
        fields = {name.removeprefix("geo_"): value for name, value in row.items() if name.startswith("geo_")}
        assert fields == (record["location"] or dict.fromkeys(fields))


def test_any_text_stays_text_and_a_broken_line_has_no_row(command, tmp_path):
    rng, pieces = random.Random(0), [*"=+-@'\",;\t\r\n a東", "\ud83d"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(1, 6))) for _ in range(300)]
    lines = [json.dumps(tweet(1, None) | {"extended_tweet": {"full_text": text}}) for text in texts]
    path = saved(tmp_path, "a.jsonl", "\n".join([*lines, "{oops"]))
    for name in ("a.csv", "a.csv", "a.parquet"):
        status, _, err = command("resolve", path, "-o", tmp_path / name)
        assert status == 3 and "a.jsonl:301" in err
    cells = [row["text"] for row in table_rows((tmp_path / "a.csv").read_bytes())]
    expected = [text.replace("\ud83d", "") for text in texts]
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert (
        list(map(unescaped, cells)) == pq.read_table(tmp_path / "a.parquet")["text"].to_pylist() == expected
    )


def test_the_table_is_an_input_too(command, fixtures, tmp_path):
    assert command("resolve", fixtures / "v1.jsonl", "-o", tmp_path / "a.tsv").status == 0
    from_table, from_tweets = (
        command("users", path, "--use", "profile").out for path in (tmp_path / "a.tsv", fixtures / "v1.jsonl")
    )
    assert from_table == from_tweets and len(table_rows(from_table)) == 4
