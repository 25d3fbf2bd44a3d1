"""What the model's confidences are worth: calibration, and precision against coverage."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from carmen_seq2seq.match import Match
from carmen_seq2seq.scoring.examples import SCORED_LEVELS, Answers, answers_of
from carmen_seq2seq.scoring.intervals import Estimate, wilson_share
from carmen_seq2seq.scoring.metrics import Judgement

LOWEST_THRESHOLD = 0.01
"""Low enough to show the best guess at each level. At 0 the model would ignore "no place"."""
THRESHOLDS = (LOWEST_THRESHOLD, *(step / 20 for step in range(1, 20)), 0.99)


@dataclass(frozen=True)
class Tenth:
    """The guesses whose confidence is from `start` to 0.1 above it."""

    start: float
    stated: float
    observed: Estimate


@dataclass(frozen=True)
class Tradeoff:
    min_confidence: float
    coverage: float | None
    precision: float | None
    false_place: float | None


@dataclass(frozen=True)
class LevelConfidence:
    """`error` is the expected calibration error: the gap in each tenth, weighted by its rows."""

    tenths: list[Tenth]
    error: float
    curve: list[Tradeoff]


def judge_confidence(truths: Answers, matches: Sequence[Match | None]) -> dict[str, LevelConfidence]:
    """For each level that the data can judge. `matches` come from a run at `LOWEST_THRESHOLD`."""
    judgement = Judgement(truths, answers_of(matches))
    stated = np.array([_confidences(match) for match in matches], dtype=float)
    results = {}
    for level, confidence in zip(SCORED_LEVELS, stated.T, strict=True):
        known, right = judgement.known[level], judgement.right[level]
        if level == "city":
            right = judgement.right_city
            # Where the truth is only a point, a county is no guess.
            confidence = np.where(known | judgement.is_city, confidence, np.nan)
            known = known | judgement.has_point
        nowhere = ~judgement.is_place
        guessed = (known | nowhere) & ~np.isnan(confidence)
        if known.any() and guessed.any():
            tenths = calibration(confidence[guessed], right[guessed])
            gaps = sum(abs(tenth.stated - tenth.observed.value) * tenth.observed.rows for tenth in tenths)
            curve = [_tradeoff(least, confidence >= least, right, known, nowhere) for least in THRESHOLDS]
            results[level] = LevelConfidence(tenths, gaps / int(guessed.sum()), curve)
    return results


def calibration(confidence: np.ndarray, right: np.ndarray) -> list[Tenth]:
    tenth = np.minimum((confidence * 10).astype(int), 9)
    return [
        Tenth(number / 10, float(confidence[tenth == number].mean()), observed)
        for number in range(10)
        if (observed := wilson_share(right[tenth == number]))
    ]


def _confidences(match: Match | None) -> tuple[float | None, float | None, float | None]:
    if match is None:
        return None, None, None
    own = match.confidence if match.level in ("city", "county") else None
    return match.country_confidence, match.admin_confidence, own


def _tradeoff(
    threshold: float, kept: np.ndarray, right: np.ndarray, known: np.ndarray, nowhere: np.ndarray
) -> Tradeoff:
    rates = (
        float(hits.mean()) if len(hits) else None
        for hits in (kept[known], right[known & kept], kept[nowhere])
    )
    return Tradeoff(threshold, *rates)
