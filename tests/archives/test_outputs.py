"""Which files are replaced, what an output holds, and how a run ends."""

import codecs
import csv
import gzip
import io
import json
import sys

import pandas as pd
import pytest
from fixtures.saving import save_frame, saved

from carmen_seq2seq.cli import main

CARMEN_LOCATION = {"id": 1, "city": "Oslo", "resolution_method": "profile"}
OLD_LOCATION = (
    '{"id":1850147,"city":"Tokyo","county":null,"state":"Tokyo","country":"Japan","country_code":"JP",'
    '"latitude":35.6895,"longitude":139.69171,"resolution_method":"profile","level":"city","confidence":0.9}'
)
OLD_COLUMNS = ",".join(f"geo_{field}" for field in json.loads(OLD_LOCATION))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.jsonl.gz", gzip.compress(b'{"id":1,"user":{"location":null}}\n')),
        ("a.jsonl", '{"id":1,"screen_name":"a","location":null}\n'),
        ("a.jsonl", '{"id":1,"location":null}\n'),
        ("a.jsonl", json.dumps({"user": {}, "location": CARMEN_LOCATION}, separators=(",", ":"))),
        ("a.jsonl", f'{{"user":{{}},"location":{OLD_LOCATION}}}\n{{"user":{{}}}}\n'),
        ("a.jsonl.gz", gzip.compress(b"{}")[:12]),
        ("a.txt", f"location,{OLD_COLUMNS},my notes\n"),
        ("a.txt", "My notes\n"),
    ],
)
def test_a_file_that_is_not_ours_is_replaced_only_by_force(name, content, command, fixtures, tmp_path):
    output = saved(tmp_path, name, content)
    before = output.read_bytes()
    status, _, err = command("resolve", "-o", output, fixtures / "v1.jsonl")
    assert status == 1 and "--force" in err and output.read_bytes() == before
    assert command("resolve", "-o", output, fixtures / "v1.jsonl", "--force").status == 0
    assert "located 3 of 4" in command("stats", output).err


@pytest.mark.parametrize(
    "name", ["v1.jsonl", "v1_array.json", "v2_pages.jsonl", "users.jsonl", "survey.tsv", "strings.txt"]
)
def test_our_own_output_is_replaced_unless_it_is_read_only(name, command, fixtures, tmp_path):
    arguments = ("resolve", fixtures / name, "-o", saved(tmp_path, f"{name}.gz", ""))
    assert [command(*arguments, "--use", "profile", "--min-confidence", "1").status for _ in "12"] == [0, 0]
    assert [command(*arguments).status for _ in "12"] == [0, 0]
    arguments[-1].chmod(0o444)
    status, _, err = command(*arguments)
    assert status == 1 and "is read-only" in err


def test_parquet_and_outputs_of_the_first_release(command, fixtures, tmp_path):
    raw, other = (save_frame(pd.DataFrame({"location": ["Oslo"]}), tmp_path / f"{n}.parquet") for n in "ab")
    assert command("resolve", raw, "-o", other).status == 1
    assert [command("resolve", raw, "-o", tmp_path / "c.parquet").status for _ in "12"] == [0, 0]
    for name, content in [
        ("v1.jsonl", f'{{"user":{{}},"location":null}}\n{{"user":{{}},"location":{OLD_LOCATION}}}\n'),
        ("twarc.csv", f"Title\nauthor.location,{OLD_COLUMNS}\n"),
    ]:
        assert command("resolve", fixtures / name, "-o", saved(tmp_path, name, content)).status == 0
    output = saved(tmp_path, "out/v1.jsonl", '{"limit":{}}\n')
    receipt = {"format_version": 1, "output": "v1.jsonl", "made_from": "0" * 32, "faults": 0}
    written = [output.stat().st_size, output.stat().st_mtime_ns]
    saved(output.parent, ".carmen-seq2seq-resolve.jsonl", json.dumps(receipt | {"written": written}))
    assert command("resolve", fixtures / "v1.jsonl", "-o", output.parent).status == 0
    assert b'"JP"' in output.read_bytes()


def test_a_header_with_a_line_break_gains_our_names_at_its_end(command, tmp_path):
    path = saved(tmp_path, "a.csv", 'location,"Any comments?\n(optional)"\n"Tokyo, Japan",none\n')
    status, out, _ = command("resolve", path)
    (row,) = csv.DictReader(io.StringIO(out.decode()))
    assert (status, row["Any comments?\n(optional)"], row["geo_country_code"]) == (0, "none", "JP")


@pytest.mark.parametrize(
    ("name", "encoding", "options"),
    [
        ("a.csv", "cp1252", []),
        ("a.txt", "utf-16", []),
        ("a.csv", "mac-roman", ["--encoding", "mac-roman"]),
        ("a.jsonl", "utf-16", []),
        ("a.jsonl", "cp1252", ["--encoding", "cp1252"]),
    ],
)
def test_an_output_is_utf8_whatever_the_input_was(name, encoding, options, command, tmp_path):
    is_json = name == "a.jsonl"
    text = (
        '{"user":{"location":"São Paulo, Brasil"}}\r\n'
        if is_json
        else "né\tlocation\r\n1\tSão Paulo, Brasil\r\n"
    )
    expected = command("resolve", saved(tmp_path, name, text)).out
    status, out, _ = command("resolve", saved(tmp_path, name, text.encode(encoding)), *options)
    assert (status, out) == (0, (b"" if is_json else codecs.BOM_UTF8) + expected) and b"BR" in out


def test_carmens_lines_become_plain_json_with_one_new_key(command, tmp_path):
    tweets = [{"user": {"location": "Tokyo, Japan"}, **more} for more in ({"location": CARMEN_LOCATION}, {})]
    path = saved(tmp_path, "a.json", "\n".join(json.dumps(json.dumps(tweet)) for tweet in tweets))
    after = [json.loads(line) for line in command("resolve", path).out.splitlines()]
    assert [tweet.pop("geo_location")["country_code"] for tweet in after] == ["JP", "JP"] and after == tweets


def test_when_nothing_is_located_the_message_says_what_was_looked_for(command, tmp_path):
    status, _, err = command("resolve", saved(tmp_path, "a.jsonl", '{"text":"Hello","home":"Oslo"}'))
    assert status == 0 and "located 0 of 1" in err and "looked for GPS points, Places and profile text" in err
    path = saved(tmp_path, "a.jsonl", '{"home":"Oslo","meta":1}\n{"delete":{}}')
    for options, message in [
        ([], "no record has a known layout; looked for"),
        (["--column", "town"], "'town'"),
    ]:
        for output in (tmp_path / "b.jsonl", f"{tmp_path}/out/"):
            status, _, err = command("resolve", path, "-o", output, *options)
            assert status == 1 and message in err and not (tmp_path / "b.jsonl").exists()


@pytest.mark.parametrize("name", ["a.csv", "a.parquet"])
def test_swapped_coordinates_are_a_fault_unless_geotags_are_ignored(name, command, tmp_path):
    path = save_frame(
        pd.DataFrame({"location": ["Tokyo, Japan"], "lat": 139.7, "lon": 35.7}), tmp_path / name
    )
    status, _, err = command("resolve", path)
    assert status == 3 and "not a latitude and a longitude" in err and "1 by profile" in err
    assert command("resolve", path, "--use", "profile").status == 0


def test_a_file_of_an_unknown_layout_among_others_is_a_fault(command, fixtures, tmp_path):
    saved(tmp_path, "in/notices.jsonl", '{"delete":{}}\n{"data":[],"meta":{}}\n')
    arguments = ("resolve", fixtures / "v1.jsonl", tmp_path / "in")
    assert command(*arguments).status == 0
    saved(tmp_path, "in/people.jsonl", '{"home":"Oslo"}')
    for options in ([], ["-o", tmp_path / "out"], ["-o", tmp_path / "out"]):
        status, _, err = command(*arguments, *options)
        assert status == 3 and "people.jsonl: " in err


def test_closed_streams(fixtures, tmp_path, monkeypatch, capsys):
    path = str(fixtures / "v1.jsonl")
    for closed, arguments, status, message in [
        ("stdout", ["resolve", path], 1, "error: standard output is closed"),
        ("stdout", ["stats", path], 1, "error: standard output is closed"),
        ("stdout", ["resolve", path, "-o", str(tmp_path / "a.jsonl")], 0, "located 3 of 4"),
        ("stdin", ["resolve"], 1, "error: "),
        ("stderr", ["resolve", path, "-o", str(tmp_path / "a.jsonl")], 0, ""),
    ]:
        with monkeypatch.context() as patch:
            patch.setattr(sys, closed, None)
            assert main(arguments) == status
            getattr(sys, closed).close()
        assert message in capsys.readouterr().err
