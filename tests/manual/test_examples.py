"""Every example of the manual does what its page says."""

import os
import shutil

import pytest
from manual.examples import PAGES, Block, Reader, blocks, example_rows, name_of
from manual.made_up_files import edit_files, write_files

from carmen_seq2seq import Geolocator
from carmen_seq2seq.lookup.lookup import Lookup
from carmen_seq2seq.text import normalise

STARTS_SPARK = [
    pytest.mark.slow,
    pytest.mark.skipif(not (shutil.which("java") or os.getenv("JAVA_HOME")), reason="needs Java"),
]


def pages():
    for page in filter(blocks, PAGES):
        has_spark = any("SparkSession" in block.text for block in blocks(page))
        yield pytest.param(page, id=name_of(page), marks=STARTS_SPARK if has_spark else [])


def rows(last_column):
    found = [row for page in PAGES for row in example_rows(page, last_column)]
    assert found
    return pytest.mark.parametrize("row", found, ids=lambda row: row["Text"])


@pytest.fixture
def reader(tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    write_files()
    return Reader(capfd)


@pytest.mark.parametrize("page", list(pages()))
def test_a_page_can_be_followed(reader, page):
    for block in blocks(page):
        reader.follow(block)
        edit_files()


@rows("Answer")
def test_a_text_gets_the_stated_answer(row):
    match = Geolocator(**eval(f"dict({row.get('Option', '')})")).locate(row["Text"])
    assert (match.full_name if match else "No place") == row["Answer"]


@rows("The model reads")
def test_a_text_gets_the_stated_hints(row):
    assert Lookup().annotate(normalise(row["Text"])).text == row["The model reads"]


@pytest.mark.parametrize(
    "block",
    [
        ("sh", "", "carmen-seq2seq resolve absent.jsonl\n"),
        ("console", "", "$ echo Paris\nLondon\n"),
        ("python", "", "print('Paris')  # London\n"),
        ("python", "", "print('Paris')\n"),
        ("rows", "authors.csv", "author_id,journal\nA2,Optics\n"),
        ("toml", "pyproject.toml", "no such line\n"),
        ("text", "", "unchecked\n"),
        ("sh", "not-run", "true && .venv/bin/carmen-seq2seq train corpus -o model --no-such-option\n"),
        ("sh", "not-run", "python -m carmen_seq2seq.build --no-such-option\n"),
        ("sh", "not-run", 'pip install ".[no-such-extra]"\n'),
        ("python", "not-run", "from carmen_seq2seq import NoSuchName\n"),
    ],
)
def test_a_false_example_fails(reader, block):
    with pytest.raises((AssertionError, ImportError, SystemExit, pytest.fail.Exception)):
        reader.follow(Block(*block))
