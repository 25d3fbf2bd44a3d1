"""Fit a checkpoint's confidences to labelled texts, and save them in its manifest.

usage: python -m carmen_seq2seq.evaluation.calibrate CHECKPOINT DATA...
"""

import argparse
import math
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from carmen_seq2seq.evaluation.inputs import EvaluationInputs
from carmen_seq2seq.lookup.evidence import Evidence
from carmen_seq2seq.model.calibration import EPSILON, Calibration, Curve
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.loaded import LoadedModel
from carmen_seq2seq.model.ranking import RAW_SHARE, chances, rank, select
from carmen_seq2seq.places.coordinates import find_coordinates
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.scoring.examples import Example, answers_of
from carmen_seq2seq.scoring.metrics import Judgement
from carmen_seq2seq.text import normalise

LEAST = 0.1
"""Guesses less likely than this are never answers, so they do not shape the curves."""
SUREST = 0.99
"""Errors above this are mostly the labels' own, and would flatten the curves where they matter."""
FLATTENINGS = [step / 20 for step in range(61)]


class Guess(NamedTuple):
    probability: float
    is_unnamed: bool
    seen: Evidence
    is_right: bool

    def likelihood(self, curve: Curve) -> float:
        confidence = curve.confidence(self.probability, self.is_unnamed, self.seen)
        return confidence if self.is_right else 1 - confidence


def fit(checkpoint: Checkpoint, examples: Sequence[Example]) -> Calibration:
    """Seven parameters: four for the country, one each for the admin and the city, and one flattening."""
    texts = [normalise(example.text) for example in examples]
    kept = [number for number, text in enumerate(texts) if text and not find_coordinates(text)]
    model, floor = LoadedModel(checkpoint), RAW_SHARE * LEAST
    annotated = [model.lookup.annotate(texts[number]) for number in kept]
    answers = [
        select(rank(chances(reply, model.labels, each, 0)[0], Calibration(), each.evidence, floor), LEAST)
        for each, reply in zip(
            annotated, model.replies([each.text for each in annotated], floor), strict=True
        )
    ]
    matches = [answer.match() if answer else None for answer in answers]
    judged = Judgement([examples[number].truth for number in kept], answers_of(matches))
    countries, admins, cities = [], [], []
    for row, match in enumerate(matches):
        if match is None:
            continue
        country_row = gazetteer().country_row[gazetteer().row_of(match.id)]
        seen, right = annotated[row].evidence(country_row), judged.right["country"][row]
        countries.append(Guess(match.country_confidence, seen.is_unnamed, seen, right))
        if not (right and match.admin_confidence and judged.known["admin"][row]):
            continue
        right = judged.right["admin"][row]
        admins.append(Guess(match.admin_confidence / match.country_confidence, False, seen, right))
        if right and match.city and judged.has_point[row]:
            cities.append(
                Guess(match.confidence / match.admin_confidence, False, seen, judged.right_city[row])
            )
    country = _curve(countries, Curve(), ["slope", "bias", "unnamed", "unexplained"])
    curves = [country]
    for rows in (admins, cities):
        curve = _curve(rows, Curve(slope=country.slope), ["bias"])
        # Too few unnamed admins and cities are labelled to fit. They get no benefit of the doubt.
        curves.append(curve._replace(unnamed=round(country.unnamed - max(curve.bias, 0), 2)))
    flattening = _flattening(curves, (countries, admins, cities))
    return Calibration(*(curve._replace(flattening=flattening) for curve in curves))


def _flattening(curves: Sequence[Curve], levels: Sequence[Sequence[Guess]]) -> float:
    """The one value for all levels under which the guesses with unexplained text are likeliest."""

    def loss(flattening: float) -> float:
        return -sum(
            math.log(guess.likelihood(curve._replace(flattening=flattening)))
            for curve, guesses in zip(curves, levels, strict=True)
            for guess in guesses
            if guess.seen.loose
        )

    return min(FLATTENINGS, key=loss)


def _curve(rows: Sequence[Guess], start: Curve, free: list[str]) -> Curve:
    """Logistic regression on all but the flattening, held gently to `start`."""
    table = [(row.probability, row.is_unnamed, row.seen.unexplained, row.is_right) for row in rows]
    probability, unnamed, unexplained, right = np.array(table, dtype=float).reshape(-1, 4).T
    odds = logit(probability.clip(EPSILON, 1 - EPSILON))
    features = np.stack([odds, np.ones_like(odds), unnamed, unexplained], axis=1)
    doubted = (probability < SUREST) | (unnamed > 0)

    def with_values(values: np.ndarray) -> Curve:
        return start._replace(**dict(zip(free, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        weights = np.array(with_values(values))
        likelihoods = expit(features[doubted] @ weights[:-1] * (2 * right[doubted] - 1))
        return float(-np.log(likelihoods).sum() + np.square(weights - start).sum() / 2)

    return with_values(minimize(loss, [getattr(start, name) for name in free]).x.round(2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkpoint", type=Path)
    parser.add_argument("data", nargs="+", type=Path, help="anything that `evaluate` reads")
    args = parser.parse_args()
    examples = [
        example for data in EvaluationInputs(args.data, sys.exit).datasets() for example in data.examples
    ]
    checkpoint = Checkpoint.open(args.checkpoint)
    calibration = fit(checkpoint, examples)
    checkpoint.write_manifest(calibration=calibration)
    print(calibration)


if __name__ == "__main__":
    main()
