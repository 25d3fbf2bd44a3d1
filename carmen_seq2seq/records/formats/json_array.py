"""JSON that is not one value a line: arrays of any size, and indented objects one after another."""

import codecs
import json
import re
from collections.abc import Iterator
from typing import NamedTuple

from carmen_seq2seq.records.formats.batch import BATCH_BYTES, BATCH_RECORDS, Batch, Header, Reading
from carmen_seq2seq.records.formats.json_lines import JsonBatch, describe
from carmen_seq2seq.records.source import MAX_RECORD_BYTES, Source, too_large

_GAP = re.compile(r"[ \t\r\n,\[\]]*")
_INDENT = re.compile(rb"[\r\n][ \t\r\n]*")
_LONGEST_TOKEN = 12


class _Piece(NamedTuple):
    text: str
    line: int | None = None
    """Where a value starts. None for the text around values."""
    broken: bool = False


def batches(source: Source, reading: Reading) -> Iterator[Batch]:
    as_lines = reading.into == "jsonl"
    between = b",\n" if not as_lines and source.head.lstrip().startswith(b"[") else b"\n"
    pieces: list[bytes] = []
    numbers: list[int | None] = []
    faults: list[str] = []
    size = 0

    def batch(*, paused: bool) -> Batch:
        made = JsonBatch(source.name, reading.column, pieces[:], numbers[:], between)
        made.paused, made.faults = paused, faults[:]
        if not as_lines:
            made.header = Header(("json",))
        del pieces[:], numbers[:], faults[:]
        return made

    for piece in _pieces(source, faults):
        if piece is not None and (piece.line or piece.broken or not as_lines):
            text = piece.text.encode(errors="surrogateescape")
            pieces.append(_INDENT.sub(b"", text) + b"\n" if as_lines and piece.line else text)
            numbers.append(piece.line)
            size += len(text)
        if piece is None or size >= BATCH_BYTES or len(pieces) >= 2 * BATCH_RECORDS:
            yield batch(paused=piece is None)
            size = 0
    yield batch(paused=False)


def _pieces(source: Source, faults: list[str]) -> Iterator[_Piece | None]:
    """Values and the text around them, with None where a pipe pauses."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    scan = json.JSONDecoder().raw_decode
    chunks = source.chunks()
    text, line, depth, ended = "", 1, 0, False
    while not ended:
        # Twice what failed to parse, so that a long value is not scanned again for every chunk.
        more, paused, wanted = [], False, len(text)
        while wanted >= 0 and not (paused or ended):
            chunk = next(chunks, None)
            ended, paused = chunk is None, chunk == b""
            more.append(decoder.decode(chunk or b"", ended))
            wanted -= len(more[-1])
        text, at = text + "".join(more), 0
        while True:
            gap = _GAP.match(text, at)[0]  # type: ignore[index]
            # Pages that follow one another with nothing between must still come apart as lines.
            yield _Piece("\n" if at and not gap and not depth and at < len(text) else gap)
            at, line, depth = at + len(gap), line + gap.count("\n"), depth + gap.count("[") - gap.count("]")
            if at == len(text):
                break
            try:
                end = scan(text, at)[1]
            except (ValueError, RecursionError) as error:
                if _may_go_on(error, len(text)) and (not ended or len(text) - at > MAX_RECORD_BYTES):
                    break
                line += text.count("\n", at, getattr(error, "pos", at))
                faults.append(f"{source.name}:{line}: {describe(error)}; nothing after it was located")
                yield _Piece(text[at:], broken=True)
                yield from (_Piece(decoder.decode(chunk), broken=True) for chunk in chunks)
                yield _Piece(decoder.decode(b"", True) + "\n", broken=True)
                return
            if end == len(text) and not ended and text[-1].isdigit():
                break
            if end - at > MAX_RECORD_BYTES:
                raise too_large(source.name, line)
            yield _Piece(text[at:end], line)
            at, line = end, line + text.count("\n", at, end)
        text = text[at:]
        if len(text) > MAX_RECORD_BYTES:
            raise too_large(source.name, line)
        if paused:
            yield None
    if depth:
        faults.append(f"{source.name}:{line}: the array's brackets do not match; the file may be cut short")


def _may_go_on(error: Exception, length: int) -> bool:
    """Whether more text could mend a value that failed to parse."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated string") or error.pos >= length - _LONGEST_TOKEN
    )
