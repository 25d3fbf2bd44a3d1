"""Estimates with 95% percentile bootstrap intervals, at a cost that hardly grows with the rows.

`wilson_share` needs no SciPy, which the default install lacks.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

RESAMPLES = 2000
_ENDS = (0.025, 0.975)


@dataclass(frozen=True)
class Estimate:
    """A figure, its interval, and the number of rows that it is over."""

    value: float
    low: float
    high: float
    rows: int


def share(hits: np.ndarray) -> Estimate | None:
    """The hits in a resample are binomial, so the bootstrap's percentiles are known without drawing."""
    from scipy.stats import binom

    if not (rows := len(hits)):
        return None
    value = int(hits.sum()) / rows
    low, high = binom.ppf(_ENDS, rows, value) / rows
    return Estimate(value, float(low), float(high), rows)


def wilson_share(hits: np.ndarray) -> Estimate | None:
    """With Wilson's interval, for small groups: the bootstrap would call three hits in three a certainty."""
    if not (rows := len(hits)):
        return None
    value, pull = int(hits.sum()) / rows, NormalDist().inv_cdf(_ENDS[1]) ** 2 / rows
    centre, radius = value + pull / 2, math.sqrt(pull * value * (1 - value) + pull**2 / 4)
    low, high = ((centre + side * radius) / (1 + pull) for side in (-1, 1))
    return Estimate(value, low if value > 0 else 0.0, high if value < 1 else 1.0, rows)


def median(values: np.ndarray) -> Estimate | None:
    """The number of a resample's values below any point is binomial too, which gives the ends by rank."""
    from scipy.stats import binom

    if not (rows := len(values)):
        return None
    ordered = np.sort(values)
    # The chance that a resample's median is at or below each value.
    chance = binom.sf((rows - 1) // 2, rows, np.arange(1, rows + 1) / rows)
    low, high = ordered[np.searchsorted(chance, _ENDS)]
    return Estimate(float(np.median(ordered)), float(low), float(high), rows)


def mean(miles: np.ndarray, seed: int = 0) -> Estimate | None:
    """Distances within a mile of each other are resampled as one group, at the group's mean."""
    if not (rows := len(miles)):
        return None
    _, group, counts = np.unique(np.floor(miles), return_inverse=True, return_counts=True)
    group_means = np.bincount(group, weights=miles) / counts
    draws = np.random.default_rng(seed).multinomial(rows, counts / rows, size=RESAMPLES)
    low, high = np.quantile(draws @ group_means / rows, _ENDS)
    return Estimate(float(miles.mean()), float(low), float(high), rows)
