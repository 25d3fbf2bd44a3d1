"""The paper's data set: one pair for each user, labelled with that user's most frequent Place.

DuckDB brings each user's tweets together, on disk where memory is short. Python sees one user at a time.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import asdict, dataclass
from itertools import groupby, islice
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar

import pyarrow as pa

from carmen_seq2seq.corpus import store
from carmen_seq2seq.corpus.observations import USERS, Observation, observations
from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files.scratch import check_memory, in_chunks, scratch_database
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.user_ids import id_fault

T = TypeVar("T")
CHUNK = 50_000
MEMORY_MB = 2000
_TYPES = (pa.int64(), pa.int32(), pa.string(), pa.string(), pa.int32(), pa.float64(), pa.float64())
_SCHEMA = pa.schema(zip(Observation._fields, _TYPES, strict=True))

# The order shuffles users. Its salt comes from the tweets, so that the same tweets give the same
# corpus, yet nobody without them can work out from a user's id which row is that user's.
_SALT = "SELECT sum(md5_number_lower(concat(user, ' ', place, ' ', text))) FROM observations"
_BY_USER = "SELECT * FROM observations ORDER BY md5_number_lower(concat(user, ' ', $salt)), user"


@dataclass(frozen=True, kw_only=True)
class Splitting:
    """The shares of users held out. Users first seen in `later_year` or after make the ``later`` split."""

    validation: float = 0.05
    test: float = 0.05
    later_year: int | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if not (self.validation >= 0 and self.test >= 0 and self.validation + self.test <= 1):
            raise OptionError("--validation and --test are shares of the users, together at most 1")

    def assign(self, seen: list[Observation]) -> tuple[str, list[Observation]]:
        """A user's split, and the observations that count. No tweet of a later year reaches another split."""
        if self.later_year is not None:
            earlier = [one for one in seen if (one.year or 0) < self.later_year]
            if not earlier:
                return "later", seen
            seen = earlier
        fraction = seen[0].user / USERS
        if fraction < self.test:
            return "test", seen
        return "validation" if fraction < self.test + self.validation else "train", seen


def write_geotagged(
    tweets: Iterable[Tweet],
    folder: Path,
    splitting: Splitting,
    *,
    memory_mb: int = MEMORY_MB,
    on_progress: Callable[[int], object] = lambda tweets: None,
) -> tuple[dict[str, int], str]:
    """Write a corpus into an empty folder. Gives the rows of each split, and what was read, in words."""
    check_memory(memory_mb)
    tally: Counter[str] = Counter()
    splits = [split for split in store.SPLITS if split != "later" or splitting.later_year is not None]
    with ExitStack() as stack:
        tables = {split: stack.enter_context(store.TableWriter(folder, split)) for split in splits}
        scratch = Path(stack.enter_context(TemporaryDirectory(dir=folder.resolve())))
        connection = stack.enter_context(scratch_database(scratch, memory_mb))
        connection.from_arrow(_SCHEMA.empty_table()).create("observations")
        tweets = iter(tweets)
        while chunk := list(islice(tweets, CHUNK)):
            if fault := id_fault(chunk):
                raise InputError(fault)
            if found := observations(chunk, splitting.seed, tally):
                table = pa.table(list(zip(*found, strict=True)), schema=_SCHEMA)
                connection.from_arrow(table).insert_into("observations")
            on_progress(len(chunk))
        for _, group in groupby(_by_user(connection), itemgetter(0)):
            split, seen = splitting.assign(list(group))
            if row := pair_of(seen):
                tables[split].add(row)
            else:
                tally["users_without_profile"] += 1
    counts = {split: table.count for split, table in tables.items()}
    read = ", ".join(f"{count:,} {cause.replace('_', ' ')}" for cause, count in tally.items() if count)
    if not any(counts.values()):
        raise InputError(f"no user has an id, a geotag and a profile location ({read or 'no tweets'})")
    store.write_manifest(folder, "tweets", counts, **asdict(splitting), read=tally)
    return counts, read


def _by_user(connection: Any) -> Iterator[Observation]:
    result = connection.execute(_BY_USER, {"salt": str(connection.execute(_SALT).fetchone()[0])})
    for rows in in_chunks(result):
        yield from map(Observation._make, rows)


def pair_of(seen: Sequence[Observation]) -> store.CorpusRow | None:
    """One user's row: the commonest place, and the commonest text, language, year and point while there."""
    place = _commonest([one.place for one in seen])
    assert place is not None
    there = [one for one in seen if one.place == place]
    text = _commonest([one.text for one in there]) or _commonest([one.text for one in seen])
    if text is None:
        return None
    language = _commonest([one.language for one in there if one.language != "und"])
    point = _commonest([(one.latitude, one.longitude) for one in there if one.latitude is not None])
    year = _commonest([one.year for one in there])
    return store.CorpusRow(
        text, place, gazetteer()[place].country_code, language, year, *(point or (None, None))
    )


def _commonest(values: list[T | None]) -> T | None:
    """The commonest value but None. Of equals, the greatest, so that the order of tweets does not matter."""
    if len(values) == 1:
        return values[0]
    counts: Counter[Any] = Counter(value for value in values if value is not None)
    return max(counts, key=lambda value: (counts[value], value), default=None)
