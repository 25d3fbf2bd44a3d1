"""Writing a file or a folder so that it appears whole or not at all."""

import os
import shutil
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from filelock import FileLock, Timeout

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.files.compression import compressing
from carmen_seq2seq.files.formats import compression_suffix

_FLUSH_SECONDS = 1.0


@contextmanager
def atomic_write(path: str | Path, may_replace: Callable[[Path], bool] | None = None) -> Iterator[BinaryIO]:
    """A binary file, compressed as its name says, that takes its name only if the block ends well.

    With `may_replace`, a file that is read-only, or that has content and fails that test, is kept.
    """
    path = Path(path)
    with atomic_bytes(path, may_replace) as raw, compressing(raw, compression_suffix(path)) as file:
        yield file


@contextmanager
def atomic_bytes(path: Path, may_replace: Callable[[Path], bool] | None) -> Iterator[BinaryIO]:
    """As `atomic_write`, but the bytes are stored as they are given."""
    if path.is_dir():
        raise OptionError(f"{path} is a folder: name a file to write")
    if path.exists() and not path.is_file():  # A pipe or a device must not be replaced.
        with path.open("wb") as device:
            yield device
        return
    target = path.resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = partial_of(target)
    with _locked(target):
        check_replaceable(path, may_replace)
        partial.unlink(missing_ok=True)
        try:
            with partial.open("xb", buffering=0) as held:
                if target.exists():
                    shutil.copymode(target, partial)
                with _flushed_meanwhile(held.fileno()), open(held.fileno(), "wb", closefd=False) as file:
                    yield file
                os.fsync(held.fileno())
            check_replaceable(path, may_replace)  # Another program may have written it meanwhile.
            partial.replace(target)
        finally:
            partial.unlink(missing_ok=True)


def partial_of(path: Path) -> Path:
    """Where an output is until it is whole. The name is fixed, so the next run clears what a kill left."""
    target = path.resolve()
    return target.with_name(f".{target.name}.partial")


@contextmanager
def _flushed_meanwhile(descriptor: int) -> Iterator[None]:
    """Keep the disk writing while a long output is made. Otherwise gigabytes wait for the last `fsync`."""
    ended = threading.Event()

    def flush() -> None:
        while not ended.wait(_FLUSH_SECONDS):
            os.fsync(descriptor)

    with ThreadPoolExecutor(1) as thread:
        try:
            flushing = thread.submit(flush)
            yield
        finally:
            ended.set()
    flushing.result()  # The system reports a failed write only once.


def check_replaceable(path: Path, may_replace: Callable[[Path], bool] | None) -> None:
    if may_replace is None or not path.is_file():
        return
    if path.stat().st_size and not may_replace(path):
        raise OptionError(
            f"{path} exists, and this command did not write it; name another output, or use --force"
        )
    if not (path.stat().st_mode & 0o222 and os.access(path, os.W_OK)):
        raise OptionError(f"{path} is read-only; name another output, or replace it with --force")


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
