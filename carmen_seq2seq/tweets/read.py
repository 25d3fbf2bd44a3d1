"""The batches of any input, archives included, and its tweets for commands that do not write them back."""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.containers import is_container, members, stop
from carmen_seq2seq.files.folders import partitions
from carmen_seq2seq.files.json_values import describe, loads_exactly
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES, too_large
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import Batch, Findings, Origin, no_profile
from carmen_seq2seq.tweets.date_column import DateColumn, common_orders
from carmen_seq2seq.tweets.detect import content_of, input_format, read_batches
from carmen_seq2seq.tweets.findings import FindingsReporter
from carmen_seq2seq.tweets.inputs import ACADEMICTWITTER_DATA, Input, find_inputs, left_out_note
from carmen_seq2seq.tweets.options import DEFAULT_READING, NO_OUTPUT, Reading, Writing
from carmen_seq2seq.tweets.region_column import RegionColumn, column_holds
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.user_ids import id_fault

T = TypeVar("T")


def read_input(
    one: Input, reading: Reading, writing: Writing = NO_OUTPUT, *, go_on: bool = False
) -> Iterator[Batch]:
    """An input's batches. One that cannot be read raises `InputError`, or with `go_on` is a finding."""
    try:
        try:
            yield from _InputReader(one, reading, writing).batches()
        except OSError as error:
            raise InputError(f"{error.filename or one.path}: {error.strerror or error}") from None
    except InputError as error:
        if not go_on:
            raise
        yield Batch(Findings(unread=[str(error)]), Origin(str(one.path)))


def _includes(one: Input, reading: Reading) -> Any:
    if (path := one.users_file) is None:
        return None
    text = bytearray()
    with Source(path, reading.encoding) as source:
        for chunk in source.chunks():
            text += chunk
            if len(text) > MAX_RECORD_BYTES:
                raise too_large(source.name)
    try:
        return loads_exactly(bytes(text))
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path}: {describe(error)}, so {one.path.name} has no authors") from None


class _InputReader:
    def __init__(self, one: Input, reading: Reading, writing: Writing) -> None:
        self._input, self._reading, self._writing = one, reading, writing
        self._findings = Findings()
        self._members_read = 0
        self._left_out: dict[str, str] = {}
        """What each member that was not read holds, by its name."""
        self._sheet_error: InputError | None = None

    def batches(self) -> Iterator[Batch]:
        one = self._input
        if not (yield from self._pass("records")):
            return
        if not self._members_read and not self._findings.faults and not self._findings.unread:
            if self._sheet_error:
                raise self._sheet_error
            # Whether an archive holds only plain text is known at its end, so that takes a second pass.
            if "text" in self._left_out.values() and one.is_file and not one.beside_records:
                self._left_out.clear()
                yield from self._pass("text")
            elif one.folder is None:
                raise InputError(
                    f"{one.path}: no tweets or table in this archive; for text, use --format text"
                )
        if self._left_out:
            self._findings.notes.append(left_out_note(list(self._left_out)))
        yield Batch(self._findings, Origin(str(one.path)))

    def _pass(self, wanted: str) -> Generator[Batch, None, bool]:
        """Read the input, or its members that hold what is `wanted`. Return whether it has members."""
        with Source(self._input.path, self._reading.encoding) as source:
            source.partition = self._input.partition or {}
            has_members = is_container(source)
            for batch in self._members(source, wanted) if has_members else self._batches(source):
                batch.position = source.position
                yield batch
        return has_members

    def _members(self, container: Source, wanted: str) -> Iterator[Batch]:
        for member in members(container, self._findings.faults.append):
            # An error after some of a member's batches has their origin, so that they can be dropped.
            origin = Origin(member.name)
            try:
                with member:
                    for batch in self._member(member, wanted):
                        origin = origin if is_container(member) else batch.origin
                        yield batch
            except InputError as error:
                self._members_read += 1
                yield Batch(Findings(unread=[str(error)]), origin)

    def _member(self, member: Source, wanted: str) -> Iterator[Batch]:
        reading, path = self._reading, Path(member.member[-1])
        member.partition = (self._input.partition or {}) | partitions([path])[0]
        content = content_of(member, reading)
        if is_container(member):
            yield from self._members(member, wanted)
        elif content in (wanted, "container"):
            if ACADEMICTWITTER_DATA.fullmatch(path.name) and b'"author_id"' in member.head:
                raise InputError(f"{member.name}: its authors are in another file; unpack the archive first")
            yield from self._batches(member)
            self._members_read += 1
        else:
            self._left_out[member.name] = content
            if member.is_sheet and not self._sheet_error:
                self._sheet_error = rows.no_such_column(member, no_profile(reading))

    def _batches(self, source: Source) -> Iterator[Batch]:
        one, reading = self._input, self._reading
        origin = Origin(source.name, input_format(source, reading), source.member, self._members_read)
        dates = DateColumn(source.name, reading.date_order, self._ahead(origin, common_orders))
        regions = None
        if reading.prefer_column:
            ahead = self._ahead(origin, column_holds)
            # One file of many, or one batch of a pipe, may well have no value in the column.
            is_part = bool(one.folder or source.member or not ahead)
            regions = RegionColumn(source.name, reading.prefer_column, ahead, may_be_empty=is_part)
        for batch in read_batches(source, reading, self._writing, _includes(one, reading)):
            batch.settle = partial(_settle, source.name, dates if reading.detail == "who" else None, regions)
            batch.origin = origin
            yield batch

    def _ahead(self, origin: Origin, judge: Callable[[Iterable[list[Tweet]]], T]) -> Callable[[], T] | None:
        """A way to have `judge` read the file's batches from the start. A pipe has none."""
        one = self._input
        return partial(_read_ahead, one, self._reading, origin, judge) if one.is_file else None


def _settle(name: str, dates: DateColumn | None, regions: RegionColumn | None, batch: Batch) -> None:
    if dates:
        dates.fill_days(batch.tweets, batch.findings)
        if fault := id_fault(batch.tweets):
            batch.findings.id_faults.append(f"{name}: {fault}")
    if regions and batch.tweets and not batch.findings.missing_fields:
        regions.fill_codes(batch.tweets, batch.findings)


_judged: dict[object, Any] = {}


def _read_ahead(
    one: Input, reading: Reading, origin: Origin, judge: Callable[[Iterable[list[Tweet]]], T]
) -> T:
    """A worker reads a file again only once for each `judge`, however many of its batches it takes."""

    def batches() -> Iterator[list[Tweet]]:
        for batch in read_input(one, reading._replace(detail="whole")):
            if batch.origin == origin:
                batch.settle = None
                batch.parse()
                yield batch.tweets

    status = one.path.stat()
    key = origin, reading, status.st_ino, status.st_size, status.st_mtime_ns
    if _judged.get(judge, [None])[0] != key:
        _judged[judge] = key, judge(batches())
    return _judged[judge][1]


def read_tweets(
    paths: Iterable[str | Path],
    reading: Reading = DEFAULT_READING,
    *,
    on_fault: Callable[[str], None] = stop,
    on_unread: Callable[[str], None] = stop,
    on_note: Callable[[str], object] = lambda note: None,
) -> Iterator[Tweet]:
    """Every tweet, user and row of some files, folders or ``-``, in order and in flat memory.

    `on_fault` is given a message, with file and line, for each broken record or damaged archive, and
    `on_unread` one for each file in a folder or archive that cannot be read. Reading goes on if they return.
    """
    reporter = FindingsReporter(on_note, on_fault, on_unread)
    for one in find_inputs(paths, reading, on_note=on_note):
        for batch in read_input(one, reading, go_on=one.folder is not None):
            batch.parse()
            yield from batch.tweets
            reporter.add(batch.origin.name, len(batch.tweets), batch.findings)
    reporter.finish()
