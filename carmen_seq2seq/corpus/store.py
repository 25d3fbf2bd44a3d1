"""A corpus on disk: a folder with ``corpus.json`` and one gzipped JSON Lines table for each split."""

import gzip
import io
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson

from carmen_seq2seq import __version__
from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files.atomic import atomic_folder

FORMAT_VERSION = 2
"""Version 1 has the same layout, and only places that Carmen's database has."""
MANIFEST = "corpus.json"
KNOWLEDGE = "knowledge.json.xz"
SPLITS = ("train", "validation", "test", "later")
Kind = Literal["tweets", "synthetic"]


class CorpusRow(NamedTuple):
    """A profile text and its truth. `place` is a GeoNames id, or None for text that names no place."""

    text: str
    place: int | None
    country: str
    language: str | None = None
    year: int | None = None
    latitude: float | None = None
    longitude: float | None = None


def table_path(folder: Path, split: str) -> Path:
    return folder / f"{split}.jsonl.gz"


def is_corpus(path: Path) -> bool:
    return (path / MANIFEST).is_file()


@dataclass(frozen=True)
class Corpus:
    """A corpus folder. `counts` gives the rows of each split."""

    folder: Path
    kind: Kind
    counts: dict[str, int]

    @classmethod
    def open(cls, folder: str | Path) -> "Corpus":
        path = Path(folder) / MANIFEST
        if not path.is_file():
            raise InputError(
                f"{folder} is not a corpus: it has no {MANIFEST}; `carmen-seq2seq corpus` makes one"
            )
        try:
            manifest = orjson.loads(path.read_bytes())
            if (version := manifest["format_version"]) not in range(1, FORMAT_VERSION + 1):
                raise InputError(
                    f"{path} has format version {version}, and this release reads 1 to {FORMAT_VERSION}: "
                    "upgrade carmen-seq2seq or build the corpus again"
                )
            return cls(path.parent, manifest["kind"], dict(manifest["counts"]))
        except (ValueError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged ({error!r}): build the corpus again") from error

    def has(self, split: str) -> bool:
        """Whether a split is there and holds rows."""
        return self.counts.get(split, 0) > 0 and table_path(self.folder, split).is_file()

    def rows(self, split: str) -> Iterator[CorpusRow]:
        """Stream a split. Rows are stored shuffled, so the first few are a fair sample."""
        path = table_path(self.folder, split)
        if not path.is_file():
            present = ", ".join(name for name in SPLITS if self.has(name)) or "none"
            raise InputError(f"{self.folder} has no {split} split (it has: {present})")
        return read_rows(path)


def read_rows(path: Path) -> Iterator[CorpusRow]:
    """Stream one split's table."""
    number = 0
    try:
        with gzip.open(path) as lines:
            for line in lines:
                yield CorpusRow(**orjson.loads(line))
                number += 1
    except (ValueError, TypeError, EOFError, zlib.error, gzip.BadGzipFile) as error:
        raise InputError(f"{path} is damaged after {number:,} rows: {error}") from error


class TableWriter(io.BufferedWriter):
    """Writes a split and counts its rows. The same rows give the same bytes."""

    def __init__(self, folder: Path, split: str) -> None:
        table: Any = gzip.GzipFile(table_path(folder, split), "wb", compresslevel=4, mtime=0)
        super().__init__(table, 1 << 20)
        self.count = 0

    def add(self, row: CorpusRow) -> None:
        self.write(orjson.dumps(row._asdict(), option=orjson.OPT_APPEND_NEWLINE))
        self.count += 1


def write_rows(folder: Path, split: str, rows: Iterable[CorpusRow]) -> int:
    with TableWriter(folder, split) as table:
        for row in rows:
            table.add(row)
    return table.count


def write_manifest(folder: Path, kind: Kind, counts: Mapping[str, int], **details: Any) -> None:
    """Finish a corpus. `details` record how it was made."""
    manifest = {
        "format_version": FORMAT_VERSION,
        "made_by": __version__,
        "kind": kind,
        "counts": dict(counts),
    }
    options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest | details, option=options))


@contextmanager
def building(folder: Path) -> Iterator[Path]:
    """A place to write a corpus. Its files move into `folder`, which must be empty, only if all goes well."""
    partial = folder / ".building"
    if folder.exists() and (not folder.is_dir() or any(path != partial for path in folder.iterdir())):
        raise OptionError(f"{folder} already exists: name a new or empty folder")
    is_new = not folder.exists()
    try:
        with atomic_folder(folder, partial, last=MANIFEST):
            yield partial
    finally:
        if is_new and not any(folder.iterdir()):
            folder.rmdir()
