"""What else a fine-tuned model answers differently from its parent, and whether it has lost the world."""

import random
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.corpus.replay import read_replay
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.lookup.written import describe
from carmen_seq2seq.places.gazetteer import CITY, gazetteer
from carmen_seq2seq.text import normalise

LARGEST_CITIES = 1000
OTHER_TEXTS = 1000
MOST_LOST = 0.02
"""The share of the well-known names that a model may lose."""
MOST_WORSE = 0.1
"""The share of its right answers to the other texts that a model may lose, after what it gains."""
SHOWN_MOVES = 10


class Probe(NamedTuple):
    """A text that was not trained on, its true place, and the two models' answers. None is no place."""

    text: str
    truth: int | None
    before: int | None
    after: int | None

    def __str__(self) -> str:
        return f"  {self.text!r} gave {describe(self.before)}, and now gives {describe(self.after)}"


@dataclass(frozen=True)
class Drift:
    """`well_known` has the names of countries and large cities that the parent got right.

    `others` has generated profile texts of every kind.
    """

    well_known: Sequence[Probe]
    others: Sequence[Probe]

    @classmethod
    def between(cls, parent: Path, child: Path, taught: Iterable[Pair], device: str | None = None) -> "Drift":
        names = _well_known_names()
        texts = {pair.text: pair.place for pair in random.Random(0).sample(read_replay(), OTHER_TEXTS)}
        for pair in taught:  # The user has the last word on these.
            names.pop(pair.text, None)
            texts.pop(pair.text, None)
        models = [Geolocator(model=folder, device=device) for folder in (parent, child)]
        return cls([one for one in _probes(names, models) if one.before == one.truth], _probes(texts, models))

    def report(self) -> str:
        lost, moved = _moved(self.well_known), _moved(self.others)
        right_before, right_after = self._right()
        summary = (
            f"other answers that moved: {len(lost):,} of {len(self.well_known):,} well-known names, and "
            f"{len(moved):,} of {len(self.others):,} generated texts "
            f"(of which {right_before:,} were right, and {right_after:,} are)"
        )
        return "\n".join([summary, *map(str, [*lost, *moved][:SHOWN_MOVES])])

    def require_the_world(self) -> None:
        right_before, right_after = self._right()
        lost_names = len(_moved(self.well_known)) > MOST_LOST * len(self.well_known)
        if lost_names or right_after < (1 - MOST_WORSE) * right_before:
            raise Seq2SeqError(
                "the model has lost places that it knew, so it was not written. Train into a new folder with "
                "a lower --learning-rate, or fix single texts with --overrides, which needs no training. "
                "To write it anyway, repeat the command with --allow-forgetting"
            )

    def _right(self) -> tuple[int, int]:
        """How many of the other texts were right before, and how many are now."""
        return (
            sum(one.before == one.truth for one in self.others),
            sum(one.after == one.truth for one in self.others),
        )


def _well_known_names() -> dict[str, int | None]:
    places = gazetteer()
    people = np.where(places.arrays["level"] == CITY, places.arrays["population"], 0).astype(np.int64)
    cities = map(places.entry, np.argsort(-people, kind="stable")[:LARGEST_CITIES].tolist())
    names: dict[str, int | None] = {}
    for entry in (*places.at_level("country"), *cities):
        names.setdefault(normalise(entry.name), places.reported(entry).id)
    return names


def _probes(truths: Mapping[str, int | None], models: Sequence[Geolocator]) -> list[Probe]:
    before, after = (
        [match.id if match else None for match in model.locate_many(list(truths))] for model in models
    )
    return list(map(Probe, truths, truths.values(), before, after))


def _moved(probes: Sequence[Probe]) -> list[Probe]:
    return [one for one in probes if one.before != one.after]
