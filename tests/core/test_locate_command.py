import json
import subprocess
import sys

import pytest

from carmen_seq2seq.cli import COMMANDS, main


def locate(*args, stdin=b""):
    return subprocess.run(
        [sys.executable, "-m", "carmen_seq2seq", "locate", *args], input=stdin, capture_output=True
    )


def test_arguments_give_a_line_each():
    done = locate("Windy City", "she/her")
    lines = [line.split("\t")[:2] for line in done.stdout.decode().splitlines()]
    assert lines == [["Chicago, Illinois, United States", "city"], ["-"]]
    assert (done.returncode, done.stderr) == (0, b"")


def test_top_gives_the_alternatives_and_prefer_orders_them(capfd):
    assert main(["locate", "--top", "2", "--prefer", "IE", "--prefer", "GB", "Newport", " "]) == 0
    first, second = (line.split("\t") for line in capfd.readouterr().out.splitlines())
    assert (first[:2], len(first), second) == (["Newport, Wales, United Kingdom", "city"], 6, ["-"])
    assert main(["locate", "--top", "3", "--json", "--min-population", "1000000", "Springfield"]) == 0
    row = json.loads(capfd.readouterr().out)
    assert [candidate["level"] for candidate in row["candidates"]] == [
        "admin"
    ] * 3  # Their counties are too small.


def test_lines_as_windows_saves_them_keep_their_order():
    done = locate("--json", stdin="\ufeffsampa\r\n\r\nZhongguo".encode())
    rows = [json.loads(line) for line in done.stdout.splitlines()]
    found = [(row["text"], row["match"] and row["match"]["country_code"]) for row in rows]
    assert found == [("sampa", "BR"), ("", None), ("Zhongguo", "CN")]


def test_a_line_in_another_encoding_is_an_error_that_names_the_line():
    done = locate(stdin="São Paulo\n".encode() + "Málaga\n".encode("latin-1"))
    assert (done.returncode, done.stdout.count(b"\n")) == (3, 1)
    assert b"<stdin>:2: not UTF-8" in done.stderr


def test_bad_options_are_errors_without_a_traceback():
    for args in (["--model", "nowhere"], ["--min-confidence", "50"]):
        done = locate(*args, "Oslo")
        assert done.returncode == 1
        assert done.stderr.startswith(b"carmen-seq2seq: error:")


@pytest.mark.slow
def test_no_help_imports_torch():
    for command in ([], *([name] for name in COMMANDS)):
        arguments = [sys.executable, "-X", "importtime", "-m", "carmen_seq2seq", *command, "--help"]
        done = subprocess.run(arguments, capture_output=True, text=True, check=True)
        assert "usage:" in done.stdout
        assert " torch\n" not in done.stderr
