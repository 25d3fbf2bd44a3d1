"""The rows of a CSV or TSV file as people save it: any separator, a title above, quoted or not."""

import csv
from collections import Counter, deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.source import MAX_RECORD_BYTES, Source, too_large

SEPARATORS = ",\t;|"
HEADER_LINES = 50
"""The header is among this many lines."""
MAX_ROW_LINES = 1000
"""A quote mark still open after this many lines was never meant to open a cell."""


class TableLayout(NamedTuple):
    """A table's header, which is on line `line`."""

    line: int
    separator: str
    header: list[str]


class RawRow(NamedTuple):
    """A row as the file has it. `cells` is None if its quote marks do not pair up."""

    line: int
    text: str
    cells: list[str] | None


def decode(line: bytes) -> str:
    """Bytes that are not UTF-8 survive this, and are written back as they were."""
    return line.decode(errors="surrogateescape")


def is_decoded(text: str) -> bool:
    return text.isascii() or not any("\udc80" <= character <= "\udcff" for character in text)


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return line.rstrip("\r\n").split(separator)


def find_layout(source: Source, is_header: Callable[[Sequence[str]], bool]) -> TableLayout | None:
    """The first line that passes `is_header` and is as wide as the table below it."""
    lines = [decode(line) for line in source.split(source.head)[: 2 * HEADER_LINES]]
    tabs = source.path is not None and not {".tsv", ".tab"}.isdisjoint(map(str.lower, source.path.suffixes))
    first = None
    for number, line in enumerate(lines[:HEADER_LINES], 1):
        for separator in sorted(SEPARATORS, key=lambda mark: (-line.count(mark), (mark == "\t") != tabs)):
            header = _split(line, separator)
            if (len(header) > 1 or not set(line) & set(SEPARATORS)) and is_header(header):
                layout = TableLayout(number, separator, header)
                if len(header) >= _usual_width(lines[number:], separator):
                    return layout
                first = first or layout
    return first


def _usual_width(lines: Sequence[str], separator: str) -> int:
    widths = Counter(len(_split(line, separator)) for line in lines if line.strip())
    return widths.most_common(1)[0][0] if widths else 0


def is_regular(source: Source, layout: TableLayout) -> bool:
    """Whether an input of unknown format looks like a table, and not like lines of text with commas."""
    below = [decode(line) for line in source.split(source.head)[layout.line : layout.line + HEADER_LINES]]
    named = [name.strip().lower() for name in layout.header if name.strip()]
    width = len(layout.header)
    return 1 < len(named) == len(set(named)) and (
        layout.line == 1 or _usual_width(below, layout.separator) == width
    )


def no_such_column(source: Source, complaint: str) -> InputError:
    """An error that lists the columns which the table seems to have."""
    layout = find_layout(source, lambda cells: len(cells) > 1) or find_layout(source, any)
    names = ", ".join(repr(name.strip()) for name in layout.header) if layout else "none"
    return InputError(f"{source.name}: {complaint}. Its columns are: {names}")


def read_raw_rows(source: Source, layout: TableLayout) -> Iterator[RawRow | None]:
    """Every row from the first line on, with None where a pipe pauses. Titles and the header are rows too."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    runs = source.lines()
    waiting: deque[bytes] = deque()
    separator, width = layout.separator, len(layout.header)
    number = 1

    def lines_from(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        size = len(taken[0])
        while len(taken) < MAX_ROW_LINES:
            while not waiting:
                if (run := next(runs, None)) is None:
                    return
                waiting.extend(run)
            taken.append(decode(waiting.popleft()))
            if (size := size + len(taken[-1])) > MAX_RECORD_BYTES:
                raise too_large(source.name, number)
            yield taken[-1]

    for run in runs:
        waiting.extend(run)
        if not run:
            yield None
        while waiting:
            taken = [decode(waiting.popleft())]
            cells: list[str] | None = None
            if '"' not in taken[0] or number <= layout.line:
                cells = taken[0].rstrip("\r\n").split(separator)
            else:
                with suppress(csv.Error):
                    reader = csv.reader(
                        lines_from(taken), delimiter=separator, skipinitialspace=True, strict=True
                    )
                    cells = next(reader)
                if cells is None or _swallowed_rows(taken, cells, separator, width):
                    waiting.extendleft(line.encode(errors="surrogateescape") for line in taken[:0:-1])
                    del taken[1:]
                    cells = _read_loosely(taken[0], separator, width)
            yield RawRow(number, "".join(taken), cells)
            number += len(taken)


def _swallowed_rows(lines: list[str], cells: list[str], separator: str, width: int) -> bool:
    """Whether quote marks that are only text, as in an unquoted TSV, were taken to join cells or rows."""
    if len(cells) == width and (len(lines) == 1 or separator != "\t"):
        return False
    each_is_a_row = width > 1 and all(line.count(separator) + 1 == width for line in lines if line.strip())
    return each_is_a_row or (len(lines) > 1 and len(cells) > width)


def _read_loosely(line: str, separator: str, width: int) -> list[str] | None:
    cells = line.rstrip("\r\n").split(separator)
    if separator == "\t" and len(cells) <= width:
        return cells
    if line.count('"') % 2:
        return None
    if len(cells) != width:
        cells = _split(line, separator)
    return cells if len(cells) == width else None


def row_fault(row: RawRow, width: int) -> str | None:
    if row.cells is None:
        return "the row's quote marks do not pair up"
    if any(cell.strip() for cell in row.cells[width:]):
        return (
            f"the row has {len(row.cells)} cells and the header {width}; quote cells that hold the separator"
        )
    return None
