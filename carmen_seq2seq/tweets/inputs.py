"""From the files and folders that a user names to the files to read."""

import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.formats import named_format
from carmen_seq2seq.files.source import STDIN, Source
from carmen_seq2seq.tweets.batches.batch import Reading
from carmen_seq2seq.tweets.detect import input_format


class Input(NamedTuple):
    """A file, or ``-``. `folder` is the named folder that it was found in."""

    path: Path
    folder: Path | None = None

    @property
    def size(self) -> int:
        return self.path.stat().st_size if str(self.path) != STDIN and self.path.is_file() else 0


def find_inputs(
    paths: Iterable[str | Path],
    reading: Reading,
    *,
    on_left_out: Callable[[Path], None] = lambda path: None,
    avoid: Path | None = None,
) -> list[Input]:
    """The named files, and the data files under the named folders in order of name, outside `avoid`."""
    found: dict[Path, Input] = {}
    for path in map(Path, paths):
        if str(path) != STDIN and path.is_dir():
            inputs = [Input(file, path) for file in _data_files(path, reading, on_left_out, avoid)]
        elif str(path) == STDIN or path.exists():
            inputs = [Input(path)]
        else:
            raise InputError(f"{path}: no such file or folder")
        for one in inputs:  # a file named twice would be counted twice
            found.setdefault(one.path.absolute(), one)
    return list(found.values())


def _data_files(
    folder: Path, reading: Reading, on_left_out: Callable[[Path], None], avoid: Path | None
) -> list[Path]:
    kinds = {path: _kind(path, reading) for path in _walk(folder, avoid and avoid.resolve(), set())}
    # Beside real records, plain text is a README or a list of ids.
    wanted = "data" if "data" in kinds.values() else "text"
    files = [path for path, kind in kinds.items() if kind == wanted]
    if not files:
        raise InputError(f"{folder}: no JSON, CSV, TSV, Parquet or text files in this folder")
    for path, kind in kinds.items():
        if kind != wanted:
            on_left_out(path)
    return files


def _walk(folder: Path, avoid: Path | None, seen: set[Path]) -> Iterator[Path]:
    seen.add(folder.resolve())  # links to folders are followed, once
    for name in sorted(os.listdir(folder)):  # noqa: PTH208
        path = folder / name
        if name.startswith(".") or name in ("_SUCCESS", "_metadata", "_common_metadata", "__MACOSX"):
            continue
        if not path.is_dir():
            yield path
        elif path.resolve() != avoid and path.resolve() not in seen:
            yield from _walk(path, avoid, seen)


def _kind(path: Path, reading: Reading) -> str | None:
    named = named_format(path)
    if not path.is_file():
        return None
    if reading.format or named not in (None, "text"):
        return "data"
    try:
        with Source(path) as source:
            # Damage may hide what an archive holds, and must be reported when it is read.
            if input_format(source, Reading()) != "text" or source.damage:
                return "data"
    except InputError:
        return None
    return named
