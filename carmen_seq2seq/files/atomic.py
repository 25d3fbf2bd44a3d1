"""Writing a file or a folder so that it appears whole or not at all."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from xopen import xopen

from carmen_seq2seq.errors import OptionError, Seq2SeqError

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")


@contextmanager
def atomic_write(path: str | Path) -> Iterator[BinaryIO]:
    """A binary file, compressed as its name says, that takes its name only if the block ends well."""
    path = Path(path)
    suffix = path.suffix.lower()
    compression = suffix[1:] if suffix in COMPRESSIONS else None
    if path.is_dir():
        raise OptionError(f"{path} is a folder: name a file to write")
    if path.exists() and not path.is_file():  # a pipe or a device, which must not be replaced
        with path.open("wb") as device, xopen(device, "wb", threads=0, format=compression) as file:
            yield file
        return
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    # A fixed name, so that the next run clears away what a killed one left.
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)
    with partial.open("xb", buffering=0) as held:
        try:
            if path.exists():
                shutil.copymode(path, partial)
            with (
                open(held.fileno(), "wb", closefd=False) as raw,
                xopen(raw, "wb", threads=0, format=compression) as file,
            ):
                yield file
            os.fsync(held.fileno())
            failure = None
        except BaseException as error:
            failure = error
        ours = partial.exists() and os.path.samestat(partial.stat(), os.fstat(held.fileno()))
    if failure is not None:
        if ours:
            partial.unlink()
        raise failure
    if not ours:
        raise Seq2SeqError(f"another run is writing {path}")
    partial.replace(path)


@contextmanager
def atomic_folder(folder: Path, staging: Path, *, first: str = "", last: str = "") -> Iterator[Path]:
    """Yield `staging`, emptied. If the block ends well, its files move into `folder`.

    The files named `first` and `last` move at those times, so that a reader can tell a half-moved folder.
    """
    shutil.rmtree(staging, ignore_errors=True)  # what a killed run left
    staging.mkdir(parents=True)
    try:
        yield staging
        for path in sorted(staging.iterdir(), key=lambda path: (path.name != first, path.name == last)):
            path.replace(folder / path.name)
    finally:
        shutil.rmtree(staging)
