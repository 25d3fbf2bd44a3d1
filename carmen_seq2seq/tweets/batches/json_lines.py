"""JSON Lines. A location is spliced into the line's own bytes, so no value is ever written anew."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import orjson

from carmen_seq2seq.files.json_values import TOO_DEEP, describe, dumps, loads_exactly, preamble
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import Batch, Reading, Writing, beyond, gathered
from carmen_seq2seq.tweets.location import Location, free_field
from carmen_seq2seq.tweets.objects import has_field, is_notice, is_user, read_tweet
from carmen_seq2seq.tweets.pages import PAGE_KEYS, Includes, page_items
from carmen_seq2seq.tweets.tweet import Tweet

_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)


def batches(source: Source, reading: Reading, writing: Writing, includes: Any) -> Iterator[Batch]:
    number, titles = 1, len(source.split(preamble(source.head)))
    for lines, paused in gathered(source.lines()):
        if lines and not lines[-1].endswith(source.line_ends):
            lines[-1] += source.line_ends[0]
        numbers: Sequence[int | None] = range(number, number + len(lines))
        if number <= titles:
            numbers = [None if line <= titles else line for line in range(number, number + len(lines))]
        batch = JsonBatch(source, reading, writing, includes, lines, numbers)
        batch.paused = paused
        number += len(lines)
        yield batch


class JsonBatch(Batch):
    """Pieces of text that hold one JSON value each. Those without a line number are only copied.

    `includes` has the tweets' authors and Places, where those are in a file of their own.
    """

    header = Header(("jsonl", "json"))

    def __init__(
        self,
        source: Source,
        reading: Reading,
        writing: Writing,
        includes: Any,
        pieces: list[bytes],
        numbers: Sequence[int | None],
        between: bytes = b"\n",
    ) -> None:
        super().__init__()
        self._name, self._reading, self._pieces, self._numbers = source.name, reading, pieces, numbers
        self._between, self._folders = between, source.partition
        self._keeps_partition = source.partition and writing.is_shared
        self._is_plain = not (includes or source.partition or reading.named_columns)
        """Whether each record is read by itself, which saves a call."""
        self._detail = reading.detail
        self._includes = includes and Includes(includes)
        self._parts: list[bytes] = []
        self._fields: list[tuple[int, str]] = []
        """For each tweet, its index in `_parts` and the key of its location."""

    def _parse(self) -> None:
        for piece, number in zip(self._pieces, self._numbers, strict=True):
            try:
                if number is None or not self._add(piece):
                    self._parts.append(piece)
            except (ValueError, RecursionError) as error:
                self._parts.append(piece)
                self.findings.faults.append(f"{self._name}:{number}: {describe(error)}")
        self._pieces = []

    def _add(self, piece: bytes, from_carmen: bool = False) -> bool:
        try:
            record = orjson.loads(piece)
        except orjson.JSONDecodeError as error:
            if not piece.strip():
                return False
            if "depth" in error.msg or "recursion" in error.msg:
                raise ValueError(TOO_DEEP) from None
            record = loads_exactly(piece)
        if isinstance(record, dict):
            tweet = read_tweet(record, (), self._detail) if self._is_plain else self._read(record)
            if tweet is not None:
                self._add_tweet(piece, record, tweet, from_carmen)
                return True
            if self._add_page(piece, record):
                return True
            self._count_other(record)
        elif isinstance(record, str) and record.startswith('{"'):
            self._add_string(piece, record)
            return True
        else:
            self.findings.unknown += 1
        return False

    def _add_string(self, piece: bytes, text: str) -> None:
        """Carmen's command writes each tweet as a string that holds its JSON. It is written as that JSON."""
        inner = text.replace("\n", " ").encode(errors="backslashreplace") + piece[len(piece.rstrip()) :]
        if not self._add(inner, from_carmen=True):
            self._parts.append(inner)

    def _add_tweet(
        self, piece: bytes, record: dict[str, Any], tweet: Tweet, from_carmen: bool = False
    ) -> None:
        if self._keeps_partition and (more := self._partition(record)):
            start, _, end = piece.rpartition(b"}")
            piece = b"%b,%b%b" % (start, dumps(more)[1:], end)
        self.tweets.append(tweet)
        # Carmen gives `location` to only some tweets, and all of them must get the same key from us.
        self._fields.append(
            (len(self._parts), free_field(record, own_location=from_carmen or is_user(record)))
        )
        self._parts.append(piece)

    def _count_other(self, record: dict[str, Any]) -> None:
        if is_notice(record):
            self.findings.notices += 1
        else:
            self.findings.unknown += 1
            self._note_fields(record)

    def _add_page(self, piece: bytes, record: dict[str, Any]) -> bool:
        if record.keys().isdisjoint(PAGE_KEYS):
            return False
        # orjson rounds integers past 64 bits, and writes NaN and Infinity as null.
        exactly = b"0" * 20 in piece.translate(_DIGITS) or b"NaN" in piece or b"Infinity" in piece
        items = page_items(loads_exactly(piece) if exactly else record) or []
        tweets = [self._read(item) for item in items]
        if not any(tweet is not None for tweet in tweets):
            return False
        texts, size = [], 0
        for item in items:
            texts.append(dumps(item, exactly=exactly))
            if (size := size + len(texts[-1])) > 4 * MAX_RECORD_BYTES:
                raise ValueError(f"a page grows past {4 * MAX_RECORD_BYTES >> 20} MB when it is taken apart")
        for item, tweet, text in zip(items, tweets, texts, strict=True):
            if tweet is None:
                self._parts.append(text)
            else:
                self._add_tweet(text, item, tweet)
            self._parts.append(self._between)
        self._parts[-1] = piece[len(piece.rstrip()) :]
        return True

    def _read(self, record: dict[str, Any]) -> Tweet | None:
        reading = self._reading
        if self._includes:
            record = self._includes.joined(record, nested=True)
        if self._folders and record:
            record = record | self._partition(record)
        tweet = read_tweet(
            record, reading.columns, reading.detail, reading.prefer_column, reading.group_column
        )
        if reading.named_columns and tweet is not None:
            self._note_fields(record)
        return tweet

    def _partition(self, record: dict[str, Any]) -> dict[str, Any]:
        return {name: one.value for name, one in beyond(self._folders, record).items()}

    def _note_fields(self, record: dict[str, Any]) -> None:
        missing = self.findings.missing_fields
        wanted = self._reading.named_columns if missing is None else missing
        self.findings.missing_fields = {name for name in wanted if not has_field(record, name)}

    def tweet_texts(self) -> list[bytes]:
        """The JSON of each tweet, after `parse`."""
        return [self._parts[index] for index, _ in self._fields]

    def render(self, locations: Sequence[Location | None]) -> bytes:
        parts = self._parts
        for (index, field), location in zip(self._fields, locations, strict=True):
            text = parts[index]
            end = text.rindex(b"}")
            parts[index] = text[:end] + (_member(field, location) + text[end + 1 :])
        return b"".join(parts)


@lru_cache(maxsize=1 << 14)
def _member(field: str, location: Location | None) -> bytes:
    return b',"%b":%b}' % (field.encode(), orjson.dumps(location and location.fields))
