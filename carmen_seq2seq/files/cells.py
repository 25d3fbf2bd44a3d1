"""Cells of a CSV or TSV file, written so that a spreadsheet keeps text as text."""

import re
from collections.abc import Iterable, Sequence
from itertools import compress, count, repeat
from operator import contains

from carmen_seq2seq.files.encoding import is_decoded

_FORMULA = re.compile(r"'*\s*[=+\-@]")
# Spreadsheets in many countries split at semicolons, whatever the file was written with.
_QUOTED_MARKS = '"\n\r;\t'
_NEEDS_QUOTES = re.compile(f"[{_QUOTED_MARKS}]")
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
"""R stops reading at a NUL. UTF-8 cannot hold the half of an emoji that is left where a field was cut."""


def write_cells(values: Iterable[object], separator: str) -> str:
    """Our own cells, each after a separator."""
    return "".join([separator + write_cell(value, separator) for value in values])


def write_column(values: Sequence[object], separator: str) -> list[str]:
    """`write_cell` for each value, without what cannot be stored. Most cells are seen to need no call."""
    texts = ["" if value is None else str(value) for value in values]
    if (whole := "".join(texts)).isalnum():
        return texts
    if "\0" in whole or not is_decoded(whole):  # These go first, or a formula behind one would not be seen.
        values = [_UNSTORABLE.sub("", value) if isinstance(value, str) else value for value in values]
        return [write_cell(value, separator) for value in values]
    rows = {row for row, text in enumerate(texts) if text and not text[0].isalnum()}
    for mark in (mark for mark in _QUOTED_MARKS + separator if mark in whole):
        rows.update(compress(count(), map(contains, texts, repeat(mark))))
    for row in rows:
        texts[row] = write_cell(values[row], separator)
    return texts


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
