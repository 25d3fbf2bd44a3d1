"""Tables that we lay out ourselves, as CSV, TSV or Parquet."""

import codecs
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import count
from operator import itemgetter
from pathlib import Path
from typing import Any

from carmen_seq2seq.errors import OptionError, require_extra
from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.files.cells import write_column
from carmen_seq2seq.files.formats import named_format
from carmen_seq2seq.files.sink import Header, Sink

TABLE_FORMATS = ("csv", "tsv", "parquet")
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
        return Header((self.format,), list(self.columns), top, columns=list(self.columns))

    def render(self, rows: Rows) -> Any:
        """The rows as a `Sink` takes them: bytes, or an Arrow table."""
        return self._arrow(rows) if self.format == "parquet" else self._lines(rows)

    def _lines(self, rows: Rows) -> bytes:
        separator = "\t" if self.format == "tsv" else ","
        columns = [_cells(values, separator) for values in zip(*rows, strict=True)]
        return "\n".join([*map(separator.join, zip(*columns, strict=True)), ""]).encode()

    def _arrow(self, rows: Rows) -> Any:
        import pyarrow as pa

        kinds, arrays = list(self.columns.values()), list[Any]()
        for values in list(zip(*rows, strict=True)) or [()] * len(kinds):
            if values and isinstance(values[0], tuple):
                arrays += arrow_columns(values, kinds[len(arrays) :][: len(values[0])])
            else:
                arrays.append(_arrow_column(values, kinds[len(arrays)]))
        return pa.table(dict(zip(self.columns, arrays, strict=True)))


def arrow_columns(rows: Sequence[tuple[Any, ...]], kinds: Iterable[type]) -> list[Any]:
    """The columns of rows among which many are one and the same tuple."""
    distinct = dict(zip(map(id, rows), rows, strict=True))
    numbers = dict(zip(distinct, count(), strict=False))
    picks = _arrow_column(list(map(numbers.__getitem__, map(id, rows))), int)
    return [
        _arrow_column(list(map(itemgetter(index), distinct.values())), kind).take(picks)
        for index, kind in enumerate(kinds)
    ]


def _arrow_column(values: Sequence[Any], kind: type) -> Any:
    import pyarrow as pa

    from carmen_seq2seq.files.parquet import ARROW_TYPES

    try:
        return pa.array(values, ARROW_TYPES[kind])
    except UnicodeError:
        return pa.array([value and value.encode(errors="ignore") for value in values], ARROW_TYPES[kind])


def _cells(values: Sequence[Any], separator: str) -> Iterable[str]:
    if not isinstance(values[0], tuple):
        return write_column(values, separator)
    distinct = dict(zip(map(id, values), values, strict=True))
    written = {key: _shared_cells(value, separator) for key, value in distinct.items()}
    return map(written.__getitem__, map(id, values))


@lru_cache(1 << 15)
def _shared_cells(values: tuple[Any, ...], separator: str) -> str:
    return separator.join(write_column(values, separator))


@contextmanager
def open_table(
    path: Path | None, columns: Mapping[str, type], may_replace: Callable[[Path], bool] | None
) -> Iterator[Callable[[Rows], None]]:
    """A function that writes rows to `path` (None: standard output), in the format that its name says.

    `may_replace` is as for `atomic_write`.
    """
    if (named := named_format(path) or "csv") not in TABLE_FORMATS:
        raise OptionError(f"{path}: this output is a table, so name a .csv, .tsv or .parquet file")
    table = NewTable(columns, named)
    header = table.header(bom=path is not None)
    with (
        nullcontext(sys.stdout.buffer) if path is None else atomic_write(path, may_replace) as file,
        Sink(file, named) as sink,
    ):

        def write(rows: Rows) -> None:
            sink.write(str(path), header, table.render(rows))

        yield write
        write([])  # A table without rows still has its columns.
