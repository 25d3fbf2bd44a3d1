"""The pass that `resolve`, `stats` and `users` share: inputs to batches, batches to locations."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, TypeVar

from carmen_seq2seq.archives.locator import RecordResolver
from carmen_seq2seq.archives.outputs import refuse_inputs_as_outputs
from carmen_seq2seq.archives.progress import Summary, report
from carmen_seq2seq.archives.workers import in_order
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.tweets.batches.batch import Batch, Findings, Reading
from carmen_seq2seq.tweets.inputs import Input, find_inputs
from carmen_seq2seq.tweets.layout_check import LayoutCheck
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.read import Origin, Part, read_input

Made = TypeVar("Made")
Make = Callable[[Batch, Sequence[Location | None], RecordResolver], Made]


@dataclass
class Done(Generic[Made]):
    """What was made of one batch."""

    origin: Origin
    header: Header | None
    made: Made
    paused: bool
    summary: Summary
    findings: Findings


@dataclass(frozen=True)
class Run:
    locator: RecordResolver
    reading: Reading
    jobs: int = 1

    def inputs(self, paths: Iterable[str | Path], *, avoid: Path | None = None) -> list[Input]:
        return find_inputs(paths, self.reading, on_note=report, avoid=avoid)

    def protect_inputs(self, inputs: Sequence[Input], outputs: Iterable[Path | None]) -> None:
        """Refuse an output that is an input or the table of overrides. None is standard output."""
        overrides = self.locator.geolocator.options["overrides"]
        table = [Input(overrides.path)] if overrides and overrides.path else []
        refuse_inputs_as_outputs([*inputs, *table], outputs)

    def each_batch(
        self, inputs: Sequence[Input], make: Make[Made], summary: Summary, advance: Callable[[int], object]
    ) -> Generator[Done[Made], None, None]:
        """What `make` makes of each batch and its locations, in order. Findings are reported on the way."""
        parts, check = self._parts(inputs, advance), LayoutCheck()
        for done in in_order(
            partial(_do, make), parts, self.locator, self.jobs, lambda part: part.batch.paused
        ):
            summary.add(done.summary)
            found = done.findings
            check.add(done.origin.name, done.summary.records, found)
            for message in (*found.notes, *found.faults, *(f"error: {error}" for error in found.unread)):
                report(message)
            yield done
        for fault in check.finish():
            summary.faults += 1
            report(fault)

    def require_records(self, summary: Summary) -> None:
        """Stop if the inputs held JSON of an unknown layout and nothing else, or none could be read."""
        if summary.records or summary.skipped_files:
            return
        if summary.unknown:
            raise InputError(f"no record has a known layout; {self._looked_for()}")
        if summary.failed_files:
            raise InputError("no input could be read")

    def report_summary(self, summary: Summary) -> None:
        nothing_located = summary.records and not summary.methods
        report(f"{summary}; {self._looked_for()}" if nothing_located else str(summary))

    def _looked_for(self) -> str:
        geotags = "GPS points, Places and " if self.locator.use == "best" else ""
        if self.reading.columns:
            return f"looked for {geotags}text in {' and '.join(map(repr, self.reading.columns))}"
        return (
            f"looked for {geotags}profile text in user.location, author.location, location and the like "
            "(name another field with --column)"
        )

    def _parts(self, inputs: Sequence[Input], advance: Callable[[int], object]) -> Iterator[Part]:
        for one in inputs:
            position = 0
            for part in read_input(one, self.reading, go_on=len(inputs) > 1 and one.folder is not None):
                yield part
                advance(max(0, part.position - position))
                position = max(position, part.position)
            advance(max(0, one.size - position))


def _do(make: Make[Made], locator: RecordResolver, part: Part) -> Done[Made]:
    batch = part.batch
    batch.parse()
    locations, found = locator.locate(batch.tweets), batch.findings
    methods: Counter[str] = Counter(location.resolution_method for location in locations if location)
    summary = Summary(
        len(locations),
        methods,
        found.notices,
        found.unknown,
        len(found.faults),
        failed_files=len(found.unread),
    )
    return Done(part.origin, batch.header, make(batch, locations, locator), batch.paused, summary, found)
