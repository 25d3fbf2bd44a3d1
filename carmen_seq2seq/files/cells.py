"""Cells of a CSV or TSV file, written so that a spreadsheet keeps text as text."""

import re
from collections.abc import Iterable

_FORMULA = re.compile(r"'*\s*[=+\-@]")


def write_cells(values: Iterable[object], separator: str) -> str:
    """Our own cells, each after a separator. Text that would run as a formula gets an apostrophe."""
    line = ""
    for value in values:
        cell = "" if value is None else str(value)
        line += separator + quoted(
            f"'{cell}" if isinstance(value, str) and _FORMULA.match(cell) else cell, separator
        )
    return line


def unescaped(cell: str) -> str:
    """A cell without the apostrophe that `write_cells` may have added."""
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell


def quoted(cell: str, separator: str) -> str:
    # Spreadsheets in many countries split at semicolons, whatever the file was written with.
    plain = not any(mark in cell for mark in (separator, '"', "\n", "\r", ";", "\t"))
    return cell if plain else '"{}"'.format(cell.replace('"', '""'))
