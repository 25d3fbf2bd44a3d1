"""From the search's probabilities to one answer: the deepest place that is likely enough."""

from collections.abc import Callable
from typing import NamedTuple

from carmen_seq2seq.decoding.beam import Found
from carmen_seq2seq.model.calibration import Calibration, logit
from carmen_seq2seq.places.names import Support


class Choice(NamedTuple):
    """`place` is 0 for no answer. `confidences` has one figure for each level reached, country first."""

    place: int
    confidences: list[float]
    margin: float
    """How far the model's log-odds would have to move to change the answer."""


def choose(
    found: Found, min_confidence: float, calibration: Calibration, support: Callable[[int], Support] | None
) -> Choice:
    """`support` gives the text's evidence for a country's id. With `min_confidence` 0 there is always an answer."""
    place, confidences, margin = 0, [], float("inf")
    confidence = probability = 1.0
    evidence = None
    for level, curve in enumerate((calibration.country, calibration.within, calibration.within)):
        options = {key[2]: share for key, share in found.items() if key[0] == level and key[1] == place}
        scored = []
        for option, share in _with_guesses(options).items() if not level and not min_confidence else options.items():
            if option <= 0:
                continue
            seen = support(option) if support and not level else evidence
            unnamed = seen is not None and (option not in seen.places if level else not seen.share)
            own = options.get(option, 0.0)
            # An empty slot claims nothing, so it needs no name.
            sure = curve.confidence(own / probability, unnamed and option != place, 1 - seen.share if seen else 0)
            scored.append((confidence * sure if min_confidence else share, confidence * sure, own, option, seen))
        if not scored:
            break
        scored.sort(key=lambda item: item[0], reverse=True)
        rank, confidence, probability, option, evidence = scored[0]
        if min_confidence:
            margin = min(margin, abs(logit(confidence) - logit(min_confidence)) / curve.slope)
        if confidence < min_confidence or (level and option == place and level == 2):
            break
        if len(scored) > 1:
            margin = min(margin, logit(rank) - logit(scored[1][0]))
        place = option
        confidences.append(confidence)
    return Choice(place, confidences, margin)


def _with_guesses(countries: dict[int, float]) -> dict[int, float]:
    """Add to each country the probability of "no place, but if you must, this country"."""
    votes: dict[int, float] = {}
    for country, share in countries.items():
        votes[abs(country)] = votes.get(abs(country), 0.0) + share
    return votes
