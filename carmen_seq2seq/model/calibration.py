"""From the model's probabilities to confidences that agree with how often it is right."""

import math
from typing import NamedTuple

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

    def confidence(
        self, probability: float, unnamed: bool = False, unexplained: float = 0, loose: float = 0
    ) -> float:
        slope, bias, if_unnamed, if_unexplained, flattening = self
        odds = (probability + EPSILON) / (abs(1 - probability) + EPSILON)
        score = slope * math.log(odds) + bias + if_unnamed * unnamed + if_unexplained * unexplained
        return 1 / (1 + math.exp(-score / (1 + flattening * loose)))


class Calibration(NamedTuple):
    """A curve for each level. Below the country, it holds given that the level above is right."""

    country: Curve = Curve()
    admin: Curve = Curve()
    city: Curve = Curve()
