"""Rendered batches joined into one output."""

import io
from collections.abc import Sequence
from contextlib import ExitStack
from typing import Any, BinaryIO, NamedTuple

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.files.compression import compressing

_EMPTY_ZSTD_FRAME = bytes.fromhex("28b52ffd2000010000")
"""For no text the library writes nothing, which readers take for a file that was cut short."""


class Header(NamedTuple):
    """What an output has once. Inputs can share an output if their `layout` is equal."""

    formats: tuple[str, ...]
    """The formats that the output's name may claim, the usual one first."""
    layout: Any = None
    text: bytes = b""
    int96: bool = False
    """Whether Parquet's timestamps are to be of the INT96 type."""
    columns: Sequence[str] = ()
    """A table's columns. A location's own may be left out."""


def packed(records: Any, compression: str) -> Any:
    """Text as a compressed stream of its own, so that workers can share that work.

    Each of the formats lets streams follow one another in a file.
    """
    is_text = isinstance(records, bytes) and records
    return _compressed(records, compression) if compression and is_text else records


def _compressed(text: bytes, compression: str) -> bytes:
    with compressing(buffer := io.BytesIO(), compression) as file:
        file.write(text)
    return buffer.getvalue() or _EMPTY_ZSTD_FRAME


class Sink:
    """Writes `packed` batches to `file`, whose name claims the format `named`, if any, and `compression`."""

    def __init__(self, file: BinaryIO, named: str | None, compression: str = "") -> None:
        self._file, self._named, self._compression = file, named, compression
        self._first: tuple[str, Header] | None = None
        self._parquet: Any = None
        self._is_empty, self._writers = True, ExitStack()

    def __enter__(self) -> "Sink":
        return self

    def __exit__(self, *_: object) -> None:
        self._writers.close()
        if self._compression and self._is_empty and self._parquet is None:
            self._file.write(_compressed(b"", self._compression))

    def write(self, input_name: str, header: Header | None, records: Any) -> None:
        if header is None:
            return
        if self._first is None:
            self._start(input_name, header, records)
        elif (header.formats, header.layout) != (self._first[1].formats, self._first[1].layout):
            raise OptionError(
                f"{input_name} and {self._first[0]} differ in format or columns, so they cannot share "
                "an output; name a folder, as in -o located/"
            )
        if self._parquet is None:
            self._write(records)
        elif records.num_rows:
            self._parquet.write_table(records)

    def _start(self, input_name: str, header: Header, records: Any) -> None:
        if self._named not in (None, "text", *header.formats):
            raise OptionError(
                f"{input_name} is written as .{header.formats[0]}, not .{self._named}: "
                "only JSON can change its format, so name the output to match"
            )
        self._first = input_name, header
        if header.formats == ("parquet",):
            from carmen_seq2seq.files.parquet import open_writer

            if self._file.isatty():
                raise OptionError("Parquet cannot be shown in a terminal; name an output with -o")
            file = self._writers.enter_context(compressing(self._file, self._compression))
            self._parquet = self._writers.enter_context(open_writer(file, records.schema, int96=header.int96))
        else:
            self._write(packed(header.text, self._compression))

    def _write(self, data: bytes) -> None:
        self._file.write(data)
        self._is_empty = self._is_empty and not data
