"""From the paths that a user names to data sets: corpora, labelled tables and geotagged tweets."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

from carmen_seq2seq.corpus import store
from carmen_seq2seq.errors import InputError, OptionError, require_extra
from carmen_seq2seq.evaluation.labelled import LABEL_COLUMNS, read_labelled
from carmen_seq2seq.files.column_names import find_column
from carmen_seq2seq.files.containers import is_container
from carmen_seq2seq.files.source import STDIN, Source
from carmen_seq2seq.files.tables import find_tables
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.profile_columns import TEXT_COLUMNS
from carmen_seq2seq.scoring.examples import Dataset, Example, truth_of
from carmen_seq2seq.tweets.columns import PLACE_ROLES, POINT_ROLES, TweetColumns
from carmen_seq2seq.tweets.detect import input_format
from carmen_seq2seq.tweets.inputs import find_inputs
from carmen_seq2seq.tweets.options import DEFAULT_READING, Reading
from carmen_seq2seq.tweets.read import read_tweets

_GEOTAG_ROLES = {*POINT_ROLES, *PLACE_ROLES} - {"lat", "lon", "type", "country"}
"""The roles that only a table of tweets has. A labelled table may have the others."""


@dataclass(frozen=True)
class EvaluationInputs:
    """`on_fault` is told of each broken tweet, and reading goes on if it returns."""

    paths: Sequence[Path]
    on_fault: Callable[[str], None]
    reading: Reading = DEFAULT_READING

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
        paths = (path for path in self.paths if not store.is_corpus(path))
        files = [one.path for one in find_inputs(paths, Reading(encoding=self.reading.encoding))]
        headers = {path: self._labelled_header(path) for path in files}
        stems = [path.name.split(".")[0] for path in files]
        for stem, (path, header) in zip(stems, headers.items(), strict=True):
            if header is not None:
                yield stem if stems.count(stem) == 1 else str(path), self._labelled(path, header)
        if tweets := [path for path, header in headers.items() if header is None]:
            yield "tweets", self._users(tweets)

    def _labelled(self, path: Path, header: list[str]) -> Iterator[Example]:
        if len(self.reading.columns) > 1 or self.reading.encoding:
            raise OptionError(f"{path} is a labelled table, which takes one --column and no --encoding")
        return read_labelled(path, header, *self.reading.columns)

    def _labelled_header(self, path: Path) -> list[str] | None:
        """None for tweets. A table of tweets may have `text` and `country` too, but it also has geotags."""
        if str(path) == STDIN or not path.is_file():  # A pipe can be read only once.
            return None
        texts = self.reading.columns or TEXT_COLUMNS
        with Source(path, self.reading.encoding) as source:
            if not is_container(source) and input_format(source, DEFAULT_READING) in ("json", "parquet"):
                return None
            tables = find_tables(
                source,
                lambda cells: len(cells) > 1 and find_column(cells, texts) is not None,
                "a labelled table needs 'text' (or --column) and 'country'",
            )
            # Of the containers, only a workbook is taken for a labelled table.
            if is_container(source) and path.suffix.lower() not in (".xlsx", ".xlsm"):
                return None
            _, layout = next(tables)
        paths = TweetColumns(layout.header, self.reading).paths
        has_label = find_column(layout.header, LABEL_COLUMNS) is not None
        has_geotags = any(paths[role] for role in _GEOTAG_ROLES) or (paths["lat"] and not has_label)
        return None if paths["profile"] and has_geotags else layout.header

    def _users(self, paths: Sequence[Path]) -> Iterator[Example]:
        """One example for each user, exactly as in a corpus."""
        require_extra("corpus", "pyarrow")
        from carmen_seq2seq.corpus.geotagged import Splitting, write_geotagged

        tweets = read_tweets(paths, self.reading, on_fault=self.on_fault)
        with TemporaryDirectory() as folder:
            write_geotagged(tweets, Path(folder), Splitting(validation=0, test=1))
            yield from map(_example, store.Corpus.open(folder).rows("test"))


def _example(row: store.CorpusRow) -> Example:
    if row.place is None:
        return Example(row.text, None, row.language, row.year)
    if row.place not in gazetteer():
        raise InputError(f"the corpus has the place {row.place!r}, which is not in the gazetteer")
    point = () if row.latitude is None or row.longitude is None else (row.latitude, row.longitude)
    return Example(row.text, truth_of(row.place, *point), row.language, row.year)
