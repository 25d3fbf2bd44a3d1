"""The bytes of one file, pipe or archive member: decompressed, and as far as they can be read."""

import io
import os
import select
import stat
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, closing, suppress
from typing import Any

from carmen_seq2seq.files.compression import ChunkReader, bz2_on_cores, decompressed, is_large_bz2

PAUSE_SECONDS = 0.2


class Stream:
    """Reads a file descriptor, or the chunks of a member. Once read, `damage` says why it ended early."""

    def __init__(self, origin: int | Iterable[bytes], files: ExitStack) -> None:
        self._origin, self._files = origin, files
        self._descriptor = origin if isinstance(origin, int) else -1
        self.is_member = not isinstance(origin, int)
        self.is_file = not self.is_member and stat.S_ISREG(os.fstat(self._descriptor).st_mode)
        self.compressed = False
        self.damage: Exception | None = None
        self._start = self.position

    @property
    def position(self) -> int:
        """How many bytes of the file as it is stored have been read. 0 for a pipe or a member."""
        return os.lseek(self._descriptor, 0, os.SEEK_CUR) if self.is_file else 0

    def chunks(self) -> Iterator[bytes]:
        """An empty chunk says that a pipe has no more for now."""
        done = size = skipped = 0
        if self.is_file and not self._start and is_large_bz2(self._descriptor):
            self.compressed = True
            quick = self._files.enter_context(closing(bz2_on_cores(self._descriptor)))
            skipped, is_whole = yield from quick
            if is_whole:
                return
            os.lseek(self._descriptor, 0, os.SEEK_SET)  # The exact reader tells what is wrong, or goes on.
        try:
            stream = self._open(self._files)
            # A decompressor that meets damage drops the whole read, so reads are small where it may.
            is_careful = self.compressed and not self.is_file
            size = 1 << 18 if not is_careful else 1 << 16 if self.is_member else 1 << 12
            while chunk := stream.read1(size):
                done += len(chunk)
                if done > skipped:
                    yield chunk[skipped - done :]
                if self._is_idle():
                    yield b""
        except Exception as error:  # Each decompressor has error classes of its own.
            if not (self.compressed or self.is_member):
                raise
            self.damage = error
            if self.is_file and not skipped and (last := self._salvage(done, size)):
                yield last

    def _open(self, files: ExitStack) -> Any:
        # Neither file object has a name, so only the content tells how it is compressed.
        if isinstance(self._origin, int):
            raw = files.enter_context(open(self._origin, "rb", closefd=False))  # noqa: SIM115
        else:
            raw = io.BufferedReader(ChunkReader(self._origin))
        stream = decompressed(raw, files)
        self.compressed = stream is not raw
        return stream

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
        if self.is_file or self.is_member or self.compressed:
            return False
        if sys.platform == "win32":  # Windows cannot wait on a pipe.
            return True
        return not select.select([self._descriptor], [], [], PAUSE_SECONDS)[0]
