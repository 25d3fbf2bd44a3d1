"""Rendered batches joined into one output."""

from typing import Any, BinaryIO, NamedTuple

from carmen_seq2seq.errors import OptionError


class Header(NamedTuple):
    """What an output has once. Inputs can share an output if their `layout` is equal."""

    formats: tuple[str, ...]
    """The formats that the output's name may claim, the usual one first."""
    layout: Any = None
    text: bytes = b""
    int96: bool = False
    """Whether Parquet's timestamps are to be of the INT96 type."""


class Sink:
    """Writes to `file`, whose name claims the format `named`, if any."""

    def __init__(self, file: BinaryIO, named: str | None) -> None:
        self._file, self._named = file, named
        self._first: tuple[str, Header] | None = None
        self._parquet: Any = None

    def __enter__(self) -> "Sink":
        return self

    def __exit__(self, *_: object) -> None:
        if self._parquet is not None:
            self._parquet.close()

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
            self._file.write(records)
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
            self._parquet = open_writer(self._file, records.schema, int96=header.int96)
        else:
            self._file.write(header.text)
