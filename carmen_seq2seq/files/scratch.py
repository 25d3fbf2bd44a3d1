"""A DuckDB database for grouping more rows than fit in memory. It is deleted afterwards."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from carmen_seq2seq.errors import OptionError, Seq2SeqError

MIN_MEMORY_MB = 200
_FETCHED_ROWS = 16_384
_UNUSABLE = re.compile(r"[\\\udc80-\udcff]")
"""What DuckDB cannot take in a path."""


def check_memory(memory_mb: int) -> None:
    if memory_mb < MIN_MEMORY_MB:
        raise OptionError(f"--memory must be at least {MIN_MEMORY_MB} (megabytes)")


@contextmanager
def working_folder() -> Iterator[Path]:
    """A folder that only this user can open, and that lasts as long as the block."""
    with TemporaryDirectory(prefix="carmen-seq2seq-") as folder:
        if _UNUSABLE.search(Path(folder).as_posix()):
            raise Seq2SeqError(
                f"working files cannot be kept in {Path(folder).parent.as_posix()!r}, whose name has a "
                "backslash or is not UTF-8; set TMPDIR to another folder"
            )
        yield Path(folder)


@contextmanager
def scratch_database(folder: Path, memory_mb: int) -> Iterator[Any]:
    """A connection that keeps within `memory_mb`, and puts the rest in `folder`, which the caller removes."""
    import duckdb  # Workers import this module, and have no use for DuckDB.

    threads = 1 if memory_mb < 300 else max(2, min(4, memory_mb // 500))  # Each needs memory to sort in.
    config: dict[str, Any] = {
        "memory_limit": f"{memory_mb}MB",
        "threads": threads,
        "autoinstall_known_extensions": False,
        "temp_directory": str(folder / "spill"),
    }
    try:
        with duckdb.connect(config=config) as connection:
            connection.execute("SET enable_progress_bar = false")  # It would be drawn on standard output.
            yield connection
    except duckdb.OutOfMemoryException as error:
        raise Seq2SeqError(f"out of memory or of disk; raise --memory or free some space: {error}") from error
    except duckdb.IOException as error:
        raise Seq2SeqError(f"cannot keep working files in {folder}: {error}") from error


def in_chunks(result: Any) -> Iterator[list[tuple[Any, ...]]]:
    """A query's rows, some thousands at a time."""
    while rows := result.fetchmany(_FETCHED_ROWS):
        yield rows
