"""The pass that `stats` and `users` share: records are counted, and noted for grouping by account."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from carmen_seq2seq.archives.locator import RecordResolver
from carmen_seq2seq.archives.progress import Summary, no_progress, progress_bar, report
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.archives.sightings import Sightings
from carmen_seq2seq.archives.tally import Tally
from carmen_seq2seq.archives.workers import as_done
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.scratch import check_memory
from carmen_seq2seq.tweets.batches.batch import Batch, Reading
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location

_Task = tuple[int, Input]
_Result = tuple[Input, Tally, Summary]


class Measured(NamedTuple):
    """`database` has the table `sightings`. `tally` is empty unless it was asked for."""

    tally: Tally
    summary: Summary
    database: Any


@contextmanager
def measured(
    run: Run, inputs: Sequence[Input], memory_mb: int, *, for_stats: bool = False, for_review: bool = False
) -> Iterator[Measured]:
    """Read every input. The working files, which only this user can open, last as long as the block."""
    check_memory(memory_mb)
    with TemporaryDirectory(prefix="carmen-seq2seq-") as folder:
        sightings = Sightings(Path(folder), for_stats, for_review)
        tally, summary = _measure(run, inputs, sightings)
        with sightings.database(memory_mb) as database:
            yield Measured(tally, summary, database)


def _measure(run: Run, inputs: Sequence[Input], sightings: Sightings) -> tuple[Tally, Summary]:
    tally, summary, tasks = Tally(), Summary(), enumerate(inputs)
    with progress_bar(inputs) as bar:
        by_file = 1 < run.jobs <= len(inputs) and all(one.size for one in inputs if one.folder is None)
        if by_file:
            results = as_done(partial(_in_worker, run.reading, sightings), tasks, run.locator, run.jobs)
        else:
            results = (_measure_file(run, sightings, task, bar.update) for task in tasks)
        for one, counts, result in results:
            tally.add(counts)
            summary.add(result)
            if by_file:
                bar.update(one.size)
    run.require_records(summary)
    tally.faults, tally.unread_files = summary.faults, summary.failed_files
    return tally, summary


def _in_worker(reading: Reading, sightings: Sightings, locator: RecordResolver, task: _Task) -> _Result:
    return _measure_file(Run(locator, reading), sightings, task, no_progress)


def _measure_file(run: Run, sightings: Sightings, task: _Task, advance: Callable[[int], object]) -> _Result:
    number, one = task
    tally, summary = Tally(), Summary()
    try:
        with sightings.file(number).open("wb") as file:
            for done in run.each_batch([one], partial(_note, sightings), summary, advance):
                tally.add(done.made[0])
                file.write(done.made[1])
    except InputError as error:
        report(f"error: {error}")
        sightings.file(number).unlink()
        return one, Tally(), Summary(failed_files=1)
    return one, tally, summary


def _note(
    sightings: Sightings, batch: Batch, locations: Sequence[Location | None], locator: RecordResolver
) -> tuple[Tally, bytes]:
    tally = Tally.of(batch.tweets, locations) if sightings.for_stats else Tally()
    return tally, sightings.lines(batch.tweets, locations, locator)
