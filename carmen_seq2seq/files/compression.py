"""Compression, and decompression that reports damage wherever in the file it is."""

import bz2
import io
import lzma
import os
from collections.abc import Callable, Generator, Iterable
from contextlib import AbstractContextManager, ExitStack, nullcontext, suppress
from typing import Any, BinaryIO

from xopen import xopen

from carmen_seq2seq.cores import usable_cores

COMPRESSIONS = (".gz", ".bz2", ".xz", ".zst")
LARGE_BZ2_BYTES = 256 << 10
_DECOMPRESSORS: dict[bytes, Callable[[], Any]] = {
    b"BZh": bz2.BZ2Decompressor,
    b"\xfd7zXZ\0": lambda: lzma.LZMADecompressor(lzma.FORMAT_XZ),
}


def decompressed(raw: io.BufferedReader, files: ExitStack) -> Any:
    """A stream with `read1`, which is `raw` itself unless its first bytes say that it is compressed."""
    for magic, decompressor in _DECOMPRESSORS.items():
        if raw.peek(len(magic)).startswith(magic):
            return _Streams(raw, decompressor)
    return files.enter_context(xopen(raw, "rb", threads=0))


def is_large_bz2(descriptor: int) -> bool:
    """For a file that is read from its start."""
    start = os.read(descriptor, 3)
    os.lseek(descriptor, 0, os.SEEK_SET)
    return start == b"BZh" and os.fstat(descriptor).st_size >= LARGE_BZ2_BYTES


def bz2_on_cores(descriptor: int) -> Generator[bytes, None, tuple[int, bool]]:
    """Unpack a bz2 file's blocks side by side. Return how many bytes that gave, and whether they were all.

    The library stops at damage, and also at padding between streams, where it raises nothing.
    """
    from indexed_bzip2 import IndexedBzip2File

    done = 0
    # With one thread, it would give a block's bytes before it has checked them.
    with (
        suppress(RuntimeError, ValueError),
        IndexedBzip2File(descriptor, max(2, min(8, usable_cores()))) as file,
    ):
        while chunk := file.read1(1 << 20):
            done += len(chunk)
            yield chunk
            os.lseek(descriptor, file.tell_compressed() // 8, os.SEEK_SET)  # The progress bar reads this.
        return done, file.tell_compressed() // 8 == os.fstat(descriptor).st_size
    return done, False


def compressing(file: BinaryIO, suffix: str) -> AbstractContextManager[Any]:
    """A stream into `file`, which stays open. `suffix` is one of `COMPRESSIONS`, or empty."""
    return xopen(file, "wb", threads=0, format=suffix.lower()[1:]) if suffix else nullcontext(file)


class _Streams:
    """Reads bz2 or xz streams that follow one another.

    `bz2.open` and `lzma.open` take a damaged later stream, or xz's padding, for the end of the file.
    """

    def __init__(self, raw: io.BufferedReader, new_decompressor: Callable[[], Any]) -> None:
        self._raw, self._new_decompressor = raw, new_decompressor
        self._decompressor = new_decompressor()

    def read1(self, size: int) -> bytes:
        while True:
            data = b""
            if self._decompressor.eof:
                data = self._decompressor.unused_data
                while not (data := data.lstrip(b"\0")):  # Zero bytes between streams are padding.
                    if not (data := self._raw.read1()):
                        return b""
                self._decompressor = self._new_decompressor()
            elif self._decompressor.needs_input and not (data := self._raw.read1()):
                raise EOFError
            if chunk := self._decompressor.decompress(data, size):
                return chunk


class ChunkReader(io.RawIOBase):
    """Chunks of bytes as a file that can be read once."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        self._chunks, self._left = filter(None, chunks), memoryview(b"")

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        self._left = self._left or memoryview(next(self._chunks, b""))
        size = min(len(buffer), len(self._left))
        buffer[:size], self._left = self._left[:size], self._left[size:]
        return size
