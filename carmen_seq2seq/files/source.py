"""The bytes of one input: decompressed, in whole lines, and as far as they can be read."""

import codecs
import io
import os
import select
import stat
import sys
from collections.abc import Iterator
from contextlib import ExitStack, suppress
from itertools import chain
from pathlib import Path
from typing import Any

from xopen import xopen

from carmen_seq2seq.errors import InputError

STDIN = "-"
MAX_RECORD_BYTES = 32 << 20
"""A page of 500 tweets with every expansion is a few megabytes."""
HEAD_BYTES = 1 << 18
PAUSE_SECONDS = 0.2


def too_large(name: str, line: int) -> InputError:
    return InputError(f"{name}:{line}: a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB")


class Source:
    """An open input. `head` is its beginning; once it is read, `damage` says why it ended early."""

    def __init__(self, path: str | Path) -> None:
        self.path = None if str(path) == STDIN else Path(path)
        self.name = "<stdin>" if self.path is None else str(path)
        self.damage: str | None = None
        self._files = ExitStack()

    def __enter__(self) -> "Source":
        with ExitStack() as files:
            named = sys.stdin if self.path is None else files.enter_context(self.path.open("rb"))
            self._descriptor = named.fileno()
            self._regular = stat.S_ISREG(os.fstat(self._descriptor).st_mode)
            self._start = self.position
            self._rest = self._read(files)
            self.head = self._read_head()
            self._files = files.pop_all()
        self.bom = codecs.BOM_UTF8 if self.head.startswith(codecs.BOM_UTF8) else b""
        self.head = self.head.removeprefix(self.bom)
        # A lone carriage return is text inside a tweet, unless the first line ends with one.
        old_mac = b"\r" in self.head.partition(b"\n")[0].rstrip(b"\r")
        self.line_ends = (b"\r", b"\n") if old_mac else (b"\n",)
        return self

    def __exit__(self, *_: object) -> None:
        self._files.close()

    @property
    def position(self) -> int:
        """How many bytes of the file as it is stored have been read. 0 for a pipe."""
        return os.lseek(self._descriptor, 0, os.SEEK_CUR) if self._regular else 0

    def chunks(self) -> Iterator[bytes]:
        """All the bytes after any BOM. An empty chunk says that a pipe has no more for now."""
        return chain([self.head], [b""] if self._paused else [], self._rest)

    def lines(self) -> Iterator[list[bytes]]:
        """Runs of lines, with their ends. An empty run says that a pipe has no more for now."""
        number, held = 1, bytearray()
        for chunk in self.chunks():
            if not chunk:
                yield []
                continue
            lines = self.split(chunk)
            tail = b"" if lines[-1].endswith(self.line_ends) else lines.pop()
            if len(held) + len(lines[0] if lines else tail) > MAX_RECORD_BYTES:
                raise too_large(self.name, number)
            if lines:
                lines[0], held = bytes(held) + lines[0], bytearray()
                number += len(lines)
                yield lines
            held += tail
        if held:
            yield [bytes(held)]

    def split(self, chunk: bytes) -> list[bytes]:
        return chunk.splitlines(keepends=True) if b"\r" in self.line_ends else io.BytesIO(chunk).readlines()

    def _read_head(self) -> bytes:
        head, self._paused = bytearray(), False
        for chunk in self._rest:
            head += chunk
            self._paused = not chunk
            if len(head) >= HEAD_BYTES or (self._paused and b"\n" in head):
                break
        return bytes(head)

    def _open(self, files: ExitStack) -> Any:
        # Opened by descriptor, the file has no name, so its content tells how it is compressed.
        raw = files.enter_context(open(self._descriptor, "rb", closefd=False))  # noqa: SIM115
        stream = files.enter_context(xopen(raw, "rb", threads=0))
        self.compressed = stream is not raw
        return stream

    def _read(self, files: ExitStack) -> Iterator[bytes]:
        stream, done = self._open(files), 0
        # A decompressor that meets damage drops the whole read, so reads are small where it may.
        size = (1 << 16 if self._regular else 1 << 12) if self.compressed else 1 << 20
        try:
            while chunk := stream.read1(size):
                done += len(chunk)
                yield chunk
                if not self._regular and self._is_idle():
                    yield b""
        except Exception as error:  # each decompressor has error classes of its own
            if not self.compressed:
                raise
            cause = "is cut short" if isinstance(error, EOFError) else f"is damaged ({error})"
            self.damage = f"{self.name}: the archive {cause}; everything before that point was read"
            if self._regular and (last := self._salvage(done, size)):
                yield last

    def _salvage(self, done: int, size: int) -> bytes:
        """Read again up to the damage, and its last stretch a byte at a time."""
        last = bytearray()
        os.lseek(self._descriptor, self._start, os.SEEK_SET)
        with suppress(Exception), ExitStack() as files:
            stream = self._open(files)
            while done and (chunk := stream.read1(min(done, size))):
                done -= len(chunk)
            while byte := stream.read1(1):
                last += byte
        return bytes(last)

    def _is_idle(self) -> bool:
        if sys.platform == "win32":  # it cannot wait on a pipe
            return not self.compressed
        return not self.compressed and not select.select([self._descriptor], [], [], PAUSE_SECONDS)[0]
