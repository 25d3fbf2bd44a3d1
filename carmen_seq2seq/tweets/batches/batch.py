"""What every format is cut into."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from carmen_seq2seq.files.folders import Partition
from carmen_seq2seq.files.rows import columns_error
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.files.tables import refuse_namesakes
from carmen_seq2seq.tweets.columns import TweetColumns
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.options import Reading
from carmen_seq2seq.tweets.tweet import Tweet

BATCH_BYTES = 16 << 20
BATCH_RECORDS = 16_384


class Origin(NamedTuple):
    """The file or member that a batch came from. `number` tells apart members of the same name."""

    name: str = ""
    format: str | None = None
    member: tuple[str, ...] = ()
    number: int = 0


@dataclass
class Findings:
    """What reading found besides tweets. The lists hold messages for the user."""

    faults: list[str] = field(default_factory=list)
    unread: list[str] = field(default_factory=list)
    """Why a file or member could not be read."""
    notes: list[str] = field(default_factory=list)
    notices: int = 0
    unknown: int = 0
    """JSON values that are no tweet, user or notice."""
    id_faults: list[str] = field(default_factory=list)
    """Why the user ids cannot tell accounts apart."""
    missing_fields: set[str] | None = None
    """The chosen columns that no JSON record had. None if there were no such records."""


def beyond(partition: Partition, names: Collection[str]) -> Partition:
    """The partition columns that a record with these names lacks."""
    return {name: value for name, value in partition.items() if name not in names}


def no_profile(reading: Reading) -> str:
    if not reading.columns:
        return "no column is known to hold profile locations; name one with --column"
    return f"there is no column {' or no column '.join(map(repr, reading.columns))}"


def table_columns(source: Source, names: Sequence[str], reading: Reading) -> TweetColumns:
    columns = TweetColumns(names, reading)
    for name, role in ((reading.prefer_column, "preferred"), (reading.group_column, "group")):
        if name and not columns.paths[role]:
            raise columns_error(source, f"there is no column {name!r}", names)
    for (index,) in columns.paths["profile"]:
        refuse_namesakes(source.name, names, index, reading.columns)
    return columns


class Batch:
    """A run of records that are located together. It pickles, so that a worker can take it.

    `parse` fills `tweets` and `findings`; `render` then takes one location for each tweet.
    """

    header: Header | None = None
    position = 0
    """How many bytes of the input, as it is stored, have been read up to this batch's end."""
    paused = False
    """Whether a pipe had no more for now, so that this batch's output should not wait."""
    settle: "Callable[[Batch], None] | None" = None
    """What is done to the parsed tweets that takes a whole column to do."""

    def __init__(self, findings: Findings | None = None, origin: Origin | None = None) -> None:
        self.tweets: list[Tweet] = []
        self.findings, self.origin = findings or Findings(), origin or Origin()

    def parse(self) -> None:
        """Raises `InputError` if the records' dates have two readings."""
        self._parse()
        if self.settle:
            self.settle(self)

    def _parse(self) -> None:
        pass

    def render(self, locations: Sequence[Location | None]) -> Any:
        """The records with their locations: bytes, or an Arrow table."""
        return b""


def is_cut(source: Source, line: bytes) -> bool:
    """Whether a line is the unfinished last line of a damaged archive."""
    return source.damage is not None and not line.endswith(source.line_ends)
