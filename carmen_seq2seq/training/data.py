"""What a run learns from: a synthetic corpus, a corpus of tweets, or a table of corrections."""

import math
import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from pathlib import Path

import numpy as np

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.corpus.replay import read_replay
from carmen_seq2seq.corpus.store import KNOWLEDGE, Corpus, CorpusRow
from carmen_seq2seq.corpus.synthetic import Generator, Knowledge
from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise
from carmen_seq2seq.training.corrections import read_corrections
from carmen_seq2seq.training.samplers import GeneratedPairs, PairTable, Sampler, ShuffledEpochs, WithReplay
from carmen_seq2seq.training.settings import FINE_TUNE, PAPER, RECIPE, Preset, TrainingOptions

CHECKED_PAIRS = 2000
"""Validation reads at most this many pairs of each kind."""
TAUGHT_SHARE = {"corrections": 0.25, "tweets": 0.5}
"""The user's share of a fine-tuning batch."""
CORRECTION_EPOCHS = 24
"""Corrections are to be learnt by heart, unlike a corpus, whose labels are noisy."""
MIN_FINE_TUNING_STEPS = 100
RECIPE_CPU_BATCH = 512
"""A CPU gets through few pairs, so it needs more steps from them than the recipe's own batch gives."""


@dataclass(frozen=True)
class Data:
    """Either a `table` of the user's pairs, or the `knowledge` that `generator` makes endless ones from."""

    kind: str
    fingerprint: int
    validation: list[Pair]
    table: PairTable | None = None
    knowledge: Knowledge | None = None
    generator: Generator | None = None


@dataclass(frozen=True)
class TrainingPlan:
    """A run's batches, how many it takes (None: until its time is up), and what it is validated on.

    The `typical` batch sets the shape of all.
    """

    sampler: Sampler
    typical: list[Pair]
    steps: int | None
    checks: dict[str, list[Pair]]


def read_data(settings: TrainingOptions) -> Data:
    path = settings.data
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        if path.name.endswith((".jsonl", ".jsonl.gz", ".json")):
            raise InputError(f"{path}: give a corpus's folder; `carmen-seq2seq corpus` makes one from tweets")
        table = PairTable(read_corrections(path))
        return Data("corrections", table.fingerprint(), [], table)
    corpus = Corpus.open(path)
    held_out = islice(corpus.rows("validation"), CHECKED_PAIRS) if corpus.has("validation") else ()
    validation = list(_pairs(held_out, path))
    if corpus.kind == "synthetic":
        if not (settings.steps or settings.minutes):
            raise OptionError("a synthetic corpus has no end: give --minutes or --steps")
        knowledge = Knowledge.load(path / KNOWLEDGE)
        generator = Generator(knowledge)
        validation = validation or GeneratedPairs(generator, CHECKED_PAIRS, key=()).draw(0)[0]
        fingerprint = zlib.crc32((path / KNOWLEDGE).read_bytes())
        return Data("synthetic", fingerprint, validation, knowledge=knowledge, generator=generator)
    if not len(table := PairTable(_pairs(corpus.rows("train"), path))):
        raise InputError(f"{path} has no rows in its train split")
    return Data("tweets", table.fingerprint(), validation, table)


def _pairs(rows: Iterable[CorpusRow], corpus: Path) -> Iterator[Pair]:
    places = set(gazetteer())
    for row in rows:
        if not isinstance(row.text, str) or (row.place is not None and row.place not in places):
            raise InputError(f"{corpus} has a row without text or a known place: {row}")
        yield Pair(normalise(row.text), row.place, row.country)


def preset_for(settings: TrainingOptions, data: Data, on_gpu: bool) -> Preset:
    """The preset that suits the start and the data, with the user's changes."""
    preset = PAPER if settings.base else RECIPE if settings.from_scratch or data.generator else FINE_TUNE
    if preset is FINE_TUNE and data.kind == "corrections":
        preset = replace(preset, epochs=CORRECTION_EPOCHS)
    if preset is RECIPE and not on_gpu:
        preset = replace(preset, batch_size=RECIPE_CPU_BATCH)
    if data.table and not preset.replay:
        preset = replace(preset, batch_size=min(preset.batch_size, len(data.table)))
    names = ("learning_rate", "batch_size", "epochs", "save_every")
    return replace(preset, **{name: value for name in names if (value := getattr(settings, name))})


def plan_for(settings: TrainingOptions, data: Data, preset: Preset, processes: int) -> TrainingPlan:
    size, seed = preset.batch_size, settings.seed
    checks = {"validation": data.validation} if data.validation else {}
    if data.table is None:
        assert data.generator is not None
        fresh = GeneratedPairs(data.generator, size, (seed,))
        return TrainingPlan(fresh, replace(fresh, key=()).draw(0)[0], settings.steps, checks)

    table, least = data.table, 1
    if data.kind == "corrections":
        checks["corrections"] = [table[row] for row in range(min(len(table), CHECKED_PAIRS))]
    if preset.replay:
        taught = min(len(table), math.ceil(size * TAUGHT_SHARE[data.kind]))
        replay, checks["earlier knowledge"] = _replay_beside(table, seed)
        sampler: Sampler = WithReplay(
            ShuffledEpochs(table, taught, seed), ShuffledEpochs(replay, max(1, size - taught), seed)
        )
        least = 1 if settings.epochs else MIN_FINE_TUNING_STEPS
    else:
        sampler, taught = ShuffledEpochs(table, size, seed), size
    steps = max(least, math.ceil(preset.epochs * len(table) / (taught * processes)))
    return TrainingPlan(
        sampler, sampler.draw(0)[0], None if settings.minutes else settings.steps or steps, checks
    )


def _replay_beside(table: PairTable, seed: int) -> tuple[list[Pair], list[Pair]]:
    """Pairs to rehearse, and others to check on. The user has the last word on a text that both hold."""
    replay = read_replay()
    texts = {pair.text for pair in replay}
    texts.difference_update(pair.text for pair in table)
    shuffled = (replay[row] for row in np.random.default_rng(seed).permutation(len(replay)))
    kept = [pair for pair in shuffled if pair.text in texts]
    return kept[CHECKED_PAIRS // 2 :], kept[: CHECKED_PAIRS // 2]
