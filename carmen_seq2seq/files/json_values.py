"""JSON values: splitting a stream of them, and what orjson alone cannot read or write."""

import codecs
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from typing import Any, NamedTuple

import msgspec
import orjson

from carmen_seq2seq.files.encoding import NOT_UTF8
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES, too_large
from carmen_seq2seq.files.source import Source

MAX_NESTING = 1024
"""orjson's limit. A retweet of a quote nests about ten deep."""
TOO_DEEP = f"nested too deeply (the limit is {MAX_NESTING} levels)"
_GAP = re.compile(r"[ \t\r\n,\[\]]*")
_LONGEST_TOKEN = 12
PYTHON_REPR = re.compile(r"""\s*(\[?\{\s*u?'[^']*'\s*:|b'\{"|Status\(_api=)""")
"""How a tweet starts that Python printed as a dict, a list of dicts, bytes or tweepy's object."""

_PREAMBLE = re.compile(
    rb'((?![ \t]*(?:\[\s*[{\]]|"\{))[^{}\r\n]*(?:\r\n|\r(?!\n)|\n)){0,50}?(window\.[\w.]+ = )?'
    rb'(?=[ \t]*(?:\[\s*)?(?:\{\s*"[^"\n]*"\s*:|"\{\\")|(?<= = )\[)'
)
top_level = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode
"""An object whose values are left undecoded."""


def preamble(head: bytes) -> bytes:
    """What stands before a file's JSON: title lines, or the assignment with which X's own export starts."""
    found = _PREAMBLE.match(head)
    return found[0] if found and found[0].strip() and b'":' not in found[0] else b""


class Piece(NamedTuple):
    text: str
    line: int | None = None
    """Where a value starts. None for the text around values."""
    broken: bool = False


def split_values(source: Source, faults: list[str]) -> Iterator[Piece | None]:
    """Values and the text around them after any preamble, with None where a pipe pauses."""
    decoder = codecs.getincrementaldecoder("utf-8")("surrogateescape")
    scan = json.JSONDecoder().raw_decode
    chunks, before = source.chunks(), preamble(source.head)
    if before:
        chunks = chain([next(chunks)[len(before) :]], chunks)
    text, line, depth, ended = "", 1 + before.count(b"\n"), 0, False
    while not ended:
        # The text that failed to parse is doubled, so that a long value is not scanned for every chunk.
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
            yield Piece("\n" if at and not gap and not depth and at < len(text) else gap)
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
                yield Piece(text[at:], broken=True)
                yield from (Piece(decoder.decode(chunk), broken=True) for chunk in chunks)
                yield Piece(decoder.decode(b"", True) + "\n", broken=True)
                return
            if end == len(text) and not ended and text[-1].isdigit():
                break
            if end - at > MAX_RECORD_BYTES:
                raise too_large(f"{source.name}:{line}")
            yield Piece(text[at:end], line)
            at, line = end, line + text.count("\n", at, end)
        text = text[at:]
        if len(text) > MAX_RECORD_BYTES:
            raise too_large(f"{source.name}:{line}")
        if paused:
            yield None
    if depth:
        faults.append(f"{source.name}:{line}: the array's brackets do not match; the file may be cut short")


def _may_go_on(error: Exception, length: int) -> bool:
    """Whether more text could mend a value that failed to parse."""
    return isinstance(error, json.JSONDecodeError) and (
        error.msg.startswith("Unterminated string") or error.pos >= length - _LONGEST_TOKEN
    )


def describe(error: Exception) -> str:
    if isinstance(error, json.JSONDecodeError):
        if PYTHON_REPR.match(error.doc, max(0, error.doc.rfind("\n", 0, error.pos))):
            return "a Python repr, not JSON (write tweets with json.dumps, not with str or print)"
        return f"not valid JSON ({error.msg.removesuffix(' at')} at column {error.colno})"
    if isinstance(error, UnicodeDecodeError):
        return NOT_UTF8
    return TOO_DEEP if isinstance(error, RecursionError) else str(error)


def dumps(value: Any, *, exactly: bool = False) -> bytes:
    if not exactly:
        try:
            return orjson.dumps(value)
        except orjson.JSONEncodeError:  # orjson refuses a lone surrogate, which is half of an emoji.
            pass
    return json.dumps(value, separators=(",", ":")).encode()


def loads(piece: bytes) -> tuple[Any, bool]:
    """A value, and whether it is standard JSON. orjson would write the NaN of one that is not as null."""
    try:
        return msgspec.json.decode(piece), True  # Unlike orjson, it keeps every digit of a long integer.
    except (msgspec.DecodeError, UnicodeError):
        return loads_exactly(piece), False
    except RecursionError:
        try:
            return orjson.loads(piece), True
        except orjson.JSONDecodeError:
            raise ValueError(TOO_DEEP) from None


def keys_of(piece: bytes) -> tuple[str, ...]:
    """An object's keys, in order. Anything else has none."""
    with suppress(ValueError, RecursionError):
        try:
            return tuple(top_level(piece))
        except msgspec.DecodeError:
            return tuple(value) if isinstance(value := loads_exactly(piece), dict) else ()
    return ()


def loads_exactly(piece: bytes) -> Any:
    """Python's parser takes what real archives hold and orjson does not: half an emoji, and NaN."""
    return json.loads(piece.rstrip().decode("utf-8-sig"))
