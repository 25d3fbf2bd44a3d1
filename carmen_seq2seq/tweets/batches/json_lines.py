"""JSON Lines. A location is spliced into the line's own bytes, so no value is ever written anew."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

from carmen_seq2seq.files.blocks import Block, blocks
from carmen_seq2seq.files.json_values import describe, dumps, loads, preamble
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import BATCH_BYTES, BATCH_RECORDS, Batch, beyond
from carmen_seq2seq.tweets.columns import TweetColumns
from carmen_seq2seq.tweets.location import Location, free_field, last_member
from carmen_seq2seq.tweets.objects import has_field, is_notice, is_user, opened
from carmen_seq2seq.tweets.options import Reading, Writing
from carmen_seq2seq.tweets.pages import Includes, Json, page_items
from carmen_seq2seq.tweets.partial_json import PartialReader
from carmen_seq2seq.tweets.tweet import Tweet

Pieces = tuple[list[bytes], Sequence[int | None]]
"""Pieces of text, and the line on which each starts."""
_RUNS = 16
"""A batch is read in this many runs of lines, so that each fits in the processor's cache."""
_UNREAD = Tweet()
_WAITING_RECORDS = 256
"""Records that were decoded whole are read this many at a time. More would take much memory."""


def batches(source: Source, reading: Reading, writing: Writing, includes: Any) -> Iterator[Batch]:
    titles = len(source.split(preamble(source.head)))
    # The model likes large batches. Text that stays in its file and is not written back takes no memory.
    most_runs = _RUNS * (4 if source.stored_text() and not writing.copies_records else 1)
    runs: list[Pieces | Callable[[], Pieces]] = []
    lines = 0
    for block in blocks(source, BATCH_BYTES // _RUNS, max(1, BATCH_RECORDS // _RUNS)):
        runs.append(partial(_numbered, block, titles))
        lines += block.line_count
        if block.paused or len(runs) == most_runs or lines >= BATCH_RECORDS:
            batch, runs, lines = JsonBatch(source, reading, writing, includes, runs), [], 0
            batch.paused = block.paused
            yield batch
    yield JsonBatch(source, reading, writing, includes, runs)


def _numbered(block: Block, titles: int) -> Pieces:
    lines = block.lines()
    if lines and not lines[-1].endswith(block.line_ends):
        lines[-1] += block.line_ends[0]
    numbers = range(block.first_line, block.first_line + len(lines))
    if block.first_line > titles:
        return lines, numbers
    return lines, [number if number > titles else None for number in numbers]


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
        runs: list[Pieces | Callable[[], Pieces]],
        between: bytes = b"\n",
    ) -> None:
        super().__init__()
        self._name, self._reading, self._runs = source.name, reading, runs
        self._between, self._folders = between, source.partition
        self._keeps_partition = source.partition and writing.is_shared
        self._keeps_text = writing.copies_records
        self._includes = includes and Includes(includes)
        self._parts: list[bytes] = []
        self._fields: list[tuple[int, str]] = []
        """For each tweet, its index in `_parts` and the key of its location."""
        self._waiting: dict[TweetColumns, dict[int, Json]] = {}
        """The records whose place in `tweets` is not yet filled, by their reader and that place."""

    def runs(self) -> Iterator[Pieces]:
        """The batch's text, which can be taken once."""
        while self._runs:
            run = self._runs.pop(0)
            yield run() if callable(run) else run

    def _parse(self) -> None:
        reader = None if self._includes or self._folders else PartialReader(self._reading)
        for pieces, numbers in self.runs():
            self._add_run(pieces, numbers, reader)
            if not self._keeps_text:
                self._parts, self._fields = [], []
        for columns in list(self._waiting):
            self._read_waiting(columns)

    def _add_run(
        self, pieces: list[bytes], numbers: Sequence[int | None], reader: PartialReader | None
    ) -> None:
        tweets, fields = reader.read(pieces) if reader else ([_UNREAD] * len(pieces), [""] * len(pieces))
        # Only a record that is decoded whole shows whether it has the fields that the user named.
        is_checked = not self._reading.named_columns or self.findings.missing_fields == set()
        if is_checked and all(fields) and all(numbers):
            self.tweets += tweets
            self._fields += enumerate(fields, len(self._parts))
            self._parts += pieces
            return
        for piece, number, tweet, field in zip(pieces, numbers, tweets, fields, strict=True):
            if field and number and is_checked:
                self.tweets.append(tweet)
                self._fields.append((len(self._parts), field))
                self._parts.append(piece)
            elif number is None or not piece or piece.isspace():
                self._parts.append(piece)
            else:
                try:
                    self._add(piece)
                except (ValueError, RecursionError) as error:
                    self._parts.append(piece)
                    self.findings.faults.append(f"{self._name}:{number}: {describe(error)}")

    def _add(self, piece: bytes, from_carmen: bool = False) -> None:
        record, is_standard = loads(piece)
        if isinstance(record, str) and record.startswith('{"'):
            # Carmen's command writes each tweet as a string that holds its JSON. It is written as that JSON.
            inner = record.replace("\n", " ").encode(errors="backslashreplace")
            self._add(inner + piece[len(piece.rstrip()) :], from_carmen=True)
        elif not isinstance(record, dict):
            self.findings.unknown += 1
            self._parts.append(piece)
        elif found := self._opened(record):
            self._add_tweet(piece, record, found, from_carmen)
        elif not self._add_page(piece, record, exactly=not is_standard):
            self._count_other(record)
            self._parts.append(piece)

    def _add_tweet(
        self, piece: bytes, record: Json, found: tuple[Json, TweetColumns], from_carmen: bool = False
    ) -> None:
        if self._keeps_partition and (more := self._partition(record)):
            start, _, end = piece.rpartition(b"}")
            piece = b"%b,%b%b" % (start, dumps(more)[1:], end)
        waiting = self._waiting.setdefault(found[1], {})
        waiting[len(self.tweets)] = found[0]
        self.tweets.append(_UNREAD)
        if len(waiting) == _WAITING_RECORDS:
            self._read_waiting(found[1])
        # Carmen gives `location` to only some tweets, and all of them must get the same key from us.
        self._fields.append(
            (len(self._parts), free_field(record, own_location=from_carmen or is_user(record)))
        )
        self._parts.append(piece)

    def _read_waiting(self, columns: TweetColumns) -> None:
        records = self._waiting.pop(columns)
        for index, tweet in zip(records, columns.tweets_of(list(records.values())), strict=True):
            self.tweets[index] = tweet

    def _count_other(self, record: Json) -> None:
        if is_notice(record):
            self.findings.notices += 1
        else:
            self.findings.unknown += 1
            self._note_fields(record)

    def _add_page(self, piece: bytes, record: Json, *, exactly: bool) -> bool:
        items = page_items(record)
        tweets = [self._opened(item) for item in items]
        if not any(tweets):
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

    def _opened(self, record: Json) -> tuple[Json, TweetColumns] | None:
        """A tweet's or user's fields, and their reader."""
        if self._includes:
            record = self._includes.joined(record, nested=True)
        if self._folders and record:
            record = record | self._partition(record)
        fields, columns = opened(record, self._reading)
        if columns and self._reading.named_columns:
            self._note_fields(record)
        return (fields, columns) if columns else None

    def _partition(self, record: Json) -> Json:
        return {name: one.value for name, one in beyond(self._folders, record).items()}

    def _note_fields(self, record: Json) -> None:
        missing = self.findings.missing_fields
        wanted = self._reading.named_columns if missing is None else missing
        self.findings.missing_fields = {name for name in wanted if not has_field(record, name)}

    def tweet_texts(self) -> list[bytes]:
        """The JSON of each tweet, after `parse`."""
        return [self._parts[index] for index, _ in self._fields]

    def render(self, locations: Sequence[Location | None]) -> bytes:
        # Each part becomes three, so that its bytes are copied only once.
        parts: list[Any] = [b""] * (3 * len(self._parts))
        parts[::3] = self._parts
        for (index, field), location in zip(self._fields, locations, strict=True):
            end = (text := self._parts[index]).rindex(b"}")
            parts[3 * index : 3 * index + 3] = (
                memoryview(text)[:end],
                last_member(field, location),
                text[end + 1 :],
            )
        return b"".join(parts)
