"""The batches of any input, archives included, and its tweets for commands that do not write them back."""

from collections.abc import Callable, Generator, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.containers import is_container, shown_members
from carmen_seq2seq.files.folders import partitions
from carmen_seq2seq.files.json_values import describe, loads_exactly
from carmen_seq2seq.files.limits import MAX_RECORD_BYTES, too_large
from carmen_seq2seq.files.new_tables import TABLE_FORMATS
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import Batch, Findings, no_profile
from carmen_seq2seq.tweets.date_column import DateColumn, common_orders
from carmen_seq2seq.tweets.detect import content_of, input_format, read_batches
from carmen_seq2seq.tweets.findings import FindingsReporter
from carmen_seq2seq.tweets.inputs import ACADEMICTWITTER_DATA, Input, find_inputs, left_out_note
from carmen_seq2seq.tweets.options import DEFAULT_READING, NO_OUTPUT, Reading, Writing
from carmen_seq2seq.tweets.region_column import RegionColumn, column_holds
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.user_ids import id_fault

T = TypeVar("T")


class Origin(NamedTuple):
    """The file or member that a batch came from. `number` tells apart members of the same name."""

    name: str
    format: str | None = None
    member: tuple[str, ...] = ()
    number: int = 0


class Part(NamedTuple):
    """A batch, and how many bytes of the input have been read up to its end."""

    origin: Origin
    batch: Batch
    position: int = 0


def read_input(
    one: Input, reading: Reading, writing: Writing = NO_OUTPUT, *, go_on: bool = False
) -> Iterator[Part]:
    """An input's batches. One that cannot be read raises `InputError`, or with `go_on` is a finding."""
    try:
        try:
            yield from _InputReader(one, reading, writing).parts()
        except OSError as error:
            raise InputError(f"{error.filename or one.path}: {error.strerror or error}") from None
    except InputError as error:
        if not go_on:
            raise
        yield Part(Origin(str(one.path)), Batch(Findings(unread=[str(error)])))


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
        self._unfinished: Origin | None = None
        self._left_out: dict[str, str] = {}
        """What each member that was not read holds, by its name."""
        self._sheet_error: InputError | None = None

    def parts(self) -> Iterator[Part]:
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
        yield Part(Origin(str(one.path)), Batch(self._findings))

    def _pass(self, wanted: str) -> Generator[Part, None, bool]:
        """Read the input, or its members that hold what is `wanted`. Return whether it has members."""
        with Source(self._input.path, self._reading.encoding) as source:
            source.partition = self._input.partition or {}
            batches = (
                self._members(source, wanted)
                if is_container(source)
                else self._batches(source, self._writing)
            )
            for origin, batch in batches:
                yield Part(origin, batch, source.position)
            return is_container(source)

    def _members(self, container: Source, wanted: str) -> Iterator[tuple[Origin, Batch]]:
        for member in shown_members(container, self._findings.faults.append):
            try:
                with member:
                    yield from self._member(member, wanted)
            except InputError as error:
                # An error after some of a member's batches has their origin, so that they can be dropped.
                origin = self._unfinished or Origin(member.name)
                self._members_read, self._unfinished = self._members_read + 1, None
                yield origin, Batch(Findings(unread=[str(error)]))

    def _member(self, member: Source, wanted: str) -> Iterator[tuple[Origin, Batch]]:
        reading, path = self._reading, Path(member.member[-1])
        member.partition = (self._input.partition or {}) | partitions([path])[0]
        content = content_of(member, reading)
        if content == "container" and is_container(member):
            yield from self._members(member, wanted)
        elif content in (wanted, "container"):
            if ACADEMICTWITTER_DATA.fullmatch(path.name) and b'"author_id"' in member.head:
                raise InputError(f"{member.name}: its authors are in another file; unpack the archive first")
            # JSON arrays cannot follow one another in a file, but their items can, as lines.
            writing = self._writing
            if writing.is_shared and writing.into not in TABLE_FORMATS:
                writing = writing._replace(into="jsonl")
            for origin, batch in self._batches(member, writing):
                self._unfinished = origin
                yield origin, batch
            self._members_read, self._unfinished = self._members_read + 1, None
        else:
            self._left_out[member.name] = content
            if member.is_sheet and not self._sheet_error:
                self._sheet_error = rows.no_such_column(member, no_profile(reading))

    def _batches(self, source: Source, writing: Writing) -> Iterator[tuple[Origin, Batch]]:
        one, reading = self._input, self._reading
        origin = Origin(source.name, input_format(source, reading), source.member, self._members_read)
        dates = DateColumn(source.name, reading.date_order, self._ahead(origin, common_orders))
        regions = None
        if reading.prefer_column:
            ahead = self._ahead(origin, column_holds)
            # One file of many, or one batch of a pipe, may well have no value in the column.
            is_part = bool(one.folder or source.member or not ahead)
            regions = RegionColumn(source.name, reading.prefer_column, ahead, may_be_empty=is_part)
        for batch in read_batches(source, reading, writing, _includes(one, reading)):
            batch.settle = partial(_settle, source.name, dates if reading.detail == "who" else None, regions)
            yield origin, batch

    def _ahead(self, origin: Origin, judge: Callable[[Iterable[list[Tweet]]], T]) -> Callable[[], T] | None:
        """A way to have `judge` read the file's batches from the start. A pipe has none."""
        return (
            partial(_read_ahead, self._input, self._reading, origin, judge) if self._input.is_file else None
        )


def _settle(name: str, dates: DateColumn | None, regions: RegionColumn | None, batch: Batch) -> None:
    if dates:
        dates.fill_days(batch.tweets, batch.findings)
        if fault := id_fault(batch.tweets):
            batch.findings.id_fault = f"{name}: {fault}"
    if regions and batch.tweets and not batch.findings.missing_fields:
        regions.fill_codes(batch.tweets, batch.findings)


_judged: dict[object, Any] = {}


def _read_ahead(
    one: Input, reading: Reading, origin: Origin, judge: Callable[[Iterable[list[Tweet]]], T]
) -> T:
    """A worker reads a file again only once for each `judge`, however many of its batches it takes."""

    def batches() -> Iterator[list[Tweet]]:
        for part in read_input(one, reading._replace(detail="whole")):
            if part.origin == origin:
                part.batch.settle = None
                part.batch.parse()
                yield part.batch.tweets

    status = one.path.stat()
    key = origin, reading, status.st_ino, status.st_size, status.st_mtime_ns
    if _judged.get(judge, [None])[0] != key:
        _judged[judge] = key, judge(batches())
    return _judged[judge][1]


def _stop(fault: str) -> None:
    raise InputError(fault)


def read_tweets(
    paths: Iterable[str | Path],
    reading: Reading = DEFAULT_READING,
    *,
    on_fault: Callable[[str], None] = _stop,
    on_unread: Callable[[str], None] = _stop,
    on_note: Callable[[str], object] = lambda note: None,
) -> Iterator[Tweet]:
    """Every tweet, user and row of some files, folders or ``-``, in order and in flat memory.

    `on_fault` is given a message, with file and line, for each broken record or damaged archive, and
    `on_unread` one for each file in a folder or archive that cannot be read. Reading goes on if they return.
    """
    reporter = FindingsReporter(on_note, on_fault, on_unread)
    for one in find_inputs(paths, reading, on_note=on_note):
        for origin, batch, _ in read_input(one, reading, go_on=one.folder is not None):
            batch.parse()
            yield from batch.tweets
            reporter.add(origin.name, len(batch.tweets), batch.findings)
    reporter.finish()
