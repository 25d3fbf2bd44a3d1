"""Writing a file or a folder so that it appears whole or not at all."""

import os
import shutil
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout
from xopen import xopen

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.files.formats import compression_suffix


@contextmanager
def atomic_write(path: str | Path, may_replace: Callable[[Path], bool] | None = None) -> Iterator[BinaryIO]:
    """A binary file, compressed as its name says, that takes its name only if the block ends well.

    With `may_replace`, a file that is read-only, or that has content and fails that test, is kept.
    """
    path = Path(path)
    compression = compression_suffix(path).lower()[1:] or None
    if path.is_dir():
        raise OptionError(f"{path} is a folder: name a file to write")
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as device, xopen(device, "wb", threads=0, format=compression) as file:
            yield file
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    # The name is fixed, so that the next run clears away what a killed one left.
    partial = target.with_name(f".{target.name}.partial")
    with _locked(target):
        check_replaceable(path, may_replace)
        partial.unlink(missing_ok=True)
        try:
            with partial.open("xb", buffering=0) as held:
                if target.exists():
                    shutil.copymode(target, partial)
                with (
                    open(held.fileno(), "wb", closefd=False) as raw,
                    xopen(raw, "wb", threads=0, format=compression) as file,
                ):
                    yield file
                os.fsync(held.fileno())
            check_replaceable(path, may_replace)  # Another program may have written it meanwhile.
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def check_replaceable(path: Path, may_replace: Callable[[Path], bool] | None) -> None:
    if may_replace is None or not path.is_file():
        return
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise OptionError(f"{path} is read-only; name another output, or replace it with --force")
    if path.stat().st_size and not may_replace(path):
        raise OptionError(
            f"{path} exists, and this command did not write it; name another output, or use --force"
        )


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    """Keep other runs from writing `path`. The system frees the lock of a run that is killed."""
    lock = FileLock(path.with_name(f".{path.name}.lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise OptionError(f"another run is writing {path}") from None
    try:
        yield
    finally:
        with suppress(OSError):  # Windows cannot delete an open file; there, `release` does it.
            Path(lock.lock_file).unlink()
        lock.release()


@contextmanager
def atomic_folder(folder: Path, staging: Path, *, first: str = "", last: str = "") -> Iterator[Path]:
    """Yield `staging`, emptied. If the block ends well, its files move into `folder`.

    The files named `first` and `last` move at those times, so that a reader can tell a half-moved folder.
    """
    shutil.rmtree(staging, ignore_errors=True)  # A killed run may have left it.
    staging.mkdir(parents=True)
    try:
        yield staging
        for path in sorted(staging.iterdir(), key=lambda path: (path.name != first, path.name == last)):
            path.replace(folder / path.name)
    finally:
        shutil.rmtree(staging)
