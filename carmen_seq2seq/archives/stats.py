"""Measuring how much of a collection can be located, and where it is."""

from collections.abc import Callable, Sequence
from functools import partial

from carmen_seq2seq.archives.locator import TweetLocator
from carmen_seq2seq.archives.progress import Summary, no_progress, progress_bar, report
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.archives.tally import Tally
from carmen_seq2seq.archives.workers import as_done
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.tweets.batches.batch import Batch, Reading
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import Location


def measure(run: Run, inputs: Sequence[Input]) -> tuple[Tally, Summary]:
    tally, summary = Tally(), Summary()
    with progress_bar(inputs) as bar:
        by_file = 1 < run.jobs <= len(inputs) and all(one.size for one in inputs if one.folder is None)
        if by_file:
            results = as_done(partial(_in_worker, run.reading), inputs, run.locator, run.jobs)
        else:
            results = (_measure_file(run, one, bar.update) for one in inputs)
        for one, counts, result in results:
            tally.add(counts)
            summary.add(result)
            if by_file:
                bar.update(one.size)
    run.require_records(summary)
    tally.faults, tally.unread_files = summary.faults, summary.failed_files
    return tally, summary


def _in_worker(reading: Reading, locator: TweetLocator, one: Input) -> tuple[Input, Tally, Summary]:
    return _measure_file(Run(locator, reading), one, no_progress)


def _measure_file(run: Run, one: Input, advance: Callable[[int], object]) -> tuple[Input, Tally, Summary]:
    tally, summary = Tally(), Summary()
    try:
        for done in run.each_batch([one], _count, summary, advance):
            tally.add(done.made)
    except InputError as error:
        report(f"error: {error}")
        return one, Tally(), Summary(failed_files=1)
    return one, tally, summary


def _count(batch: Batch, locations: Sequence[Location | None]) -> Tally:
    return Tally.of(batch.tweets, locations)
