"""CSV and TSV. New cells are appended to each row's own text, so the user's cells stay as they were."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import get_args

from carmen_seq2seq.files import rows
from carmen_seq2seq.files.cells import quoted, unescaped, write_cells
from carmen_seq2seq.files.column_names import column_key
from carmen_seq2seq.files.encoding import NOT_UTF8, encode, is_decoded
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import (
    BATCH_BYTES,
    BATCH_RECORDS,
    Batch,
    beyond,
    is_cut,
    no_profile,
    table_columns,
)
from carmen_seq2seq.tweets.columns import TweetColumns
from carmen_seq2seq.tweets.location import Location, Method, added_columns, free_columns, location_cells
from carmen_seq2seq.tweets.options import Reading, Writing


def find_layout(source: Source, reading: Reading) -> rows.TableLayout | None:
    def is_header(cells: Sequence[str]) -> bool:
        return TweetColumns([*cells, *beyond(source.partition, cells)], reading).has_evidence

    return rows.find_layout(source, is_header, is_named=bool(reading.columns))


@lru_cache(maxsize=1 << 14)
def added_cells(location: Location | None, separator: str) -> bytes:
    return write_cells(location_cells(location), separator).encode()


def table_header(separator: str, names: Sequence[str], text: bytes) -> Header:
    formats = ("tsv", "csv") if separator == "\t" else ("csv",)
    return Header(formats, (separator, [column_key(name) for name in names]), text, columns=names)


class _RowBatch(Batch):
    """Holds the rows' text, and the cells that tweets are read from, so that a worker reads them."""

    def __init__(self, header: Header, separator: str, name: str, columns: TweetColumns) -> None:
        super().__init__()
        self.header, self._separator, self._name, self._columns = header, separator, name, columns
        self._parts: list[bytes] = []
        """Three for each row: its text, its location if it is a record, and its line end."""
        self._slots: list[int] = []
        self._size = 0
        self._cells: dict[int, list[str]] = {index: [] for index in columns.keys_read}
        self._lines: list[int] = []
        self.faults: dict[int, str] = {}
        """What is wrong with a row, by its line."""

    def add(self, text: str, end: str, location: bytes = b"") -> None:
        self._parts += (encode(text), location, encode(end))
        self._size += len(text) + 1

    def add_record(self, line: int, text: str, end: str, cells: list[str]) -> None:
        self._slots.append(len(self._parts) + 1)
        self.add(text, end)
        self._lines.append(line)
        for index, column in self._cells.items():
            column.append(cells[index])

    @property
    def is_full(self) -> bool:
        return self._size >= BATCH_BYTES or len(self._parts) >= 3 * BATCH_RECORDS

    def render(self, locations: Sequence[Location | None]) -> bytes:
        for slot, location in zip(self._slots, locations, strict=True):
            self._parts[slot] = added_cells(location, self._separator)
        return b"".join(self._parts)

    def _parse(self) -> None:
        self.tweets = self._columns.tweets(self._cells, len(self._lines))
        for row, fault in self._columns.point_faults(self._cells, self.tweets):
            self.faults.setdefault(self._lines[row], fault)
        if NOT_UTF8 in self.faults.values():
            self.tweets = [
                one if is_decoded(one.profile or "") else one._replace(profile=None) for one in self.tweets
            ]
        self.findings.faults = [
            f"{self._name}:{line}: {fault}" for line, fault in sorted(self.faults.items())
        ]


def batches(source: Source, reading: Reading, writing: Writing) -> Iterator[Batch]:
    if not source.head.strip():
        return
    if (layout := find_layout(source, reading)) is None:
        raise rows.no_such_column(source, no_profile(reading))
    raw_rows = rows.read_raw_rows(source, layout)
    top = ""
    for row in filter(None, raw_rows):
        top += row.text
        if row.line == layout.line:
            break
    reader = _RowReader(source, reading, writing, layout, top)
    batch = reader.new_batch()
    for raw in raw_rows:
        if raw is not None and (fault := reader.add(batch, raw)):
            batch.faults[raw.line] = fault
        if raw is None or batch.is_full:
            batch.paused = raw is None
            yield batch
            batch = reader.new_batch()
    yield batch


class _RowReader:
    """Reads the rows below `top`, which is the text of the table's title and header."""

    def __init__(
        self, source: Source, reading: Reading, writing: Writing, layout: rows.TableLayout, top: str
    ) -> None:
        self._source, self._separator, self._width = source, layout.separator, len(layout.header)
        partition = {name: one.value for name, one in beyond(source.partition, layout.header).items()}
        self._columns = table_columns(source, [*layout.header, *partition], reading)
        self._starts_with_id = self._columns.paths["user"] == [(0,)]
        self._located = [layout.header.index(name) for name in added_columns(layout.header)]
        """The columns that an earlier `resolve` added."""
        self._partition_cells = ["" if value is None else str(value) for value in partition.values()]
        written = partition if writing.is_shared else {}
        self._partition_text = write_cells(written.values(), self._separator)
        self._newline = top[len(top.rstrip("\r\n")) :] or "\n"
        names, self._names = [*layout.header, *written], layout.header
        self._added_names = write_cells([*written, *free_columns(names)], self._separator)
        top = top.rstrip("\r\n") + self._added_names + self._newline
        self.header = table_header(self._separator, names, source.bom + encode(top))

    def new_batch(self) -> _RowBatch:
        return _RowBatch(self.header, self._separator, self._source.name, self._columns)

    def _was_too_long(self, cells: list[str]) -> bool:
        """`resolve` copies such a row as it is. Under the wider header, its last cells pass for ours."""
        ours = [cells[at].strip() for at in self._located if at < len(cells)]
        return any(ours) and set(ours).isdisjoint(get_args(Method))

    def add(self, batch: _RowBatch, row: rows.RawRow) -> str | None:
        """Add a row to the batch, and say what is wrong with it."""
        source, separator, width = self._source, self._separator, self._width
        text = row.text.rstrip("\r\n")
        end = row.text[len(text) :] or self._newline
        cells = row.cells or []
        if width == 1 and separator in text and '"' not in text:  # It needs quotes once columns are added.
            text = quoted(text, separator)
        fault = rows.row_fault(row, width)
        if self._located and len(cells) < width and self._was_too_long(cells):
            fault = "the row had too many cells to be located; quote cells that hold the separator"
        if source.damage and is_cut(source, encode(row.text)):
            fault = "the row is cut short"
        if fault or not text.strip():
            batch.add(text, end)
            return fault
        for _ in cells[width:]:
            text = text[: text.rindex(separator)]
        # Most rows are told from a total or the header by their first cell, which saves a look at the rest.
        is_odd = not cells[0][:1].isdigit()
        if is_odd and rows.is_header_again(cells, self._names):
            batch.add(text.removeprefix("\ufeff") + self._added_names, end)
            return None
        text += separator * (width - len(cells)) + self._partition_text
        # No id has a space in it, so such a cell by itself is a note under the table.
        is_note = is_odd and self._starts_with_id and " " in cells[0].strip() and not any(cells[1:])
        if is_note or (is_odd and width > 1 and rows.holds_no_record(cells)):
            batch.add(text, end, added_cells(None, separator))
            return None
        if source.is_sheet:
            cells = list(map(unescaped, cells))
        cells = cells[:width] + [""] * (width - len(cells)) + self._partition_cells
        batch.add_record(row.line, text, end, cells)
        return None if is_decoded(text) else NOT_UTF8
