"""The sheets of an Excel workbook, each as the CSV file that Excel would save."""

import re
import tempfile
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from functools import lru_cache
from typing import IO, Any

import orjson

from carmen_seq2seq.errors import InputError, require_extra
from carmen_seq2seq.files.cells import write_cells
from carmen_seq2seq.files.limits import check_expansion
from carmen_seq2seq.files.source import Source

MAX_ROWS = 1 << 20
"""Excel's own limit."""
MAX_SHARED_BYTES = 1 << 30
"""Sheets are streamed, but their strings and styles are held in memory."""
_PADDED = re.compile(r"0+(?:[- ]0+)*")
"""A number format that adds leading zeros, as for a ZIP code (00000) or a longer postcode (00000-0000)."""
_UNSHOWN = re.compile(r'\[[^]]*]|["\\]')
"""A format's conditions, colours and locale, and the marks around its literal text."""


def is_workbook(archive: zipfile.ZipFile) -> bool:
    return "xl/workbook.xml" in archive.namelist()


def sheets(source: Source, archive: zipfile.ZipFile, file: IO[bytes], size: int) -> Iterator[Source]:
    require_extra("excel", "openpyxl")
    import openpyxl

    shared = sum(
        part.file_size for part in archive.infolist() if not part.filename.startswith("xl/worksheets/")
    )
    if shared > MAX_SHARED_BYTES:
        raise InputError(
            f"{source.name}: its text is past the limit of {MAX_SHARED_BYTES >> 30} GB; save it as CSV"
        )
    with _reading(source):
        workbook = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    for sheet in workbook.worksheets:
        # Every row is as wide as the widest, which is known only after the last.
        with tempfile.TemporaryFile() as rows:
            with _reading(source):
                width = _store_rows(sheet, rows, source, size)
            if width:
                yield source.inside(f"{sheet.title}.csv", _padded(rows, width), is_sheet=True)


@contextmanager
def _reading(source: Source) -> Iterator[None]:
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # openpyxl warns of styles and extensions, which are not read.
            yield
    except InputError:
        raise
    except Exception as error:  # openpyxl has no error class for a damaged file.
        raise InputError(f"{source.name}: not a whole Excel workbook ({error})") from None


def _store_rows(sheet: Any, rows: IO[bytes], source: Source, size: int) -> int:
    """Write each row's width and text as a line of JSON, and return the largest width."""
    sheet.reset_dimensions()  # Some programs declare a smaller range than they fill.
    width = 0
    for number, row in enumerate(sheet.iter_rows(), 1):
        if number > MAX_ROWS:
            raise InputError(f"{source.name}: a sheet is past the limit of {MAX_ROWS:,} rows")
        cells = list(map(_shown, row))
        while cells and cells[-1] is None:
            cells.pop()
        width = max(width, len(cells))
        rows.write(orjson.dumps([len(cells) or 1, write_cells(cells, ",")[1:]]) + b"\n")
        check_expansion(source.name, size, rows.tell() + number * width)
    return width


def _shown(cell: Any) -> object:
    """A cell's value, with the zeros and the hours that Excel shows."""
    value = cell.value
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    for shape in _padded_shapes(cell.number_format) if type(value) is int and value >= 0 else ():
        if len(digits := str(value).zfill(shape.count("0"))) == shape.count("0"):
            return shape.replace("0", "{}").format(*digits)
    return value


@lru_cache(256)
def _padded_shapes(number_format: str) -> list[str]:
    """A format may have sections for short and long codes, as in [<=99999]00000;00000-0000."""
    sections = _UNSHOWN.sub("", number_format).split(";")
    return sorted(filter(_PADDED.fullmatch, sections), key=len)


def _padded(rows: IO[bytes], width: int) -> Iterator[bytes]:
    rows.seek(0)
    while lines := rows.readlines(1 << 12):
        yield "".join(f"{text}{',' * (width - n)}\n" for n, text in map(orjson.loads, lines)).encode()
