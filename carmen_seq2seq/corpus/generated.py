"""A synthetic corpus: what the generator knows, and seeded splits drawn from it."""

from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from carmen_seq2seq.corpus import store
from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.corpus.synthetic import Generator, Knowledge
from carmen_seq2seq.places.gazetteer import gazetteer

HELD_OUT_ROWS = 10_000


def write_synthetic(knowledge: Knowledge, folder: Path, *, pairs: int, seed: int) -> dict[str, int]:
    """Write a corpus into an empty folder. Training generates its own pairs; the tables are for looking
    at, for scoring and for the look-up baseline."""
    knowledge.save(folder / store.KNOWLEDGE)
    generator, held_out = Generator(knowledge), min(pairs, HELD_OUT_ROWS)
    unseen = generator.pairs(seed, held_back=True)
    splits = {
        "test": islice(unseen, held_out),
        "validation": islice(unseen, held_out),
        "train": islice(generator.pairs(seed + 1), pairs),
    }
    counts = {split: store.write_rows(folder, split, _rows(drawn)) for split, drawn in splits.items()}
    store.write_manifest(folder, "synthetic", counts, seed=seed)
    return counts


def _rows(pairs: Iterator[Pair]) -> Iterator[store.CorpusRow]:
    for text, place, country in pairs:
        entry = None if place is None else gazetteer().reported(gazetteer()[place])
        point = (entry.latitude, entry.longitude) if entry and entry.level == "city" else (None, None)
        yield store.CorpusRow(text, entry.id if entry else None, country, None, None, *point)
