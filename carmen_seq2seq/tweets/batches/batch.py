"""What every format is cut into."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.tweet import Tweet

BATCH_BYTES = 16 << 20
BATCH_RECORDS = 16_384


class Reading(NamedTuple):
    """How to read inputs. `into` is the format that the output's name asks for, if it asks."""

    format: str | None = None
    column: str | None = None
    into: str | None = None


class Batch:
    """A run of records that are located together. It pickles, so that a worker can take it.

    `parse` fills `tweets`, `faults` and `others`; `render` then takes one location for each tweet.
    """

    header: Header | None = None

    def __init__(self) -> None:
        self.tweets: list[Tweet] = []
        self.faults: list[str] = []
        self.others = 0
        """Sound records that are not tweets, such as delete notices."""
        self.paused = False
        """Whether a pipe had no more for now, so that this batch's output should not wait."""

    def parse(self) -> None:
        pass

    def render(self, locations: Sequence[Location | None]) -> Any:
        """The records with their locations: bytes, or an Arrow table."""
        return b""


def gathered(runs: Iterable[list[bytes]]) -> Iterator[tuple[list[bytes], bool]]:
    """Runs of lines joined into batches, each with whether a pause ended it."""
    lines: list[bytes] = []
    size = 0
    for run in runs:
        for start in range(0, len(run) or 1, BATCH_RECORDS):
            part = run[start : start + BATCH_RECORDS]
            lines += part
            size += sum(map(len, part))
            if not run or size >= BATCH_BYTES or len(lines) >= BATCH_RECORDS:
                yield lines, not run
                lines, size = [], 0
    yield lines, False


def is_cut(source: Source, line: bytes) -> bool:
    """Whether a line is the stump at the end of a damaged archive."""
    return source.damage is not None and not line.endswith(source.line_ends)
