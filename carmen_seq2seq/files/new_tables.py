"""Tables that we lay out ourselves, as CSV, TSV or Parquet."""

import codecs
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path
from typing import Any

from carmen_seq2seq.errors import InputError, OptionError, require_extra
from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.files.cells import write_cell, write_cells
from carmen_seq2seq.files.formats import named_format
from carmen_seq2seq.files.sink import Header, Sink
from carmen_seq2seq.files.source import Source

TABLE_FORMATS = ("csv", "tsv", "parquet")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
"""R stops reading at a NUL. UTF-8 cannot hold the half of an emoji that is left where a field was cut."""
Rows = Sequence[Sequence[Any]]
"""A tuple in a row fills a column with each of its items. Many rows may share one, which saves time."""


@dataclass(frozen=True)
class NewTable:
    """`columns` gives each column's name, and whether it holds an int, a float or a str."""

    columns: Mapping[str, type]
    format: str = "csv"

    def __post_init__(self) -> None:
        if self.format == "parquet":
            require_extra("parquet", "pyarrow")

    def header(self, *, bom: bool = True) -> Header:
        """Without a BOM, Excel does not read a text file as UTF-8."""
        top = b"" if self.format == "parquet" else codecs.BOM_UTF8 * bom + self._lines([list(self.columns)])
        return Header((self.format,), list(self.columns), top)

    def render(self, rows: Rows) -> Any:
        """The rows as a `Sink` takes them: bytes, or an Arrow table."""
        return self._arrow(rows) if self.format == "parquet" else self._lines(rows)

    def is_layout_of(self, path: Path) -> bool:
        """Whether a file has exactly these columns."""
        with suppress(InputError, OSError), Source(path) as source:
            if self.format == "parquet":
                from carmen_seq2seq.files.parquet import column_names

                return column_names(source) == list(self.columns)
            return source.head.removeprefix(codecs.BOM_UTF8).startswith(self.header(bom=False).text)
        return False

    def _lines(self, rows: Rows) -> bytes:
        separator = "\t" if self.format == "tsv" else ","
        columns = []
        for values in zip(*rows, strict=True):
            write = _shared_cells if isinstance(values[0], tuple) else _cell
            cells = {value: write(value, separator) for value in set(values)}
            columns.append(map(cells.__getitem__, values))
        lines = [*map(separator.join, zip(*columns, strict=True)), ""]
        return "\n".join(lines).encode()

    def _arrow(self, rows: Rows) -> Any:
        import pyarrow as pa

        from carmen_seq2seq.files.parquet import ARROW_TYPES

        columns: list[Sequence[Any]] = []
        for values in zip(*rows, strict=True):
            columns += zip(*values, strict=True) if isinstance(values[0], tuple) else [values]
        arrays = {
            name: pa.array(
                [value and value.encode(errors="ignore") for value in cells] if kind is str else cells,
                ARROW_TYPES[kind],
            )
            for (name, kind), cells in zip(
                self.columns.items(), columns or [()] * len(self.columns), strict=True
            )
        }
        return pa.table(arrays)


def _cell(value: object, separator: str) -> str:
    # These go first, or a formula behind one would not be seen.
    return write_cell(_UNSTORABLE.sub("", value) if isinstance(value, str) else value, separator)


@lru_cache(1 << 16)
def _shared_cells(values: tuple[Any, ...], separator: str) -> str:
    return write_cells(values, separator)[1:]


def _never(path: Path) -> bool:
    return False


@contextmanager
def open_table(
    path: Path | None,
    columns: Mapping[str, type],
    may_replace: Callable[[Path], bool] | None = _never,
    *,
    force: bool | None = None,
) -> Iterator[Callable[[Rows], None]]:
    """A function that writes rows to `path` (None: standard output), in the format that its name says.

    `may_replace` is as for `atomic_write`.
    """
    if (named := named_format(path) or "csv") not in TABLE_FORMATS:
        raise OptionError(f"{path}: this output is a table, so name a .csv, .tsv or .parquet file")
    table = NewTable(columns, named)
    header = table.header(bom=path is not None)
    if force is not None:
        may_replace = None if force else table.is_layout_of
    with (
        nullcontext(sys.stdout.buffer) if path is None else atomic_write(path, may_replace) as file,
        Sink(file, named) as sink,
    ):

        def write(rows: Rows) -> None:
            sink.write(str(path), header, table.render(rows))

        yield write
        write([])  # A table without rows still has its columns.
