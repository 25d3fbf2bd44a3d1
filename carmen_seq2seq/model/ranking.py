"""From the model's reply to an answer: share its probability among places, rank them, and select one.

Places are rows of the gazetteer.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from carmen_seq2seq.lookup.evidence import Evidence
from carmen_seq2seq.lookup.hints import Annotated
from carmen_seq2seq.lookup.readings import SHARPNESS
from carmen_seq2seq.match import Match
from carmen_seq2seq.model.beam import Reply
from carmen_seq2seq.model.calibration import Calibration
from carmen_seq2seq.model.plain_text import PlainText
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.labels import NO_PLACE, Labels

RAW_SHARE = 0.5
"""Whatever the calibration says, the model itself must give an answer this share of `min_confidence`."""
_CONFIDENCE = attrgetter("confidence")


@dataclass(slots=True)
class Candidate:
    """A country, an admin in it, or a county or town in either."""

    confidence: float
    row: int
    parent: "Candidate | None"
    probability: float
    """That the text means this place or one inside it, before calibration."""
    own_probability: float
    """The part of that which goes to no smaller place."""

    def match(self, confidence: float | None = None) -> Match:
        admin = self.parent if self.parent and self.parent.parent else self
        country = admin.parent or admin
        own = self.confidence if confidence is None else confidence
        return gazetteer().entry(self.row).match(own, country.confidence, admin.confidence)


def chances(
    reply: Reply, labels: Labels, annotated: Annotated | PlainText, min_population: int
) -> tuple[dict[int, float], dict[int, float]]:
    """The probability of each place, and that of "no place, but if you must, this one" for each country."""
    places, (rows, kinds) = gazetteer(), labels.meanings
    probabilities: dict[int, float] = {}
    guesses: dict[int, float] = {}
    for number, probability in reply:
        if (kind := kinds[number]) == NO_PLACE:
            guesses[rows[number]] = probability
            probabilities.setdefault(rows[number], 0)
            continue
        readings = annotated.readings(kind) if kind else [(1, rows[number])]
        total = 0.0
        for score, _ in readings:
            total += score**SHARPNESS
        for score, row in readings:
            row = places.reported_row(row, min_population)
            probabilities[row] = probabilities.get(row, 0) + probability * score**SHARPNESS / total
    return probabilities, guesses


def rank(
    probabilities: Mapping[int, float],
    calibration: Calibration,
    evidence_for: Callable[[int], Evidence],
    floor: float,
) -> list[Candidate]:
    """Each place with a probability of `floor` or more, counting the places inside it. Surest first."""
    places = gazetteer()
    countries: dict[int, float] = {}
    admins: dict[int, float] = {}
    for row, probability in probabilities.items():
        country, admin = places.country_row[row], places.admin_row[row]
        countries[country] = countries.get(country, 0) + probability
        if admin != country:
            admins[admin] = admins.get(admin, 0) + probability
    ranked: dict[int, Candidate] = {}
    evidence: dict[int, Evidence] = {}
    for row, probability in countries.items():
        if probability >= floor:
            seen = evidence[row] = evidence_for(row)
            confidence = calibration.country.confidence(probability, seen.is_unnamed, seen)
            ranked[row] = Candidate(confidence, row, None, probability, probabilities.get(row, 0))
    for curve, group, above in (
        (calibration.admin, admins, places.country_row),
        (calibration.city, probabilities, places.admin_row),
    ):
        for row, probability in group.items():
            if probability >= floor and probability and row not in ranked:
                parent, seen = ranked[above[row]], evidence[places.country_row[row]]
                share = curve.confidence(probability / parent.probability, row not in seen.places, seen)
                confidence = parent.confidence * share
                ranked[row] = Candidate(confidence, row, parent, probability, probabilities.get(row, 0))
    return sorted(ranked.values(), key=_CONFIDENCE, reverse=True)


def select(
    ranked: Sequence[Candidate], min_confidence: float, within: Candidate | None = None
) -> Candidate | None:
    """Go down from the world, or from `within`, to the surest place inside, while that is likely enough."""
    for candidate in ranked:  # A place is never surer than the one around it, so it comes later.
        if candidate.parent is within:
            if candidate.confidence < min_confidence or candidate.probability < RAW_SHARE * min_confidence:
                break
            if within and candidate.probability < within.own_probability:
                break
            within = candidate
    return within


def select_by_force(ranked: Sequence[Candidate], guesses: Mapping[int, float]) -> Candidate | None:
    """`select` with no threshold, which also counts the replies "no place, but if you must, this country"."""
    countries = [candidate for candidate in ranked if candidate.parent is None]
    best = max(
        countries, key=lambda c: max(c.confidence, c.probability) + guesses.get(c.row, 0), default=None
    )
    return best and select(ranked, 0, best)


def alternatives(ranked: Sequence[Candidate]) -> list[Match]:
    """Readings that exclude each other, likeliest first. A region stands for no more than itself."""
    chances = [(c.confidence * c.own_probability / c.probability, c) for c in ranked if c.own_probability]
    total = max(1.0, sum(chance for chance, _ in chances) * (1 + 1e-9))
    chances.sort(key=lambda pair: -pair[0])
    return [candidate.match(chance / total) for chance, candidate in chances]
