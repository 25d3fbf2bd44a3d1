"""From the paths that a user names to data sets: corpora, labelled tables and geotagged tweets."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from carmen_seq2seq.corpus import store
from carmen_seq2seq.errors import InputError, OptionError, require_extra
from carmen_seq2seq.evaluation.examples import Dataset, Example, truth_of
from carmen_seq2seq.evaluation.labelled import TEXT, read_labelled
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.source import STDIN, Source
from carmen_seq2seq.files.tables import find_column
from carmen_seq2seq.places.database import database
from carmen_seq2seq.tweets.batches.batch import Reading
from carmen_seq2seq.tweets.columns import PROFILE, TweetColumns
from carmen_seq2seq.tweets.detect import input_format
from carmen_seq2seq.tweets.inputs import find_inputs
from carmen_seq2seq.tweets.read import read_tweets

_GEOTAG_ROLES = {"lon_lat", "lat_lon", "name", "full_name", "sides", "ring", "lons_lats"}


@dataclass(frozen=True)
class EvaluationInputs:
    """`on_fault` is told of each broken tweet, and reading goes on if it returns."""

    paths: Sequence[Path]
    on_fault: Callable[[str], None]
    column: str | None = None

    def datasets(self, split: str | None = None) -> list[Dataset]:
        """A set for each labelled table and each held-out split, and one for all the tweets."""
        if split and not any(map(store.is_corpus, self.paths)):
            raise OptionError("--split is for a corpus, and none is named")
        found = []
        for name, examples in self._read([split] if split else ["test", "later"]):
            found.append(Dataset(name, list(examples)))
            if not any(found[-1].texts):
                raise InputError(f"{name} has no rows with a text to score")
        return found

    def training_pairs(self) -> Iterator[Example]:
        """Every example, streamed. Of a corpus, only the training split."""
        for _, examples in self._read(["train"]):
            yield from examples

    def _read(self, splits: Sequence[str]) -> Iterator[tuple[str, Iterable[Example]]]:
        for path in filter(store.is_corpus, self.paths):
            corpus = store.Corpus.open(path)
            for split in [split for split in splits if corpus.has(split)] or splits[:1]:
                yield f"{path.resolve().name}/{split}", map(_example, corpus.rows(split))
        files = [
            one.path for one in find_inputs((p for p in self.paths if not store.is_corpus(p)), Reading())
        ]
        headers = {path: self._labelled_header(path) for path in files}
        stems = [path.name.split(".")[0] for path in files]
        for stem, (path, header) in zip(stems, headers.items(), strict=True):
            if header is not None:
                yield stem if stems.count(stem) == 1 else str(path), read_labelled(path, header, self.column)
        if tweets := [path for path, header in headers.items() if header is None]:
            yield "tweets", self._users(tweets)

    def _labelled_header(self, path: Path) -> list[str] | None:
        """None for tweets. A table of tweets may have `text` and `country` too, but it also has geotags."""
        if str(path) == STDIN or not path.is_file():  # A pipe can be read only once.
            return None
        texts = [self.column] if self.column else TEXT
        with Source(path) as source:
            if input_format(source, Reading()) in ("json", "parquet"):
                return None
            layout = rows.find_layout(
                source, lambda cells: len(cells) > 1 and find_column(cells, texts) is not None
            )
            if layout is None:
                raise rows.no_such_column(source, "a labelled table needs 'text' (or --column) and 'country'")
        profile = find_column(layout.header, [self.column] if self.column else PROFILE)
        if profile is not None and _GEOTAG_ROLES & TweetColumns(layout.header, profile).indices.keys():
            return None
        return layout.header

    def _users(self, paths: Sequence[Path]) -> Iterator[Example]:
        """One example for each user, exactly as in a corpus."""
        require_extra("corpus", "duckdb", "pyarrow")
        from carmen_seq2seq.corpus.geotagged import Splitting, write_geotagged

        tweets = read_tweets(paths, column=self.column, on_fault=self.on_fault)
        with TemporaryDirectory() as folder:
            write_geotagged(tweets, Path(folder), Splitting(validation=0, test=1))
            yield from map(_example, store.Corpus.open(folder).rows("test"))


def _example(row: store.CorpusRow) -> Example:
    if row.place is None:
        return Example(row.text, None, row.language, row.year)
    if row.place not in database():
        raise InputError(f"the corpus has the place {row.place!r}, which is not in the database")
    point = (
        (math.nan, math.nan)
        if row.latitude is None or row.longitude is None
        else (row.latitude, row.longitude)
    )
    return Example(row.text, truth_of(row.place, *point), row.language, row.year)
