"""The pass that `stats` and `users` share: inputs are located, and loaded as the table `records`."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from carmen_seq2seq.archives.locator import RecordResolver
from carmen_seq2seq.archives.progress import Summary, no_progress, progress_bar, report
from carmen_seq2seq.archives.records import Purpose, RecordFiles
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.archives.workers import as_done
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.scratch import check_memory
from carmen_seq2seq.tweets.batches.batch import Batch, Reading
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location

_Task = tuple[int, Input]
_Result = tuple[Input, Summary]


class Measured(NamedTuple):
    """`database` has the table `records`."""

    summary: Summary
    database: Any


@contextmanager
def measured(run: Run, inputs: Sequence[Input], memory_mb: int, purpose: Purpose) -> Iterator[Measured]:
    """Read every input. The working files, which only this user can open, last as long as the block."""
    check_memory(memory_mb)
    with TemporaryDirectory(prefix="carmen-seq2seq-") as folder:
        files = RecordFiles(Path(folder), purpose)
        summary = _measure(run, inputs, files)
        with files.database(memory_mb) as database:
            yield Measured(summary, database)


def _measure(run: Run, inputs: Sequence[Input], files: RecordFiles) -> Summary:
    summary, tasks = Summary(), enumerate(inputs)
    with progress_bar(inputs) as bar:
        by_file = 1 < run.jobs <= len(inputs) and all(one.size for one in inputs if one.folder is None)
        if by_file:
            results = as_done(partial(_in_worker, run.reading, files), tasks, run.locator, run.jobs)
        else:
            results = (_measure_file(run, files, task, bar.update) for task in tasks)
        for one, result in results:
            summary.add(result)
            if by_file:
                bar.update(one.size)
    run.require_records(summary)
    return summary


def _in_worker(reading: Reading, files: RecordFiles, locator: RecordResolver, task: _Task) -> _Result:
    return _measure_file(Run(locator, reading), files, task, no_progress)


def _measure_file(run: Run, files: RecordFiles, task: _Task, advance: Callable[[int], object]) -> _Result:
    number, one = task
    summary = Summary()
    try:
        with files.file(number).open("wb") as file:
            for done in run.each_batch([one], partial(_note, files), summary, advance):
                file.write(done.made)
    except InputError as error:
        report(f"error: {error}")
        files.file(number).unlink()
        return one, Summary(failed_files=1)
    return one, summary


def _note(
    files: RecordFiles, batch: Batch, locations: Sequence[Location | None], locator: RecordResolver
) -> bytes:
    return files.lines(batch.tweets, locations, locator)
