"""From the files and folders that a user names to the files to read."""

import os
import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.folders import Partition, partitions, walk
from carmen_seq2seq.files.source import STDIN, Source
from carmen_seq2seq.tweets.detect import Content, content_by_name, content_of
from carmen_seq2seq.tweets.folder_copies import outputs_among
from carmen_seq2seq.tweets.options import Reading

NAMED_FILES = 5
ACADEMICTWITTER_DATA = re.compile(r"data_(\d+\.json(\.\w+)?)")
"""academictwitteR saves a page's tweets under this name, and their authors and Places in ``users_*.json``."""


class Input(NamedTuple):
    """A file, or ``-``. `folder` is the named folder that it was found in."""

    path: Path
    folder: Path | None = None
    partition: Partition | None = None
    beside_records: bool = False
    """Whether its folder has tweets or tables, beside which plain text is a README or a list of ids."""

    @property
    def size(self) -> int:
        return self.path.stat().st_size if self.is_file else 0

    @property
    def is_file(self) -> bool:
        return str(self.path) != STDIN and os.path.isfile(self.path)  # noqa: PTH113

    @property
    def users_file(self) -> Path | None:
        """The file in which academictwitteR saved the authors of this file's tweets."""
        match = ACADEMICTWITTER_DATA.fullmatch(self.path.name)
        path = match and self.path.with_name(f"users_{match[1]}")
        return path if path and os.path.lexists(path) else None


def left_out_note(names: Sequence[object], reason: str = "with no tweets or table") -> str:
    listed = ", ".join(map(str, names[:NAMED_FILES])) + (", ..." if names[NAMED_FILES:] else "")
    return f"left out {len(names):,} file{'' if len(names) == 1 else 's'} {reason}: {listed}"


def find_inputs(
    paths: Iterable[str | Path],
    reading: Reading,
    *,
    on_note: Callable[[str], object] = lambda note: None,
    avoid: Path | None = None,
) -> list[Input]:
    """The named files, and the data files under the named folders in order of name, outside `avoid`.

    A file or subfolder that cannot be opened is among them, so that it is reported when it is read.
    """
    found: dict[object, Input] = {}
    repeated = []
    for path in map(Path, paths):
        if str(path) != STDIN and path.is_dir():
            inputs = _folder_inputs(path, reading, on_note, avoid)
        elif str(path) == STDIN or path.exists():
            inputs = [Input(path)]
        else:
            raise InputError(f"{path}: no such file or folder")
        for one in inputs:
            if found.setdefault(_identity(one), one).path != one.path:
                repeated.append(one.path)
    if repeated:
        on_note(left_out_note(repeated, "already read under another name"))
    read_with_others = {_identity(Input(users)) for one in found.values() if (users := one.users_file)}
    return [one for identity, one in found.items() if identity not in read_with_others]


def _identity(one: Input) -> object:
    """What all links to one file share."""
    if one.is_file and (status := one.path.stat()).st_ino:
        return status.st_dev, status.st_ino
    return one.path.absolute()


def _folder_inputs(
    folder: Path, reading: Reading, on_note: Callable[[str], object], avoid: Path | None
) -> list[Input]:
    unlisted: list[Path] = []
    paths = list(walk(folder, avoid, lambda path, error: unlisted.append(path)))
    outputs = outputs_among(folder, paths, reading)
    contents = {path: _content(path, reading) for path in paths if path not in outputs}
    if outputs:
        on_note(left_out_note(sorted(outputs), "that carmen-seq2seq wrote"))
    kinds = set(contents.values())
    unwanted = ("other", "text") if kinds & {"records", "container"} else ("other",)
    files = [path for path, content in contents.items() if content not in unwanted]
    if not files and not unlisted:
        raise InputError(f"{folder}: no tweets, tables, archives or text files in this folder")
    if left_out := [path for path, content in contents.items() if content in unwanted]:
        on_note(left_out_note(left_out))
    values = partitions([path.relative_to(folder) for path in files])
    inputs = [Input(path, folder, one, "records" in kinds) for path, one in zip(files, values, strict=True)]
    return inputs + [Input(path, folder) for path in unlisted]


def _content(path: Path, reading: Reading) -> Content | None:
    """None for a file that cannot be opened."""
    try:
        if path.exists() and not path.is_file():
            return "other"
        if content := content_by_name(path, reading):
            return content
        with Source(path, reading.encoding) as source:
            return content_of(source, reading)
    except OSError:
        return None
