"""Answers judged row by row, and the figures that sum them up. docs/reference/evaluate.md defines each."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.scoring import intervals
from carmen_seq2seq.scoring.examples import SCORED_LEVELS, Answer, Answers
from carmen_seq2seq.scoring.intervals import Estimate

NEAR_MILES = 25
RADII = (10, 100, 1000)

Metrics = dict[str, Estimate | None]

_NOTHING = Answer("", None, None, real_levels=0)


class _FieldArrays:
    """Answers as one array for each field."""

    def __init__(self, places: Answers) -> None:
        # Rows share few places, so each is unpacked once.
        positions: dict[Answer | None, int] = {None: 0}
        self._rows = np.array(
            [positions.setdefault(place, len(positions)) for place in places], dtype=np.intp
        )
        self._distinct: Sequence[Answer] = [place or _NOTHING for place in positions]
        self.present = self._rows > 0

    def __call__(self, field: str, dtype: type = object) -> np.ndarray:
        return np.array([getattr(place, field) for place in self._distinct], dtype=dtype)[self._rows]


class Judgement:
    """One system's answers against the truth. Every attribute has one value for each row."""

    def __init__(self, truths: Answers, answers: Answers) -> None:
        truth, answer = _FieldArrays(truths), _FieldArrays(answers)
        self.is_place, self.answered = truth.present, answer.present
        self.true_country, self.answered_country = truth("country"), answer("country")
        self.real_levels, self.is_city = answer("real_levels", int), answer("is_city", bool)
        self.known: dict[str, np.ndarray] = {}
        self.right: dict[str, np.ndarray] = {}
        right = self.is_place & self.answered
        for level in SCORED_LEVELS:
            slot = truth(level)
            right = right & (slot == answer(level))
            self.known[level] = self.is_place & np.not_equal(slot, np.array(None))
            self.right[level] = right
        latitude = truth("latitude", float)
        self.has_point = ~np.isnan(latitude)
        self.miles = miles(
            latitude, truth("longitude", float), answer("latitude", float), answer("longitude", float)
        )

    @cached_property
    def near_city(self) -> np.ndarray:
        return self.is_city & (self.miles <= NEAR_MILES)

    @cached_property
    def right_city(self) -> np.ndarray:
        """Where the truth is only a point, a city is right if it is near."""
        return np.where(self.known["city"], self.right["city"], self.near_city)

    def hits(self) -> dict[str, np.ndarray]:
        """For each match ratio, whether each row that bears on it counts."""
        return {
            "coverage": self.answered[self.is_place],
            **{level: self.right[level][self.known[level]] for level in SCORED_LEVELS},
            "city_within_25": self.near_city[self.has_point],
            "precision": self.right["country"][self.is_place & self.answered],
            "false_place": self.answered[~self.is_place],
        }

    def metrics(self, seed: int = 0) -> Metrics:
        """Every figure. One that no row bears on is None."""
        share = intervals.share
        distances = self.miles[~np.isnan(self.miles)]
        return {
            **{name: share(hits) for name, hits in self.hits().items()},
            **{
                f"valid_{level}": share(self.real_levels[self.answered] > depth)
                for depth, level in enumerate(SCORED_LEVELS)
            },
            "mean_miles": intervals.mean(distances, seed),
            "median_miles": intervals.median(distances),
            **{f"within_{radius}": share(distances <= radius) for radius in RADII},
        }
