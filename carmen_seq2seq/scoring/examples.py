"""Labelled texts, and the one form in which truths and answers are compared."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple, TypeVar

import numpy as np

from carmen_seq2seq.match import Match
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import name_key

SCORED_LEVELS = ("country", "admin", "city")
_TEXTS_AT_ONCE = 20_000
T = TypeVar("T")


class Answer(NamedTuple):
    """A truth or an answer. An empty slot is ``""``; one that the data says nothing about is None.

    `admin` is a GeoNames code. `city` is the `name_key` of a city or a county, as the two share a
    label's slot. `real_levels` counts the slots, from the country down, that name a real entry.
    """

    country: str
    admin: str | None = ""
    city: str | None = ""
    latitude: float = math.nan
    longitude: float = math.nan
    is_city: bool = False
    real_levels: int = 3
    id: int | None = None


Answers = Sequence[Answer | None]


class Example(NamedTuple):
    """`truth` is None for text that names no place."""

    text: str
    truth: Answer | None
    language: str | None = None
    year: int | None = None


@dataclass(frozen=True)
class Dataset:
    name: str
    examples: Sequence[Example]

    @property
    def texts(self) -> list[str]:
        return [example.text for example in self.examples]

    @property
    def truths(self) -> Answers:
        return [example.truth for example in self.examples]

    def sample(self, rows: int, seed: int) -> "Dataset":
        """At most `rows` examples, drawn without replacement and kept in order."""
        if rows >= len(self.examples):
            return self
        chosen = np.random.default_rng(seed).choice(len(self.examples), rows, replace=False)
        return Dataset(self.name, [self.examples[row] for row in np.sort(chosen)])


def once_each(texts: Sequence[str], answer: Callable[[list[str]], Iterable[T]]) -> list[T]:
    """An answer for each text. `answer` is given the distinct texts, some thousands at a time."""
    distinct, found = list(dict.fromkeys(texts)), dict[str, T]()
    for start in range(0, len(distinct), _TEXTS_AT_ONCE):
        chunk = distinct[start : start + _TEXTS_AT_ONCE]
        found.update(zip(chunk, answer(chunk), strict=True))
    return [found[text] for text in texts]


@cache
def answer_of(geonames_id: int) -> Answer:
    entry = gazetteer()[geonames_id]
    return Answer(
        entry.country_code,
        entry.state_code or "",
        name_key(entry.name) if entry.level in ("city", "county") else "",
        math.nan if entry.latitude is None else entry.latitude,
        math.nan if entry.longitude is None else entry.longitude,
        is_city=entry.level == "city",
        id=entry.id,
    )


def answers_of(matches: Sequence[Match | None]) -> Answers:
    return [answer_of(match.id) if match else None for match in matches]


def truth_of(geonames_id: int, latitude: float = math.nan, longitude: float = math.nan) -> Answer:
    """An entry as a truth, at the point that the data gives. A region's centre is nobody's true point."""
    place = answer_of(gazetteer().reported_id(geonames_id))
    if math.isnan(latitude) and place.is_city:
        return place
    return place._replace(latitude=latitude, longitude=longitude)
