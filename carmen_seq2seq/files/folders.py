"""The files under a folder, and the partition columns that their paths give."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
from urllib.parse import unquote


class PartitionValue(NamedTuple):
    """`is_integer` holds for the whole column, so that it has one type even where `value` is null."""

    value: str | int | None
    is_integer: bool


Partition = dict[str, PartitionValue]
"""Columns that Spark and Hive keep in folder names, as in ``year=2020/``, with one file's values."""

_BOOKKEEPING = re.compile(
    r"\.(?!\.?$).*|~\$.*|__MACOSX|_(SUCCESS|temporary|(common_|spark_)?metadata|(started|committed)_\d+)"
)
_PARTITION = re.compile(r"([^=]+)=(.+)")
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}")
_NULL = "__HIVE_DEFAULT_PARTITION__"


def is_hidden(name: str) -> bool:
    """Whether a file or folder is hidden, or is the bookkeeping of Spark, Excel or macOS."""
    return _BOOKKEEPING.fullmatch(name) is not None


def walk(folder: Path, avoid: Path | None, on_error: Callable[[Path, OSError], object]) -> Iterator[Path]:
    """The files under `folder` in order of name, outside `avoid`. Links to folders are followed once."""
    seen = {folder.resolve(), avoid and avoid.resolve()}

    def files_in(parent: Path) -> Iterator[Path]:
        try:
            names = sorted(os.listdir(parent))  # noqa: PTH208
        except OSError as error:
            on_error(parent, error)
            return
        for path in (parent / name for name in names if not is_hidden(name)):
            # Path.is_dir raises where there is no permission; here that shows when the file is opened.
            if not os.path.isdir(path):  # noqa: PTH112
                yield path
            elif path.resolve() not in seen:
                seen.add(path.resolve())
                yield from files_in(path)

    return files_in(folder)


def partitions(paths: Sequence[Path]) -> list[Partition]:
    """The partition of each relative path. All are empty unless every path names the same columns."""
    found = [
        {
            unquote(match[1]): None if match[2] == _NULL else unquote(match[2])
            for match in filter(None, map(_PARTITION.fullmatch, path.parent.parts))
        }
        for path in paths
    ]
    if len({tuple(partition) for partition in found}) != 1:
        return [{} for _ in paths]
    integers = {name for name in found[0] if all(_INTEGER.fullmatch(one[name] or "0") for one in found)}
    return [
        {
            name: PartitionValue(int(text) if text and name in integers else text, name in integers)
            for name, text in one.items()
        }
        for one in found
    ]
