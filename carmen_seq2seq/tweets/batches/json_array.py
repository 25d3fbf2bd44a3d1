"""JSON that is not one value a line: arrays of any size, and indented objects one after another."""

import re
from collections.abc import Iterator
from typing import Any

from carmen_seq2seq.files.encoding import encode
from carmen_seq2seq.files.json_values import preamble, split_values
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import BATCH_BYTES, BATCH_RECORDS, Batch
from carmen_seq2seq.tweets.batches.json_lines import JsonBatch
from carmen_seq2seq.tweets.options import Reading, Writing

_INDENT = re.compile(rb"[\r\n][ \t\r\n]*")


def batches(source: Source, reading: Reading, writing: Writing, includes: Any) -> Iterator[Batch]:
    # Arrays cannot follow one another in a file, but their items can, as lines.
    is_among_others = writing.is_shared and (writing.has_several_inputs or bool(source.member))
    as_lines = writing.into == "jsonl" or is_among_others
    before = preamble(source.head)
    between = b",\n" if not as_lines and source.head[len(before) :].lstrip().startswith(b"[") else b"\n"
    # An output that is named as JSON must be nothing else.
    pieces: list[bytes] = [] if writing.into or as_lines else [before]
    numbers: list[int | None] = [None] * len(pieces)
    faults: list[str] = []
    size = 0

    def batch(*, paused: bool) -> Batch:
        made = JsonBatch(source, reading, writing, includes, [(pieces[:], numbers[:])], between)
        made.paused, made.findings.faults = paused, faults[:]
        if not as_lines:
            made.header = Header(("json",))
        del pieces[:], numbers[:], faults[:]
        return made

    for piece in split_values(source, faults):
        if piece is not None and (piece.line or piece.broken or not as_lines):
            text = encode(piece.text)
            pieces.append(_INDENT.sub(b"", text) + b"\n" if as_lines and piece.line else text)
            numbers.append(piece.line)
            size += len(text)
        if piece is None or size >= BATCH_BYTES or len(pieces) >= 2 * BATCH_RECORDS:
            yield batch(paused=piece is None)
            size = 0
    yield batch(paused=False)
