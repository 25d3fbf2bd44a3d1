"""The tweets of any input, for commands that do not write them back."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import Reading
from carmen_seq2seq.tweets.detect import read_batches
from carmen_seq2seq.tweets.inputs import find_inputs
from carmen_seq2seq.tweets.tweet import Tweet


def _stop(fault: str) -> None:
    raise InputError(fault)


def read_tweets(
    paths: Iterable[str | Path],
    *,
    column: str | None = None,
    format: str | None = None,
    on_fault: Callable[[str], None] = _stop,
) -> Iterator[Tweet]:
    """Every tweet, user and row of some files, folders or ``-``, in order and in flat memory.

    `on_fault` is given a message, with file and line, for each broken record or damaged archive;
    reading goes on if it returns.
    """
    reading = Reading(format, column)
    for found in find_inputs(paths, reading):
        with Source(found.path) as source:
            for batch in read_batches(source, reading):
                batch.parse()
                yield from batch.tweets
                for fault in batch.faults:
                    on_fault(fault)
