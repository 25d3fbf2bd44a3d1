"""A DuckDB database for grouping more rows than fit in memory. It is deleted afterwards."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import duckdb

from carmen_seq2seq.errors import OptionError, Seq2SeqError

MIN_MEMORY_MB = 200
_FETCHED_ROWS = 16_384


def check_memory(memory_mb: int) -> None:
    if memory_mb < MIN_MEMORY_MB:
        raise OptionError(f"--memory must be at least {MIN_MEMORY_MB} (megabytes)")


@contextmanager
def scratch_database(folder: Path, memory_mb: int) -> Iterator[Any]:
    """A connection that keeps within `memory_mb`, and puts the rest in `folder`, which the caller removes."""
    config: dict[str, Any] = {
        "memory_limit": f"{memory_mb}MB",
        "threads": max(1, min(4, memory_mb // 500)),  # Each thread needs memory of its own to sort in.
        "autoinstall_known_extensions": False,
    }
    try:
        with duckdb.connect(folder / "scratch.duckdb", config=config) as connection:
            connection.execute("SET enable_progress_bar = false")  # It would be drawn on standard output.
            yield connection
    except duckdb.OutOfMemoryException as error:
        raise Seq2SeqError(f"out of memory or of disk; raise --memory or free some space: {error}") from error
    except duckdb.IOException as error:
        raise Seq2SeqError(f"cannot keep working files in {folder}: {error}") from error
    except RuntimeError as error:
        if str(error) == "Query interrupted":  # DuckDB raises this for a Ctrl-C during a query.
            raise KeyboardInterrupt from None
        raise


def in_chunks(result: Any) -> Iterator[list[tuple[Any, ...]]]:
    """A query's rows, some thousands at a time."""
    while rows := result.fetchmany(_FETCHED_ROWS):
        yield rows
