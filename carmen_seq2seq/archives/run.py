"""The pass that `resolve` and `stats` share: inputs to batches, batches to locations."""

from collections import Counter
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Generic, NamedTuple, TypeVar

from carmen_seq2seq.archives.locator import TweetLocator
from carmen_seq2seq.archives.progress import Summary, counted, report
from carmen_seq2seq.archives.workers import in_order
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import Batch, Reading
from carmen_seq2seq.tweets.detect import read_batches
from carmen_seq2seq.tweets.inputs import Input, find_inputs
from carmen_seq2seq.tweets.location import Location

Made = TypeVar("Made")
Make = Callable[[Batch, Sequence[Location | None]], Made]
NAMED_FILES = 5


class _Task(NamedTuple):
    input_name: str
    batch: Batch


@dataclass
class Done(Generic[Made]):
    """What was made of one batch."""

    input_name: str
    header: Header | None
    made: Made
    paused: bool
    summary: Summary
    faults: list[str]


@dataclass(frozen=True)
class Run:
    locator: TweetLocator
    reading: Reading
    jobs: int = 1

    def inputs(self, paths: Iterable[str | Path], *, avoid: Path | None = None) -> list[Input]:
        left_out: list[Path] = []
        found = find_inputs(paths, self.reading, on_left_out=left_out.append, avoid=avoid)
        if left_out:
            names = ", ".join(map(str, left_out[:NAMED_FILES])) + (", ..." if left_out[NAMED_FILES:] else "")
            report(f"left out {counted(len(left_out), 'file')} with no tweets or table: {names}")
        return found

    def each_batch(
        self, inputs: Sequence[Input], make: Make[Made], summary: Summary, advance: Callable[[int], object]
    ) -> Generator[Done[Made], None, None]:
        """What `make` makes of each batch and its locations, in order. Faults are reported on the way."""
        tasks = self._tasks(inputs, advance)
        for done in in_order(
            partial(_do, make), tasks, self.locator, self.jobs, lambda task: task.batch.paused
        ):
            summary.add(done.summary)
            for fault in done.faults:
                report(fault)
            yield done

    def _tasks(self, inputs: Sequence[Input], advance: Callable[[int], object]) -> Iterator[_Task]:
        for one in inputs:
            position = 0
            with Source(one.path) as source:
                for batch in read_batches(source, self.reading):
                    yield _Task(source.name, batch)
                    advance(source.position - position)
                    position = source.position
            advance(max(0, one.size - position))


def _do(make: Make[Made], locator: TweetLocator, task: _Task) -> Done[Made]:
    batch = task.batch
    batch.parse()
    locations = locator.locate(batch.tweets)
    methods: Counter[str] = Counter(location.resolution_method for location in locations if location)
    summary = Summary(len(locations), methods, batch.others, len(batch.faults))
    return Done(task.input_name, batch.header, make(batch, locations), batch.paused, summary, batch.faults)
