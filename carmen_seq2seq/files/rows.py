"""The rows of a CSV or TSV file as people save it: any separator, a title above, quoted or not."""

import csv
import re
import string
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.blocks import blocks
from carmen_seq2seq.files.encoding import decode
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES, too_large
from carmen_seq2seq.files.source import HEAD_BYTES, Source

SEPARATORS = ",\t;|"
HEADER_LINES = 50
"""The header is among this many lines."""
MAX_ROW_LINES = 1000
"""A quote mark still open after this many lines was never meant to open a cell."""
_TOTAL = re.compile(
    r"(?:grand |sub-? ?)?(?:totals?|sum|totale|totaal|totalt|summe|gesamt(?:ergebnis)?"
    r"|итого?|всего|合計|合计|総計)(?: g[eé]n[eé]ral| geral)?:?",
    re.IGNORECASE,
)
_LETTER = re.compile(r"[^\W\d_eE]")


class TableLayout(NamedTuple):
    """A table's header, which starts on line `line`. Quoted line breaks make its `height` more than 1."""

    line: int
    separator: str
    header: list[str]
    height: int = 1


class RawRow(NamedTuple):
    """A row as the file has it. `cells` is None if its quote marks do not pair up."""

    line: int
    text: str
    cells: list[str] | None


def _split(line: str, separator: str) -> list[str]:
    try:
        return next(csv.reader([line.rstrip("\r\n")], delimiter=separator, skipinitialspace=True))
    except csv.Error:
        return line.rstrip("\r\n").split(separator)


def find_layout(
    source: Source, is_header: Callable[[Sequence[str]], bool], *, is_named: bool = True
) -> TableLayout | None:
    """The first row that passes `is_header`, is as wide as the table below it, and is no row of another.

    `is_named` says that the user named the columns, who may mean the second row of a survey's header.
    """
    lines = [decode(line) for line in source.split(source.head)[:MAX_ROW_LINES]]
    tabs = source.path is not None and not {".tsv", ".tab"}.isdisjoint(map(str.lower, source.path.suffixes))
    first = None
    for number, line in enumerate(lines[:HEADER_LINES], 1):
        for separator in sorted(SEPARATORS, key=lambda mark: (-line.count(mark), (mark == "\t") != tabs)):
            header, height = _first_row(lines[number - 1 :], separator)
            if (len(header) > 1 or not set(line) & set(SEPARATORS)) and is_header(header):
                layout = TableLayout(number, separator, header, height)
                if _is_inside_a_table(lines, layout, is_named):
                    continue
                if _filled_width(header) >= _usual_width(lines, layout, _filled_width):
                    return layout
                first = first or layout
    return first


def _is_inside_a_table(lines: list[str], layout: TableLayout, is_named: bool) -> bool:
    """Whether a row of the same shape stands above, so that this one only has a cell such as `Location`."""
    width = len(layout.header)

    def is_row(line: str) -> bool:
        cells = _split(line, layout.separator)
        # A title is prose: it has a space after its comma or, above one column, between its words.
        space = f"{layout.separator} " if width > 1 else " "
        is_prose = line.count(space) >= max(1, width - 1) and space not in lines[layout.line - 1]
        return len(cells) == width and all(map(str.strip, cells)) and not is_prose

    above = lines[: layout.line - 1]
    if any(cell.strip().isdigit() for cell in layout.header[:1]):
        return any(map(is_row, above))
    return not is_named and any(map(is_row, takewhile(str.strip, reversed(above))))


def _first_row(lines: list[str], separator: str) -> tuple[list[str], int]:
    """The cells of the row that `lines` start with, and how many lines it takes."""
    with suppress(csv.Error):
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        cells, height = next(reader), reader.line_num
        if height > 1 and not _swallowed_rows(lines[:height], cells, separator, len(cells)):
            return cells, height
    return _split(lines[0], separator), 1


def _filled_width(cells: list[str]) -> int:
    """Spreadsheets pad a title with empty cells, which do not count."""
    return max((number for number, cell in enumerate(cells, 1) if cell.strip()), default=0)


def _usual_width(lines: Sequence[str], layout: TableLayout, width: Callable[[list[str]], int]) -> int:
    below = lines[layout.line + layout.height - 1 :][:HEADER_LINES]
    widths = Counter(width(_split(line, layout.separator)) for line in below if line.strip())
    return widths.most_common(1)[0][0] if widths else 0


def is_regular(source: Source, layout: TableLayout) -> bool:
    """Whether an input of unknown format looks like a table, and not like lines of text with commas."""
    lines = [decode(line) for line in source.split(source.head)[:MAX_ROW_LINES]]
    named = [name.strip().lower() for name in layout.header if name.strip()]
    width = len(layout.header)
    return 1 < len(named) == len(set(named)) and (
        layout.line == 1 or _usual_width(lines, layout, len) == width
    )


def no_such_column(source: Source, complaint: str) -> InputError:
    """An error that lists the columns which the table seems to have."""
    layout = find_layout(source, lambda cells: len(cells) > 1) or find_layout(source, any)
    return columns_error(source, complaint, [name.strip() for name in layout.header] if layout else [])


def columns_error(source: Source, complaint: str, names: Sequence[str]) -> InputError:
    return InputError(f"{source.name}: {complaint}. Its columns are: {', '.join(map(repr, names)) or 'none'}")


def _lines(source: Source) -> Iterator[str]:
    """With an empty text where a pipe pauses."""
    for block in blocks(source, most_bytes=HEAD_BYTES, most_lines=HEAD_BYTES):
        yield from map(decode, block.lines())
        if block.paused:
            yield ""


def read_raw_rows(source: Source, layout: TableLayout) -> Iterator[RawRow | None]:
    """Every row from the first line on, with None where a pipe pauses. Titles and the header are rows too."""
    lines, put_back = _lines(source), list[str]()
    separator, width = layout.separator, len(layout.header)
    number = 1

    def lines_from(taken: list[str]) -> Iterator[str]:
        yield taken[0]
        size, rest = len(taken[0]), filter(None, lines)
        while len(taken) < MAX_ROW_LINES and (line := put_back.pop() if put_back else next(rest, None)):
            taken.append(line)
            if (size := size + len(line)) > MAX_RECORD_BYTES:
                raise too_large(f"{source.name}:{number}")
            yield line

    while (line := put_back.pop() if put_back else next(lines, None)) is not None:
        if not line:
            yield None
            continue
        taken = [line]
        if number == layout.line:
            list(islice(lines_from(taken), layout.height))
            cells: list[str] | None = layout.header
        elif '"' not in line or number < layout.line:
            # A table of one column needs no quotes.
            cells = line.rstrip("\r\n").split(separator) if width > 1 else [line.rstrip("\r\n")]
        else:
            cells = _parse_row(lines_from(taken), separator)
            if cells is None or _swallowed_rows(taken, cells, separator, width):
                put_back += reversed(taken[1:])
                taken, cells = [line], _read_loosely(line, separator, width)
        yield RawRow(number, "".join(taken), cells)
        number += len(taken)


def _parse_row(lines: Iterator[str], separator: str) -> list[str] | None:
    # The limit on a cell's size is one setting for the whole process, so it is put back at once.
    limit = csv.field_size_limit(MAX_RECORD_BYTES)
    try:
        return next(csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True))
    except csv.Error:
        return None
    finally:
        if limit != MAX_RECORD_BYTES:  # Otherwise another thread raised it, and will put it back.
            csv.field_size_limit(limit)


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


def holds_no_record(cells: Sequence[str]) -> bool:
    """Whether a row is empty, is only a rule or other marks, or is a total: that word, and numbers."""
    filled = (text for cell in cells if (text := cell.strip()).strip(string.punctuation))
    first = next(filled, None)
    return first is None or (bool(_TOTAL.fullmatch(first)) and not any(map(_LETTER.search, filled)))


def is_header_again(cells: Sequence[str], header: Sequence[str]) -> bool:
    """Whether a row repeats the header, as where files were joined with `cat`."""
    for cell, name in zip(cells, header, strict=False):
        if cell.strip('\ufeff" ').lower() != name.strip().lower():
            return False
    return len(cells) >= len(header)


def row_fault(row: RawRow, width: int) -> str | None:
    if row.cells is None:
        return "the row's quote marks do not pair up"
    if any(map(str.strip, row.cells[width:])):
        return (
            f"the row has {len(row.cells)} cells and the header {width}; quote cells that hold the separator"
        )
    return None
