"""CSV and TSV. New cells are appended to each row's own text, so the user's cells stay as they were."""

from collections.abc import Iterator, Sequence
from functools import lru_cache

from carmen_seq2seq.files import rows
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.files.tables import column_key, find_column, quoted, write_cells
from carmen_seq2seq.tweets.batches.batch import BATCH_BYTES, BATCH_RECORDS, Batch, Reading, is_cut
from carmen_seq2seq.tweets.columns import PROFILE, TweetColumns
from carmen_seq2seq.tweets.location import LOCATION_FIELDS, Location, free_columns
from carmen_seq2seq.tweets.tweet import Tweet


def profile_names(reading: Reading) -> Sequence[str]:
    return PROFILE if reading.column is None else [reading.column]


def no_profile(reading: Reading) -> str:
    if reading.column is None:
        return "no column is known to hold profile locations; name one with --column"
    return f"there is no column {reading.column!r}"


def find_layout(source: Source, reading: Reading) -> rows.TableLayout | None:
    return rows.find_layout(source, lambda cells: find_column(cells, profile_names(reading)) is not None)


@lru_cache(maxsize=1 << 14)
def _location_cells(location: Location | None, separator: str) -> str:
    return write_cells(location.fields.values() if location else [None] * len(LOCATION_FIELDS), separator)


def table_header(separator: str, names: Sequence[str], text: bytes) -> Header:
    formats = ("tsv", "csv") if separator == "\t" else ("csv",)
    return Header(formats, (separator, [column_key(name) for name in names]), text)


class TableBatch(Batch):
    def __init__(self, header: Header, separator: str) -> None:
        super().__init__()
        self.header, self._separator = header, separator
        self._parts: list[str] = []
        self._holes: list[int] = []
        self.size = 0

    def add(self, text: str, tweet: Tweet | None = None, end: str = "") -> None:
        """Add a row's text, then room for the location if it has a tweet, then its line end."""
        self._parts.append(text)
        self.size += len(text) + 1
        if tweet is not None:
            self.tweets.append(tweet)
            self._holes.append(len(self._parts))
            self._parts.append("")
        self._parts.append(end)

    @property
    def is_full(self) -> bool:
        return self.size >= BATCH_BYTES or len(self._parts) >= 3 * BATCH_RECORDS

    def render(self, locations: Sequence[Location | None]) -> bytes:
        for hole, location in zip(self._holes, locations, strict=True):
            self._parts[hole] = _location_cells(location, self._separator)
        return "".join(self._parts).encode(errors="surrogateescape")


def batches(source: Source, reading: Reading) -> Iterator[Batch]:
    if not source.head.strip():
        return
    if (layout := find_layout(source, reading)) is None:
        raise rows.no_such_column(source, no_profile(reading))
    separator, names = layout.separator, layout.header
    columns = TweetColumns(names, find_column(names, profile_names(reading)) or 0)
    raw_rows = rows.read_raw_rows(source, layout)
    top = ""
    for row in filter(None, raw_rows):
        top += row.text
        if row.line == layout.line:
            break
    newline = top[len(top.rstrip("\r\n")) :] or "\n"
    top = top.rstrip("\r\n") + write_cells(free_columns(names), separator) + newline
    header = table_header(separator, names, source.bom + top.encode(errors="surrogateescape"))
    batch = TableBatch(header, separator)
    for raw in raw_rows:
        if raw is not None and (fault := _add(batch, raw, source, layout, columns, newline)):
            batch.faults.append(f"{source.name}:{raw.line}: {fault}")
        if raw is None or batch.is_full:
            batch.paused = raw is None
            yield batch
            batch = TableBatch(header, separator)
    yield batch


def _add(
    batch: TableBatch,
    row: rows.RawRow,
    source: Source,
    layout: rows.TableLayout,
    columns: TweetColumns,
    newline: str,
) -> str | None:
    """Add a row to the batch, and say what is wrong with it."""
    separator, width = layout.separator, len(layout.header)
    text = row.text.rstrip("\r\n")
    end = row.text[len(text) :] or newline
    cells = row.cells or []
    if width == 1 and len(cells) > 1 and '"' not in text:  # one column needs no quotes, until we add more
        cells, text = [text], quoted(text, separator)
        row = row._replace(cells=cells)
    fault = rows.row_fault(row, width)
    if source.damage and is_cut(source, row.text.encode(errors="surrogateescape")):
        fault = "the row is cut short"
    if fault or not text.strip():
        batch.add(text, end=end)
        return fault
    for _ in cells[width:]:
        text = text[: text.rindex(separator)]
    text += separator * (width - len(cells))
    if not any(map(str.strip, cells)) and width > 1:
        batch.add(text + _location_cells(None, separator), end=end)
        return None
    tweet = columns.tweet(cells + [""] * (width - len(cells)))
    if tweet.profile and not rows.is_decoded(tweet.profile):
        tweet, fault = tweet._replace(profile=None), "the location is not UTF-8 text; save the file as UTF-8"
    batch.add(text, tweet, end)
    return fault
