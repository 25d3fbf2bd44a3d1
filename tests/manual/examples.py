"""The manual's pages, and how their examples run.

A page's blocks run in order, in one new folder that holds the files of `made_up_files.py`. A block's first
line says what is done with it:

``sh``
    Each line runs, and must exit with 0.
``console``
    The same for each line after ``$``, which must print the lines below it.
``python``
    It runs, and each ``print`` must print its comment. A page's blocks share their variables.
``rows NAME``
    The CSV file NAME must have these rows in this order, in these columns.
``LANGUAGE NAME``
    If the repository has a file NAME, the block must be a part of it. Otherwise it is saved as NAME.
``sh not-run``, ``python not-run``
    For what installs, trains or needs a cluster. Command lines must parse, and imports must work.

A table is checked too if its first column is ``Text`` and its last ``Answer`` or ``The model reads``.
"""

import argparse
import ast
import os
import re
import runpy
import shlex
import subprocess
import sys
from importlib.metadata import metadata
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import pytest
from made_up_tweets import table_rows

from carmen_seq2seq.cli import main

ROOT = Path(__file__).parents[2]
GUIDE = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
PAGES = [*GUIDE, *sorted(ROOT.glob("docs/*/**/*.md"))]
_BLOCK = re.compile(r"^ *```(\w*) ?(.*)\n((?s:.*?))^ *```$", re.MULTILINE)


class Block(NamedTuple):
    language: str
    mark: str
    text: str


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def blocks(page):
    return [Block(*found) for found in _BLOCK.findall(page.read_text("utf-8"))]


def prose(page):
    return _BLOCK.sub("", page.read_text("utf-8"))


def example_rows(page, last_column):
    """The rows, by heading, of the page's tables from ``Text`` to `last_column`."""
    for table in re.findall(rf"^\| Text \|.* {last_column} \|\n(?:\|.*\n)+", prose(page), re.MULTILINE):
        header, _, *rows = (
            [cell.strip(" `") for cell in line.split("|")[1:-1]] for line in table.splitlines()
        )
        yield from (dict(zip(header, row, strict=True)) for row in rows)


class Reader:
    """Follows a page in the current folder. `capture` is pytest's `capfd`."""

    def __init__(self, capture):
        self._capture, self._variables = capture, {}

    def follow(self, block):
        match block:
            case ("sh", "", text):
                for line in _commands(text):
                    self._shell(line)
            case ("console", "", text):
                for line, _, stated in (part.partition("\n") for part in re.split(r"(?m)^\$ ", text)[1:]):
                    _check(self._shell(line), stated)
            case ("python", "", text):
                self._capture.readouterr()
                exec(text, self._variables)
                stated = re.findall(r"(?m)^ *print\(.*\)  # (.*)", text)
                _check(self._capture.readouterr().out.splitlines(), stated)
            case ("sh", "not-run", text):
                subprocess.run(["bash", "-n", "-c", text], check=True)
                for line in _commands(text):
                    for command in line.split("&&"):
                        _parse(shlex.split(command, comments=True))
            case ("python", "not-run", text):
                imports = [
                    one for one in ast.parse(text).body if isinstance(one, ast.Import | ast.ImportFrom)
                ]
                exec("\n".join(map(ast.unparse, imports)), {})
            case ("rows", name, text):
                stated, rows = table_rows(text.encode()), table_rows(Path(name).read_bytes())
                shown = [{column: row[column] for column in stated[0]} for row in rows]
                assert [row for row in shown if row in stated] == stated, f"{name} has {shown}"
            case (_, "", _):
                pytest.fail(f"this block is not checked: {block}")
            case (_, name, text) if (ROOT / name).is_file():
                assert text in (ROOT / name).read_text("utf-8"), f"{name} lacks {text}"
            case (_, name, text):
                Path(name).write_text(text, "utf-8")

    def _shell(self, line):
        """What a line prints. Our own command runs in this process, where the model is already loaded."""
        self._capture.readouterr()
        program, *arguments = shlex.split(line, comments=True)
        if program == "carmen-seq2seq" and not re.search(r"[|<>&;*$]", line):
            status = main(arguments)
        else:
            path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
            environment = os.environ | {"PATH": path, "SPARK_LOCAL_IP": "127.0.0.1"}
            status = subprocess.run(["bash", "-o", "pipefail", "-c", line], env=environment).returncode
        out, err = self._capture.readouterr()
        assert status == 0, f"{line}\n{err}"
        return out


def _check(printed, stated):
    assert printed == stated, f"the page says {stated!r}, but it prints {printed!r}"


def _commands(text):
    return [line for line in text.replace("\\\n", "").splitlines() if line.strip() and line[0] != "#"]


class _Parsed(Exception):
    pass


def _parse(words):
    """Stop one of this project's programs once it has read its arguments. Check what is installed."""
    program = Path(words[0]).name
    if program == "pip":
        extras = ",".join(re.findall(r"\.\[(.*?)]", " ".join(words))).split(",")
        assert set(filter(None, extras)) <= set(metadata("carmen-seq2seq").get_all("Provides-Extra"))
    elif program == "python" and words[1].startswith("benchmarks/"):
        assert (ROOT / words[1]).is_file()
    elif ours := [at for at, word in enumerate(words) if re.match(r"carmen[-_]seq2seq", Path(word).name)]:
        module, *arguments = words[ours[0] :]
        parse_args = argparse.ArgumentParser.parse_args

        def parse_and_stop(*given):
            raise _Parsed(parse_args(*given))

        with (
            patch.object(argparse.ArgumentParser, "parse_args", parse_and_stop),
            patch.object(sys, "argv", [module, *arguments]),
            pytest.raises(_Parsed),
        ):
            runpy.run_module(Path(module).name.replace("-", "_"), run_name="__main__")
