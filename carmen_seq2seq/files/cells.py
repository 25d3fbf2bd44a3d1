"""Cells of a CSV or TSV file, written so that a spreadsheet keeps text as text."""

import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*\s*[=+\-@]")
# Spreadsheets in many countries split at semicolons, whatever the file was written with.
_NEEDS_QUOTES = re.compile('["\n\r;\t]')


def write_cells(values: Iterable[object], separator: str) -> str:
    """Our own cells, each after a separator."""
    return "".join(separator + write_cell(value, separator) for value in values)


def write_cell(value: object, separator: str) -> str:
    """Text that would run as a formula gets an apostrophe."""
    if isinstance(value, str):
        return quoted(f"'{value}" if _FORMULA.match(value) else value, separator)
    return "" if value is None else str(value)


def unescaped(cell: str) -> str:
    """A cell without the apostrophe that `write_cells` may have added."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def quoted(cell: str, separator: str) -> str:
    plain = separator not in cell and not _NEEDS_QUOTES.search(cell)
    return cell if plain else '"{}"'.format(cell.replace('"', '""'))
