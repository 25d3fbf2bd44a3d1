"""The pass that `resolve`, `stats` and `users` share: inputs to batches, batches to locations."""

from collections import Counter
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple, TypeVar

from tqdm import tqdm

from carmen_seq2seq.archives.progress import Summary, report
from carmen_seq2seq.archives.record_resolver import RecordResolver
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.archives.workers import Workers
from carmen_seq2seq.cores import usable_cores, usable_memory
from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files.formats import compression_suffix, named_format
from carmen_seq2seq.files.new_tables import TABLE_FORMATS
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.tweets.batches.batch import Batch, Findings, Origin
from carmen_seq2seq.tweets.findings import FindingsReporter
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.options import NO_OUTPUT, Reading, Writing
from carmen_seq2seq.tweets.read import read_input

Key = TypeVar("Key")
Make = Callable[[Batch, Sequence[Location | None], RecordResolver], Any]
FileWork = Callable[["Pass", Key, Input], Summary]

BYTES_PER_WORKER = 64 << 20
"""With less JSON than this for each, starting workers takes longer than they save."""
PACKING = 6
"""About how many times its size a compressed file holds."""
ROW_DENSITY = 2
"""At least how many more records a table or plain text has than as much JSON."""
FILE_BYTES = 1 << 20
"""Opening a file and locating its records apart from the others takes as long as this much JSON."""
WORKER_MEMORY = 500 << 20
MOST_WORKERS = 16
"""The main process holds a batch for each worker."""
PIPE_BATCHES = 8
"""A pipe has no size. Workers take over once it has given this many batches without a pause."""


class Done(NamedTuple):
    """What was made of one batch."""

    origin: Origin
    header: Header | None
    made: Any
    paused: bool
    summary: Summary
    findings: Findings


@dataclass(frozen=True)
class Pass:
    """`advance` is told how many more of the inputs' bytes, as they are stored, have been read."""

    reading: Reading
    writing: Writing
    workers: Workers
    advance: Callable[[int], object] = lambda size: None

    def each_file(self, work: FileWork[Key], inputs: Mapping[Key, Input]) -> Iterator[tuple[Key, Summary]]:
        """Do `work` on each input, in any order. One bad file does not stop the others.

        A worker takes a file whole, which spreads decompression and writing too. A file that would keep
        one worker busy after the others have finished is read here, and they share its batches.
        """
        share = 1.25 * sum(one.size for one in inputs.values()) / self.workers.count
        is_spread = self.workers.count > 1 and len(inputs) > 1
        whole = {
            key: one for key, one in inputs.items() if is_spread and _has_path(one) and one.size <= share
        }
        yield from ((key, self.one_file(work, key, one)) for key, one in inputs.items() if key not in whole)
        in_worker = partial(_in_worker, self.reading, self.writing, work)
        largest_first = sorted(whole.items(), key=lambda task: -task[1].size)
        for (key, one), summary in self.workers.as_done(in_worker, largest_first):
            self.advance(one.size)
            yield key, summary

    def one_file(self, work: FileWork[Key], key: Key, one: Input) -> Summary:
        try:
            return work(self, key, one)
        except (InputError, OptionError, PermissionError) as error:
            report(f"error: {error}")
            return Summary(failed_files=1)

    def each_batch(
        self, inputs: Sequence[Input], make: Make, summary: Summary
    ) -> Generator[Done, None, None]:
        """What `make` makes of each batch and its locations, in order. Findings are reported on the way."""

        def stays_here(batch: Batch) -> bool:
            return batch.paused or (has_pipe and next(unpaused) < PIPE_BATCHES)

        has_pipe, unpaused = any(map(_is_pipe, inputs)), count()
        reporter = FindingsReporter(report, summary.add_fault, summary.add_failed_file)
        for done in self.workers.in_order(partial(_do, make), self._batches(inputs), stays_here):
            summary.add(done.summary)
            reporter.add(done.origin.name, done.summary.records, done.findings)
            yield done
        reporter.finish()

    def _batches(self, inputs: Sequence[Input]) -> Iterator[Batch]:
        for one in inputs:
            position, go_on = 0, len(inputs) > 1 and one.folder is not None
            for batch in read_input(one, self.reading, self.writing, go_on=go_on):
                yield batch
                self.advance(max(0, batch.position - position))
                position = max(position, batch.position)
            self.advance(max(0, one.size - position))


@contextmanager
def pass_over(
    run: Run, inputs: Sequence[Input], writing: Writing = NO_OUTPUT, *, has_bar: bool = True
) -> Iterator[Pass]:
    """The workers last as long as the block. So does the progress bar, which only a terminal shows."""
    size = sum(one.size for one in inputs) or None
    with (
        Workers(run.resolver, run.jobs or default_jobs(run, inputs)) as workers,
        tqdm(total=size, unit="B", unit_scale=True, leave=False, disable=None if has_bar else True) as bar,
    ):
        yield Pass(run.reading, writing, workers, bar.update)


def default_jobs(run: Run, inputs: Sequence[Input]) -> int:
    """As many as the cores, the memory and the inputs' size call for. Another model may be of any size."""
    options = run.resolver.geolocator.options
    if options["model"] or options["device"] not in (None, "cpu"):
        return 1
    size = sum(one.size * _weight(one.path) + FILE_BYTES for one in inputs)
    jobs = min(usable_cores(), MOST_WORKERS if any(map(_is_pipe, inputs)) else size // BYTES_PER_WORKER)
    return 1 if jobs < 2 else max(1, min(jobs, MOST_WORKERS, usable_memory() // WORKER_MEMORY - 1))


def _weight(path: Path) -> int:
    named = named_format(path)
    is_packed = compression_suffix(path) or named in ("container", "parquet")
    return (PACKING if is_packed else 1) * (ROW_DENSITY if named in (*TABLE_FORMATS, "text") else 1)


def _is_pipe(one: Input) -> bool:
    return one.folder is None and not one.is_file


def _has_path(one: Input) -> bool:
    """Whether another process can open the input. In each, /dev/stdin is another file."""
    return not _is_pipe(one) and one.path.parent not in (Path("/dev"), Path("/dev/fd"))


def _in_worker(
    reading: Reading, writing: Writing, work: FileWork[Key], resolver: RecordResolver, task: tuple[Key, Input]
) -> Summary:
    return Pass(reading, writing, Workers(resolver, 1)).one_file(work, *task)


def _do(make: Make, resolver: RecordResolver, batch: Batch) -> Done:
    batch.parse()
    locations, found = resolver.locate(batch.tweets), batch.findings
    methods: Counter[str] = Counter(location.resolution_method for location in filter(None, locations))
    summary = Summary(len(locations), methods, found.notices, found.unknown, found.id_faults)
    return Done(batch.origin, batch.header, make(batch, locations, resolver), batch.paused, summary, found)
