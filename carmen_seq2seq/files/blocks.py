"""An input cut into blocks of whole lines, for workers to take."""

from bisect import bisect_left
from collections.abc import Iterator
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES, too_large
from carmen_seq2seq.files.source import Source, split_lines


class _Range(NamedTuple):
    """Bytes that are left in their file, where a worker reads them itself."""

    path: Path
    start: int
    size: int

    def read(self) -> bytes:
        try:
            with self.path.open("rb") as file:
                file.seek(self.start)
                data = file.read(self.size)
        except OSError as error:
            raise InputError(f"{self.path}: {error.strerror or error}") from None
        if len(data) < self.size:
            raise InputError(f"{self.path}: the file shrank while it was read")
        return data


class Block(NamedTuple):
    """`first_line` counts from 1. `paused` says that a pipe had no more for now."""

    first_line: int
    line_count: int
    content: list[bytes] | _Range
    line_ends: tuple[bytes, ...]
    paused: bool

    def lines(self) -> list[bytes]:
        """With their ends, which the input's last line may lack."""
        data = self.content.read() if isinstance(self.content, _Range) else b"".join(self.content)
        return split_lines(data, self.line_ends)


def blocks(source: Source, most_bytes: int, most_lines: int) -> Iterator[Block]:
    """A block ends with the line that reaches either limit, however the bytes arrive, or at a pause."""
    stored = source.stored_text()
    held: list[bytes] = []
    # These count bytes of the text: where the block starts, where its last line ends, and how many are read.
    start = last_end = position = 0
    first_line, lines = 1, 0

    def block(end: int, *, paused: bool = False) -> Block:
        nonlocal held, start, first_line, lines
        content: list[bytes] | _Range
        if stored:
            content = _Range(stored[0], stored[1] + start, end - start)
        else:
            content, held = _parted(held, end - start)
        made = Block(first_line, lines, content, source.line_ends, paused)
        start, first_line, lines = end, first_line + lines, 0
        return made

    for chunk in source.chunks():
        if not chunk:
            yield block(last_end, paused=True)
            continue
        ends = list(accumulate(map(len, source.split(chunk)), initial=position))[1:]
        if not chunk.endswith(source.line_ends):
            ends.pop()
        position += len(chunk)
        held += [] if stored else [chunk]
        if (ends[0] if ends else position) - last_end > MAX_RECORD_BYTES:
            raise too_large(f"{source.name}:{first_line + lines}")
        while ends:
            count = min(len(ends), most_lines - lines, bisect_left(ends, start + most_bytes) + 1)
            last_end, lines, ends = ends[count - 1], lines + count, ends[count:]
            if lines == most_lines or last_end - start >= most_bytes:
                yield block(last_end)
    yield block(position)


def _parted(chunks: list[bytes], size: int) -> tuple[list[bytes], list[bytes]]:
    """The first `size` bytes of `chunks`, and the rest."""
    for index, chunk in enumerate(chunks):
        if size < len(chunk):
            return [*chunks[:index], chunk[:size]], [chunk[size:], *chunks[index + 1 :]]
        size -= len(chunk)
    return chunks, []
