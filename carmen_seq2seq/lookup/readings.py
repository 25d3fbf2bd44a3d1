"""Weighs the places that each name in a text could mean, given the other names and the caller's wishes.

A place starts with the number of users who mean it by the name. That is multiplied by a gain for each
other name that stands for something around it or near it.
"""

from collections.abc import Set
from operator import itemgetter, mul

from carmen_seq2seq.lookup.conflicts import settle
from carmen_seq2seq.lookup.names import (
    KEPT_READINGS,
    LEAST_SHARE,
    METROPOLIS_USERS,
    OBSCURE_USERS,
    OWN,
    PART,
    POSTCODE,
    ZIP_CODE_USERS,
)
from carmen_seq2seq.lookup.spans import IN_COUNTRY, NEAR, NO_BACKING, Backing, Span
from carmen_seq2seq.lookup.support import SHORTEST_OWN_CODE, Relation, gains, relation
from carmen_seq2seq.lookup.wishes import lies_in, preferences, regions_outside
from carmen_seq2seq.places.gazetteer import CITY, Gazetteer, gazetteer

SHARPNESS = 2
"""People add a qualifier when they mean a lesser namesake, so a name favours its greatest by this power."""
PREFERRED_FAME = 8.0
"""A preferred region's towns are taken to be this much better known, against everyday words."""
LOOSE_SHARE, LOOSE_POWER, LISTED_GAIN = 0.002, 0.3, 5.0
"""What remains of a gain where other words, or the sign of a list, stand between the two names: this
share of a great one, this power of a middling one, and a quarter of a small one, up to this gain."""
LEADING_POWER = 0.7
"""Fewer people write the larger place first, so there its gain is raised to this power."""
LEAST_QUALIFIED_USERS = 150.0
"""Even the smallest town is often written with its region or country."""
OWN_NAME_GAIN = 4.0
"""An address mostly has a town's own name, and not a translation of another's."""
RELATED_SPANS = 4
"""A name is weighed against this many on each side, and against the country that ends the text."""


_USERS = itemgetter(0)


def weigh(text: str, spans: list[Span], preferred: Set[int], within: Set[int] = frozenset()) -> None:
    """Give each span its readings, and mark those that only qualify another.

    `preferred` and `within` hold the rows of countries or admins. No reading lies outside `within`,
    unless that is empty.
    """
    places = gazetteer()
    is_long = len(spans) > RELATED_SPANS + 1
    closing = [span for span in spans[-2:] if span.name.ends_an_address] if is_long else []
    weighed = 0
    for at, span in enumerate(spans):
        if span.qualifies is not None or span.name.is_continent:
            continue
        weighed += 1
        others = spans
        if is_long:
            others = spans[max(at - RELATED_SPANS, 0) : at + 1 + RELATED_SPANS]
            others += [other for other in closing if other.start > span.start and other not in others]
        context = []
        for other in others:
            if other is not span and (found := relation(text, span, other)):
                context.append(found)
        if context or preferred or within or span.name.is_number:
            _weigh_in_context(places, span, context, preferred, within)
        else:
            span.readings = span.name.readings
            span.users, _, span.role = span.name.holders[0]
    if weighed > 1:
        settle(places, text, spans)


def _weigh_in_context(
    places: Gazetteer, span: Span, context: list[Relation], preferred: Set[int], within: Set[int]
) -> None:
    holders = span.name.holders
    scores, backings, qualifiers, backers = _scores(places, span, context, bool(within))
    if preferred:
        wished = preferences(places, holders, preferred)
        scores = list(map(mul, scores, wished))
    if within:
        # A namesake inside the limit must fit the address as well as the likeliest place anywhere does.
        address = {
            *backers.get(scores.index(max(scores)), ()),
            *regions_outside(places, span, context, within),
        }
        scores = [
            score * (lies_in(places, holder.row, within) and address.issubset(backers.get(at, ())))
            for at, (score, holder) in enumerate(zip(scores, holders, strict=True))
        ]
        if not any(scores):
            for other in address:
                if not lies_in(places, other.name.holders[0].row, within):
                    other.readings, other.qualifies = (), span
            return

    top = max(scores)
    best, least = scores.index(top), top * LEAST_SHARE
    users, _, role = holders[best]
    is_wished = bool(within) or (bool(preferred) and wished[best] > 1)
    if span.name.is_number:
        # Many countries use the same digits, so they mean a place only where something says which country.
        is_alone = not (context or span.after_word or span.before_word)
        if span.length < SHORTEST_OWN_CODE and not (is_alone and is_wished):
            return
        if not (is_wished or users >= ZIP_CODE_USERS or best in qualifiers):
            return
        users = ZIP_CODE_USERS
    readings = [(score, holders[at].row) for at, score in enumerate(scores) if score >= least]
    readings.sort(key=_USERS, reverse=True)
    span.readings = readings[:KEPT_READINGS]
    span.users, span.role = users, role
    if is_wished:
        span.users *= PREFERRED_FAME
        span.wordiness *= min(1, holders[0].users / span.users)
    span.backing, span.is_qualified = backings.get(best, NO_BACKING), best in qualifiers
    for qualifier in qualifiers.get(best, ()) if span.wordiness <= 1 else ():
        if not _stays_a_town(places, qualifier, span):
            qualifier.qualifies = span


def _stays_a_town(places: Gazetteer, qualifier: Span, span: Span) -> bool:
    """Whether a name that is mostly a town's says more than the span in it, and so is no mere qualifier."""
    users, row, _ = qualifier.name.holders[0]
    if places.level[row] != CITY:
        return False
    is_vague = places.level[span.readings[0][1]] != CITY
    if span.role == PART:
        return is_vague and span.users < OBSCURE_USERS and users > METROPOLIS_USERS  # as in "Camden, London"
    return span.role >= POSTCODE or (span.after_word and (is_vague or span.name is qualifier.name))


def _scores(
    places: Gazetteer, span: Span, context: list[Relation], is_limited: bool
) -> tuple[list[float], dict[int, Backing], dict[int, list[Span]], dict[int, list[Span]]]:
    """By holder: its score, its backing, the names that contain it and, under a limit, its address."""
    holders = span.name.holders
    scores = [*map(_USERS, holders)]
    backings: dict[int, Backing] = {}
    qualifiers: dict[int, list[Span]] = {}
    backers: dict[int, list[Span]] = {}
    for other, is_tight, is_listed in context:
        for at, (gain, backing) in gains(places, span, other, is_tight).items():
            if is_listed or not is_tight:
                gain = max(gain * LOOSE_SHARE, gain**LOOSE_POWER, min(gain / 4, LISTED_GAIN))
            elif other.start < span.start:
                gain **= LEADING_POWER
            if gain <= 1:
                continue
            if is_tight and backing >= IN_COUNTRY:
                users, row, role = holders[at]
                is_own_town = role == OWN and places.level[row] == CITY and not other.name.is_continent
                if is_own_town and at not in qualifiers:
                    gain *= OWN_NAME_GAIN * max(1, LEAST_QUALIFIED_USERS / users)
                qualifiers.setdefault(at, []).append(other)
            if is_limited and is_tight and not is_listed and backing >= NEAR:
                backers.setdefault(at, []).append(other)
            scores[at] *= gain
            if backing > backings.get(at, NO_BACKING):
                backings[at] = backing
    return scores, backings, qualifiers, backers
