"""One input, opened: its beginning, and then its text as UTF-8."""

import codecs
import io
import re
import sys
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path
from typing import IO

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.encoding import Transcoder
from carmen_seq2seq.files.folders import Partition
from carmen_seq2seq.files.stream import Stream

STDIN = "-"
HEAD_BYTES = 1 << 18
_BINARY_FORMATS = {
    "parquet": re.compile(rb"PAR1"),
    "zip": re.compile(rb"PK(\x03\x04|\x05\x06)"),
    "tar": re.compile(rb".{257}ustar(\0|  \0)", re.DOTALL),
}
_JSON = re.compile(rb'[\s\[]*\{\s*"')
_FIRST_ROW_ENDS_WITH_CR = re.compile(rb'([^"\r\n]|"[^"]*")*\r[^\r\n]')


class Source:
    """An input to open with `with`. `head` is its beginning; after reading, `damage` says why it ended early.

    Text is converted to UTF-8 from `encoding`, which is detected if it is None.
    """

    def __init__(self, path: str | Path, encoding: str | None = None) -> None:
        self.path = None if str(path) == STDIN else Path(path)
        self.name = "<stdin>" if self.path is None else str(path)
        self.encoding = encoding
        self.head = b""
        self.member: tuple[str, ...] = ()
        """The names that lead from a file to this member of it. It is empty for the file itself."""
        self.partition: Partition = {}
        """The columns that folders such as ``lang=en/`` give this file."""
        self.is_sheet = False
        """Whether this is a workbook's sheet as CSV, in which text that looks like a formula is escaped."""
        self.encoding_error: InputError | None = None
        """Why the beginning could not be converted. `head` then has the raw bytes, and reading raises."""
        self._content: Iterable[bytes] | None = None
        self._files = ExitStack()

    def inside(self, name: str, content: Iterable[bytes], *, is_sheet: bool = False) -> "Source":
        """A member of this archive or workbook."""
        source = Source(Path(self.name, name.lstrip("/")), "utf-8" if is_sheet else self.encoding)
        source.member, source.is_sheet, source._content = (*self.member, name), is_sheet, content
        return source

    def __enter__(self) -> "Source":
        with ExitStack() as files:
            if self._content is not None:
                self._stream = Stream(self._content, files)
            else:
                file = sys.stdin if self.path is None else files.enter_context(self.path.open("rb"))
                self._stream = Stream(file.fileno(), files)
            self._read_head(self._stream.chunks())
            self.binary_format = next((k for k, v in _BINARY_FORMATS.items() if v.match(self.head)), None)
            # JSON is Unicode by definition, so a stray byte in it is a fault and tells no encoding.
            as_it_is = self.binary_format or (self.encoding is None and _JSON.match(self.head))
            self._text = Transcoder(self.name, "utf-8" if as_it_is else self.encoding)
            try:
                self._read_head(self._text.convert(self.chunks()))
            except InputError as error:
                self.encoding_error = error
            self._files = files.pop_all()
        # Excel needs a BOM to see that a table which it saved in another encoding is now UTF-8.
        has_bom = self.head.startswith(codecs.BOM_UTF8) or self._text.changes_bytes or self.is_sheet
        self.bom = codecs.BOM_UTF8 if has_bom else b""
        self.head = self.head.removeprefix(codecs.BOM_UTF8)
        # A lone carriage return is text inside a tweet, unless the first line or row ends with one.
        first_line = self.head.partition(b"\n")[0].rstrip(b"\r")
        old_mac = b"\r" in first_line or _FIRST_ROW_ENDS_WITH_CR.match(self.head[:8192])
        self.line_ends = (b"\r", b"\n") if old_mac else (b"\n",)
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    @property
    def position(self) -> int:
        """How many bytes of the file as it is stored have been read. 0 for a pipe or a member."""
        return self._stream.position

    @property
    def damage(self) -> str | None:
        error = self._stream.damage or (EOFError() if self._text.is_cut else None)
        return None if error is None else describe_damage(self.name, error)

    @property
    def is_assumed_cp1252(self) -> bool:
        """Whether the text so far was read as Windows-1252, which other code pages can be taken for."""
        return self.encoding is None and self._text.encoding == "cp1252"

    def chunks(self) -> Iterator[bytes]:
        """All the bytes after any BOM. An empty chunk says that a pipe has no more for now."""
        if self.encoding_error:
            raise self.encoding_error
        return chain(filter(None, [self.head]), [b""] if self._paused else [], self._rest)

    def split(self, chunk: bytes) -> list[bytes]:
        return split_lines(chunk, self.line_ends)

    def stored_text(self) -> tuple[Path, int] | None:
        """The file that holds the bytes of `chunks` as they are, and where in it they start, if one does."""
        is_as_stored = self._text.encoding and not self._text.changes_bytes and not self._stream.compressed
        if self.path and self._stream.is_file and is_as_stored:
            path = self.path.resolve()  # In another process, /dev/stdin is another file.
            if path.is_file() and Path("/dev/fd") not in path.parents:
                return path, len(self.bom)
        return None

    @contextmanager
    def seekable(self) -> Iterator[tuple[IO[bytes], int]]:
        """The input as a file, and its size, for formats whose index is at the end. It may be a copy."""
        if self.path is not None and self._stream.is_file and not self._stream.compressed:
            with self.path.open("rb") as file:
                yield file, self.path.stat().st_size
        else:
            with tempfile.TemporaryFile() as copy:
                copy.writelines(self.chunks())
                yield copy, copy.tell()

    def _read_head(self, chunks: Iterator[bytes]) -> None:
        head, self._paused = bytearray(), False
        for chunk in chunks:
            head += chunk
            self._paused = not chunk
            if len(head) >= HEAD_BYTES or (self._paused and b"\n" in head):
                break
        self.head, self._rest = bytes(head), chunks


def split_lines(text: bytes, line_ends: tuple[bytes, ...]) -> list[bytes]:
    return text.splitlines(keepends=True) if b"\r" in line_ends else io.BytesIO(text).readlines()


def describe_damage(name: str, error: Exception) -> str:
    cause = "is cut short" if isinstance(error, EOFError) else f"is damaged ({error})"
    return f"{name}: the archive {cause}; everything before that point was read"
