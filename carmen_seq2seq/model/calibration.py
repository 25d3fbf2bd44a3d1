"""From the model's probabilities to confidences that agree with how often it is right."""

import math
from typing import NamedTuple

from carmen_seq2seq.lookup.evidence import Evidence

EPSILON = 1e-5


class Curve(NamedTuple):
    """A logistic curve over the model's log-odds. The default leaves a probability as it is."""

    slope: float = 1.0
    bias: float = 0.0
    unnamed: float = 0.0
    """Added when no known name in the text supports the answer."""
    unexplained: float = 0.0
    """Added in proportion to the text that the country's known names leave unexplained."""
    flattening: float = 0.0
    """Draws the confidence towards a half, in proportion to such text where there is no address."""

    def confidence(self, probability: float, is_unnamed: bool, seen: Evidence) -> float:
        slope, bias, unnamed, unexplained, flattening = self
        odds = (probability + EPSILON) / (abs(1 - probability) + EPSILON)
        score = slope * math.log(odds) + bias + unnamed * is_unnamed + unexplained * seen.unexplained
        return 1 / (1 + math.exp(-score / (1 + flattening * seen.loose)))


class Calibration(NamedTuple):
    """A curve for each level. Below the country, it holds given that the level above is right."""

    country: Curve = Curve()
    admin: Curve = Curve()
    city: Curve = Curve()
