"""Tables by column name: finding a column, reading a small table, and writing cells."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.formats import require_text
from carmen_seq2seq.files.source import Source

_PUNCTUATION = re.compile(r"[\W_]+")
_FORMULA = re.compile(r"'*\s*[=+\-@]")


class TableRow(NamedTuple):
    """A row's line number, and its stripped cells by column name in lower case with underscores."""

    line: int
    cells: dict[str, str]


def column_key(name: str) -> str:
    """A column's name whatever its case and punctuation: `User Location` is `user_location`."""
    return _PUNCTUATION.sub("_", name.lower()).strip("_")


def find_column(header: Sequence[str], names: Sequence[str]) -> int | None:
    """The index of the first of `names` that the header has. An exact spelling beats a loose one."""
    keys = [column_key(cell).replace("_", "") for cell in header]
    for name in names:
        if name in header:
            return header.index(name)
        if (key := column_key(name).replace("_", "")) and key in keys:
            return keys.index(key)
    return None


def read_rows(path: str | Path, needs: Sequence[str | Sequence[str]]) -> Iterator[TableRow]:
    """The rows of a CSV or TSV file, without empty ones. A broken row raises `InputError`.

    Each of `needs` is a column that the header must have, or a list of names that such a column may go by;
    its cell is then also under the first of those names.
    """
    choices = [[need] if isinstance(need, str) else list(need) for need in needs]
    with Source(path) as source:
        require_text(source)
        layout = rows.find_layout(
            source, lambda cells: all(find_column(cells, names) is not None for names in choices)
        )
        if layout is None:
            wanted = " and ".join(" or ".join(map(repr, names)) for names in choices)
            raise rows.no_such_column(source, f"the table needs a header with the columns {wanted}")
        width = len(layout.header)
        indices = {column_key(name): index for index, name in reversed(list(enumerate(layout.header)))}
        indices = dict(sorted(indices.items(), key=lambda item: item[1]))
        indices |= {names[0]: find_column(layout.header, names) or 0 for names in choices}
        for row in filter(None, rows.read_raw_rows(source, layout)):
            if row.line <= layout.line:
                continue
            if width == 1 and '"' not in row.text:
                row = row._replace(cells=[row.text])
            fault = rows.row_fault(row, width)
            if fault or not rows.is_decoded(row.text):
                raise InputError(
                    source.damage or f"{source.name}:{row.line}: {fault or 'save the file as UTF-8'}"
                )
            cells = [cell.strip() for cell in row.cells or []] + [""] * width
            if any(cells):
                yield TableRow(row.line, {name: cells[index] for name, index in indices.items()})
        if source.damage:
            raise InputError(source.damage)


def write_cells(values: Iterable[object], separator: str) -> str:
    """Our own cells, each after a separator. Text that would run as a formula gets an apostrophe."""
    line = ""
    for value in values:
        cell = "" if value is None else str(value)
        line += separator + quoted(
            f"'{cell}" if isinstance(value, str) and _FORMULA.match(cell) else cell, separator
        )
    return line


def quoted(cell: str, separator: str) -> str:
    # Spreadsheets in many countries split at semicolons, whatever the file was written with.
    plain = not any(mark in cell for mark in (separator, '"', "\n", "\r", ";", "\t"))
    return cell if plain else '"{}"'.format(cell.replace('"', '""'))
