import csv
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from xopen import xopen

from carmen_seq2seq.files.cells import write_cells
from carmen_seq2seq.tweets.own_outputs import earlier

EXPECTED = [("Chicago", "geocode"), ("Paris", "place"), ("Tokyo", "profile"), None]


def lines(data):
    return [json.loads(line) for line in data.splitlines()]


def table(data, **options):
    return list(csv.DictReader(io.StringIO(data.decode(), newline=""), **options))


def answers(records, field="location"):
    found = (record[field] for record in records if field in record)
    return [one and (one["city"] or one["state"], one["resolution_method"]) for one in found]


def table_answers(rows, prefix="geo"):
    return answers(
        {
            "location": (row[f"{prefix}_id"] and {name.removeprefix(f"{prefix}_"): row[name] for name in row})
            or None
        }
        for row in rows
    )


@pytest.mark.parametrize("name", ["v1.jsonl", "v2_stream.jsonl", "twarc_flat.jsonl"])
def test_json_lines_keep_their_bytes(name, command, fixtures):
    status, out, err = command("resolve", fixtures / name)
    assert (status, answers(lines(out))) == (0, EXPECTED)
    for before, after in zip((fixtures / name).read_bytes().splitlines(), out.splitlines(), strict=True):
        assert after == before or after.startswith(before[:-1] + b',"location":')
    assert "located 3 of 4 records (75.0%: 1 by GPS, 1 by Place, 1 by profile)" in err


def test_the_fields_of_a_location(command, fixtures):
    assert lines(command("resolve", fixtures / "v1.jsonl").out)[0]["location"] == {
        "id": 4887398,
        "city": "Chicago",
        "county": "Cook County",
        "state": "Illinois",
        "country": "United States",
        "country_code": "US",
        "latitude": pytest.approx(41.85, abs=0.01),
        "longitude": pytest.approx(-87.65, abs=0.01),
        "resolution_method": "geocode",
        "level": "city",
        "confidence": 1.0,
        "country_confidence": 1.0,
        "admin_confidence": 1.0,
        "country_iso3": "USA",
        "state_iso": "US-IL",
        "state_id": 4896861,
        "county_id": 4888671,
        "county_fips": "17031",
        "timezone": "America/Chicago",
        "continent": "North America",
        "county_code": None,
        "metro": "Chicago-Naperville-Elgin, IL-IN",
        "metro_code": "16980",
        "population": pytest.approx(2_700_000, rel=0.05),
    }


def test_a_table_with_the_eleven_columns_of_0_1_0_is_ours_and_keeps_its_answer(command, tmp_path):
    names = "id city county state country country_code latitude longitude resolution_method level confidence"
    header = ",".join(["location", *(f"geo_{name}" for name in names.split())])
    (tmp_path / "a.csv").write_text(f'{header}\n"Birmingham, AL",1,Old,,,Nowhere,XX,0,0,profile,city,0.9\n')
    assert earlier("located", force=False)(tmp_path / "a.csv")
    [row] = table(command("resolve", tmp_path / "a.csv").out)
    assert (row["geo_city"], row["geo2_city"], row["geo2_county_fips"]) == ("Old", "Birmingham", "01073")


def test_use_profile_ignores_geotags(command, fixtures):
    found = answers(lines(command("resolve", fixtures / "v1.jsonl", "--use", "profile").out))
    assert found == [("Berlin", "profile"), ("Madrid", "profile"), ("Tokyo", "profile"), None]


def test_a_page_becomes_one_line_for_each_tweet_and_loses_nothing(command, fixtures):
    *tweets, empty_page = lines(command("resolve", fixtures / "v2_pages.jsonl").out)
    assert answers(tweets) == EXPECTED
    assert [tweet["author"]["id"] for tweet in tweets] == [tweet["author_id"] for tweet in tweets]
    assert tweets[1]["geo"]["full_name"] == "Paris, France"
    assert tweets[3]["referenced_tweets"][0]["author"]["location"] == "Rome, Italy"
    assert tweets[0]["__page"] == {"meta": {"result_count": 4, "next_token": "abc"}}
    assert all(tweet["__twarc"] == {"version": "2.14.0"} for tweet in tweets)
    assert empty_page == {"meta": {"result_count": 0}}


def test_values_that_a_parser_would_change(command, tmp_path):
    odd = b'{"id":123456789012345678901234567890,"x":NaN,"text":"\\ud83d","user":{"location":"Tokyo, Japan"}}'
    (tmp_path / "a.jsonl").write_bytes(odd + b'\n{"statuses":[' + odd + b"]}")
    status, out, _ = command("resolve", tmp_path / "a.jsonl")
    assert (status, answers(lines(out))) == (0, [("Tokyo", "profile")] * 2)
    assert all(line.startswith(odd[:-1]) for line in out.splitlines())


def test_an_array_stays_an_array_unless_the_output_is_lines(command, fixtures, tmp_path):
    before = json.loads((fixtures / "v1_array.json").read_bytes())
    after = json.loads(command("resolve", fixtures / "v1_array.json").out)
    assert answers(after) == EXPECTED
    assert [{key: tweet[key] for key in tweet if key != "location"} for tweet in after] == before
    command("resolve", fixtures / "v1_array.json", "-o", tmp_path / "a.jsonl")
    assert lines((tmp_path / "a.jsonl").read_bytes()) == after


def test_pages_in_an_array_or_indented(command, fixtures, tmp_path):
    page = lines((fixtures / "v2_pages.jsonl").read_bytes())[0]
    (tmp_path / "a.json").write_text(json.dumps([page, page]))
    assert answers(json.loads(command("resolve", tmp_path / "a.json").out)) == EXPECTED * 2
    for indent in (2, None):
        (tmp_path / "a.json").write_text(json.dumps(page, indent=indent) * 2)
        command("resolve", tmp_path / "a.json", "-o", tmp_path / "b.jsonl")
        assert answers(lines((tmp_path / "b.jsonl").read_bytes())) == EXPECTED * 2


def test_a_user_keeps_its_own_location(command, fixtures):
    users = lines(command("resolve", fixtures / "users.jsonl").out)
    assert [user.get("location") for user in users] == ["Berlin, Germany", "Tokyo, Japan", None]
    assert answers(users, "geo_location") == [("Berlin", "profile"), ("Tokyo", "profile"), None]


@pytest.mark.parametrize("name", ["twarc.csv", "hydrator.csv", "rtweet.csv"])
def test_tables_of_tweets(name, command, fixtures):
    status, out, _ = command("resolve", fixtures / name)
    before, after = table((fixtures / name).read_bytes()), table(out)
    assert (status, table_answers(after)) == (0, EXPECTED)
    assert [{name: row[name] for name in before[0]} for row in after] == before


def test_an_unquoted_tsv_keeps_its_cells(command, fixtures):
    rows = table(command("resolve", fixtures / "survey.tsv").out, delimiter="\t", quoting=csv.QUOTE_NONE)
    assert [(row["id"], row["note"], row["geo_country_code"]) for row in rows] == [
        ("007", '"an open quote', "DE"),
        ("008", 'and a closing one"', "JP"),
        ("009", "=1+1", ""),
    ]


def test_a_table_keeps_its_title_bom_and_line_ends(command, tmp_path):
    top = "\ufeffSurvey\r\n\r\nid;location;age".encode()
    (tmp_path / "a.csv").write_bytes(top + b"\r\n01;Tokyo, Japan\r\n02;Berlin, Germany;5;;")
    out = command("resolve", tmp_path / "a.csv").out
    assert out.startswith(top + b";geo_id;") and out.count(b"\n") == out.count(b"\r\n") == 5
    rows = table(out.split(b"\r\n", 2)[2], delimiter=";")
    assert [(row["id"], row["age"], row["geo_country_code"]) for row in rows] == [
        ("01", "", "JP"),
        ("02", "5", "DE"),
    ]


def test_our_own_output_gains_new_names(command, fixtures, tmp_path):
    for name in ("v1.jsonl", "twarc.csv"):
        command("resolve", fixtures / name, "-o", tmp_path / name)
    again = lines(command("resolve", tmp_path / "v1.jsonl", "--use", "profile").out)
    assert answers(again) == EXPECTED and answers(again, "geo_location")[0] == ("Berlin", "profile")
    rows = table(command("resolve", tmp_path / "twarc.csv").out)
    assert table_answers(rows) == table_answers(rows, "geo2") == EXPECTED


def test_plain_text(command, fixtures):
    found = lines(command("resolve", fixtures / "strings.txt").out)
    assert [line["location"] for line in found] == ["Berlin, Germany", "Tokyo, Japan", ""]
    assert answers(found, "geo_location") == [("Berlin", "profile"), ("Tokyo", "profile"), None]


def test_cells_that_we_write_are_never_formulas(command, tmp_path):
    (tmp_path / "a.txt").write_text('=1+1\n @home\nx;=2\n"Tokyo, Japan"\n')
    command("resolve", tmp_path / "a.txt", "-o", tmp_path / "a.csv")
    data = (tmp_path / "a.csv").read_bytes()
    assert [row["location"] for row in table(data)] == ["'=1+1", "' @home", "x;=2", '"Tokyo, Japan"']
    assert b'"x;=2"' in data
    assert write_cells([-87.6, "-x", None], ",") == ",-87.6,'-x,"


def test_parquet_keeps_its_types_and_reads_structs(command, fixtures, tmp_path):
    before = pa.Table.from_pylist(json.loads((fixtures / "v1_array.json").read_bytes()))
    before = before.append_column("date", pa.array([1] * 4, pa.timestamp("ns", "UTC")))
    pq.write_table(before, tmp_path / "a.parquet", row_group_size=3)
    assert command("resolve", tmp_path / "a.parquet", "-o", tmp_path / "b.parquet").status == 0
    after = pq.read_table(tmp_path / "b.parquet")
    assert after.select(before.column_names).equals(pq.read_table(tmp_path / "a.parquet"))
    assert table_answers(after.drop_columns("date").to_pylist()) == EXPECTED
    assert (after["geo_id"].type, after["geo_confidence"].type) == (pa.int64(), pa.float64())


def test_parquet_without_rows_or_without_the_column(command, tmp_path):
    pq.write_table(pa.table({"town": pa.array([], pa.string())}), tmp_path / "a.parquet")
    status, _, err = command("resolve", tmp_path / "a.parquet")
    assert status == 1 and "Its columns are: 'town'" in err
    out = command("resolve", tmp_path / "a.parquet", "--column", "town").out
    assert pq.read_table(pa.BufferReader(out)).column_names[:2] == ["town", "geo_id"]


@pytest.mark.parametrize(
    ("suffix", "magic"), [("gz", b"\x1f\x8b"), ("bz2", b"BZh"), ("xz", b"\xfd7z"), ("zst", b"(\xb5")]
)
def test_compression_in_and_out(suffix, magic, command, fixtures, tmp_path):
    source, output = tmp_path / f"a.jsonl.{suffix}", tmp_path / f"b.jsonl.{suffix}"
    for half in ("wb", "ab"):  # two streams in one file, as `cat` makes
        with xopen(source, half, threads=0) as file:
            file.write((fixtures / "v1.jsonl").read_bytes())
    assert command("resolve", source, "-o", output).status == 0
    assert output.read_bytes().startswith(magic)
    with xopen(output, "rb", threads=0) as file:
        assert answers(lines(file.read())) == EXPECTED * 2


def test_several_inputs_share_an_output_only_if_they_fit(command, fixtures, tmp_path):
    names = ("v1.jsonl", "v1_array.json", "v2_pages.jsonl")
    assert answers(lines(command("resolve", *(fixtures / name for name in names)).out)) == EXPECTED * 3
    (tmp_path / "copy.csv").write_bytes((fixtures / "twarc.csv").read_bytes())
    assert (
        table_answers(table(command("resolve", fixtures / "twarc.csv", tmp_path / "copy.csv").out))
        == EXPECTED * 2
    )
    for other, output, message in [
        ("rtweet.csv", "a.csv", "name a folder"),
        ("v1.jsonl", "a.csv", "name a folder"),
        ("twarc.csv", "a.parquet", "written as .csv, not .parquet"),
    ]:
        status, _, err = command("resolve", fixtures / "twarc.csv", fixtures / other, "-o", tmp_path / output)
        assert status == 1 and message in err and not (tmp_path / output).exists()
