"""JSON Lines. A location is spliced into the line's own bytes, so no value is ever written anew."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import Any

import orjson

from carmen_seq2seq.files.json_values import TOO_DEEP, describe, dumps, loads_exactly
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import MAX_RECORD_BYTES, Source
from carmen_seq2seq.files.tables import find_column
from carmen_seq2seq.tweets.batches.batch import Batch, Reading, gathered
from carmen_seq2seq.tweets.columns import PROFILE, TweetColumns
from carmen_seq2seq.tweets.location import Location, free_field
from carmen_seq2seq.tweets.pages import page_items
from carmen_seq2seq.tweets.tweet import Tweet, as_object, as_text, is_user, read_tweet

_DIGITS = bytes.maketrans(b"123456789", b"0" * 9)


def batches(source: Source, reading: Reading) -> Iterator[Batch]:
    number = 1
    for lines, paused in gathered(source.lines()):
        if lines and not lines[-1].endswith(source.line_ends):
            lines[-1] += source.line_ends[0]
        batch = JsonBatch(source.name, reading.column, lines, range(number, number + len(lines)))
        batch.paused = paused
        number += len(lines)
        yield batch


class JsonBatch(Batch):
    """Pieces of text that hold one JSON value each. Those without a line number are only copied."""

    header = Header(("jsonl", "json"))

    def __init__(
        self,
        name: str,
        column: str | None,
        pieces: list[bytes],
        numbers: Sequence[int | None],
        between: bytes = b"\n",
    ) -> None:
        super().__init__()
        self._name, self._column, self._pieces, self._numbers = name, column, pieces, numbers
        self._between = between
        self._parts: list[bytes] = []
        self._fields: list[tuple[int, str]] = []
        """For each tweet, its index in `_parts` and the key of its location."""

    def parse(self) -> None:
        for piece, number in zip(self._pieces, self._numbers, strict=True):
            try:
                if number is None or not self._add(piece):
                    self._parts.append(piece)
            except (ValueError, RecursionError) as error:
                self._parts.append(piece)
                self.faults.append(f"{self._name}:{number}: {describe(error)}")
        self._pieces = []

    def _add(self, piece: bytes) -> bool:
        try:
            record = orjson.loads(piece)
        except orjson.JSONDecodeError as error:
            if not piece.strip():
                return False
            if "depth" in error.msg or "recursion" in error.msg:
                raise ValueError(TOO_DEEP) from None
            record = loads_exactly(piece)
        if isinstance(record, dict):
            if (tweet := self._read(record)) is not None:
                self._add_tweet(piece, record, tweet)
                return True
            if self._add_page(piece, record):
                return True
        self.others += 1
        return False

    def _add_tweet(self, piece: bytes, record: dict[str, Any], tweet: Tweet) -> None:
        self.tweets.append(tweet)
        self._fields.append((len(self._parts), free_field(record, own_location=is_user(record))))
        self._parts.append(piece)

    def _add_page(self, piece: bytes, record: dict[str, Any]) -> bool:
        if record.keys().isdisjoint(("data", "statuses")):
            return False
        exactly = b"0" * 20 in piece.translate(_DIGITS)  # orjson rounds integers past 64 bits
        exactly = exactly or b"NaN" in piece or b"Infinity" in piece  # and writes these as null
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
        is_row = "user_location" in record or "author.location" in record  # of a table that was saved as JSON
        if is_row and not isinstance(record.get("user"), dict):
            tweet: Tweet | None = _columns(tuple(record)).tweet(list(record.values()))
        else:
            tweet = read_tweet(record)
        if self._column is None:
            return tweet
        path = [self._column] if self._column in record else self._column.split(".")
        if path[0] not in record:
            return tweet
        value: Any = record
        for key in path:
            value = as_object(value).get(key)
        return (tweet or Tweet())._replace(profile=as_text(value))

    def render(self, locations: Sequence[Location | None]) -> bytes:
        parts = self._parts
        for (index, field), location in zip(self._fields, locations, strict=True):
            start, _, end = parts[index].rpartition(b"}")
            parts[index] = b"".join((start, _member(field, location), end))
        return b"".join(parts)


@lru_cache(maxsize=64)
def _columns(keys: tuple[str, ...]) -> TweetColumns:
    return TweetColumns(keys, find_column(keys, PROFILE) or 0)


@lru_cache(maxsize=1 << 14)
def _member(field: str, location: Location | None) -> bytes:
    return b',"%b":%b}' % (field.encode(), orjson.dumps(location and location.fields))
