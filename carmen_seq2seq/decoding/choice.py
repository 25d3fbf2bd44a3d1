"""From the search's probabilities to one answer: the deepest place that is likely enough."""

import math
from collections.abc import Callable
from typing import NamedTuple

from carmen_seq2seq.decoding.beam import Found
from carmen_seq2seq.model.calibration import Calibration
from carmen_seq2seq.places.names import Support

LEAST_SHARE = 0.5
"""Whatever the calibration says, the model itself must give an answer this share of `min_confidence`."""


class Choice(NamedTuple):
    """`place` is 0 for no answer. `confidences` has one figure for each level reached, country first."""

    place: int
    confidences: list[float]
    margin: float
    """Roughly how far the model's log-odds would have to move to change the answer."""


def choose(
    found: Found, min_confidence: float, calibration: Calibration, support: Callable[[int], Support] | None
) -> Choice:
    """`support` gives the text's evidence for a country. A `min_confidence` of 0 always answers."""
    place, confidences, margin = 0, [], math.inf
    confidence = probability = 1.0
    evidence, least = None, min_confidence * LEAST_SHARE
    for level, curve in enumerate(calibration):
        options = found.get((level, place), {})
        if not level and not min_confidence:
            options = {abs(country): 0.0 for country in options} | options
        scored = []
        for option, share in options.items():
            if option < 0:
                continue
            seen = support(option) if support and not level else evidence
            if seen is None or option == place:  # an empty slot claims nothing, so it needs no name
                sure = curve.confidence(share / probability, False, 0.0)
            else:
                unnamed = option not in seen.places if level else seen.is_unnamed
                sure = curve.confidence(share / probability, unnamed, 1 - seen.share)
            # Made to answer, we also count "no place, but if you must, this country".
            rank = sure if min_confidence else max(sure, share) + options.get(-option, 0.0)
            scored.append((rank, option, confidence * sure, share, seen))
        if not scored:
            break
        scored.sort(reverse=True)
        rank, option, confidence, probability, evidence = scored[0]
        if least and (option != place or level < 2):
            spread = min_confidence * (1 - min_confidence) * curve.slope + 1e-9
            margin = min(margin, abs(confidence - min_confidence) / spread, abs(probability / least - 1))
        if confidence < min_confidence or probability < least:
            break
        if len(scored) > 1:
            second = scored[1][0]
            margin = min(margin, (rank - second) / (rank * abs(1 - second) * curve.slope + 1e-9))
        place = option
        confidences.append(confidence)
    return Choice(place, confidences, margin)
