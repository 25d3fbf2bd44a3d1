"""Fit a checkpoint's confidences to labelled texts, and save them in its manifest.

usage: python -m carmen_seq2seq.evaluation.calibrate CHECKPOINT DATA...
"""

import argparse
import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit, logit

from carmen_seq2seq.evaluation.inputs import EvaluationInputs
from carmen_seq2seq.lookup.hints import Evidence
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


def fit(checkpoint: Checkpoint, examples: Sequence[Example]) -> Calibration:
    """Six parameters: four for the country, and one each for the admin and the city."""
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
    matches = [answer and answer.match() for answer in answers]
    judged = Judgement([examples[number].truth for number in kept], answers_of(matches))
    is_right_city = np.where(judged.known["city"], judged.right["city"], judged.near_city)
    countries, admins, cities = [], [], []
    for row, match in enumerate(matches):
        if match is None:
            continue
        country_row = gazetteer().country_row[gazetteer().row_of(match.id)]
        evidence = annotated[row].evidence(country_row) or Evidence({country_row}, 1)
        right = judged.right["country"][row]
        countries.append((match.country_confidence, evidence.is_unnamed, 1 - evidence.share, right))
        if not (right and match.admin_confidence and judged.known["admin"][row]):
            continue
        right = judged.right["admin"][row]
        admins.append((match.admin_confidence / match.country_confidence, False, 0, right))
        if right and match.city and judged.has_point[row]:
            cities.append((match.confidence / match.admin_confidence, False, 0, is_right_city[row]))
    country = _curve(countries, Curve(), ["slope", "bias", "unnamed", "unexplained"])
    below = (_curve(rows, Curve(slope=country.slope), ["bias"]) for rows in (admins, cities))
    # Too few unnamed admins and cities are labelled to fit. They get no benefit of the doubt.
    return Calibration(
        country, *(curve._replace(unnamed=round(country.unnamed - max(curve.bias, 0), 2)) for curve in below)
    )


def _curve(rows: Sequence[tuple[float, bool, float, bool]], start: Curve, free: list[str]) -> Curve:
    """Logistic regression of (probability, unnamed, unexplained, right), held gently to `start`."""
    probability, unnamed, unexplained, right = np.array(rows, dtype=float).reshape(-1, 4).T
    odds = logit(probability.clip(EPSILON, 1 - EPSILON))
    features = np.stack([odds, np.ones_like(odds), unnamed, unexplained], axis=1)
    doubted = (probability < SUREST) | (unnamed > 0)

    def with_values(values: np.ndarray) -> Curve:
        return start._replace(**dict(zip(free, values.tolist(), strict=True)))

    def loss(values: np.ndarray) -> float:
        weights = np.array(with_values(values))
        likelihoods = expit(features[doubted] @ weights * (2 * right[doubted] - 1))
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
