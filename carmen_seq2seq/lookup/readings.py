"""Weighs the places that each name in a text could mean, given the other names and the caller's hints.

A place starts with the number of users who mean it by the name. That is multiplied by a gain for each
other name that stands for something around it or near it.
"""

import math
import re
from collections.abc import Iterator, Sequence, Set
from functools import lru_cache
from operator import itemgetter

from carmen_seq2seq.lookup.names import KEPT_READINGS, LEAST_SHARE, Holder, Role
from carmen_seq2seq.lookup.spans import Backing, Span
from carmen_seq2seq.places.gazetteer import (
    ADMIN,
    CITY,
    COUNTRY,
    COUNTY,
    NO_COORDINATE,
    STEPS_PER_DEGREE,
    Gazetteer,
    gazetteer,
)
from carmen_seq2seq.places.sphere import city_radius_km

SHARPNESS = 2
"""People add a qualifier when they mean a lesser namesake, so a name favours its greatest by this power."""
PREFERRED_GAIN, PREFERRED_ADMIN_GAIN = 300.0, 100.0
"""A place gains the first in a preferred country, and both in a preferred admin."""
PREFERRED_FAME = 8.0
"""A preferred country's towns are taken to be this much better known, against everyday words."""
REGION_GAIN, COUNTRY_GAIN, SAME_PLACE_GAIN = 2e6, 1e5, 2e3
NEAR_GAIN, SAME_ADMIN_GAIN, SAME_COUNTRY_GAIN = 3e4, 60.0, 12.0
LOOSE_SHARE = 0.002
"""What remains of a gain where other words, or the sign of a list, stand between the two names."""
LEADING_POWER = 0.7
"""Fewer people write the larger place first, so there its gain is raised to this power."""
WEAKEST_REGION = 0.1
"""A region that does contain the place counts for this much, however seldom its name means it."""
LEAST_QUALIFIED_USERS = 150.0
"""Even the smallest town is often written with its region or country."""
OWN_NAME_GAIN = 4.0
"""An address mostly has a town's own name, and not a translation of another's."""
NEAR_KM = 40
RELATED_SPANS = 4
"""A name is weighed against this many on each side, and against the country that ends the text."""
_INSIDE = {Role.AREA.value, Role.PART.value, Role.POSTCODE.value}
_KM_PER_STEP = 111.2 / STEPS_PER_DEGREE
_LIST_SIGN = re.compile(r"[/|&+;>•·→➡✈↔⇔~]\W*$")


Support = dict[int, tuple[float, Backing]]
"""What one other name says for some of a name's holders, by their position: a gain, and its kind."""


def weigh(text: str, spans: list[Span], preferred: Set[int], within: Set[int] = frozenset()) -> None:
    """Give each span its readings, and mark those that only qualify another.

    `preferred` and `within` hold the rows of countries or admins. No reading lies outside `within`,
    unless that is empty.
    """
    closing = [span for span in spans[RELATED_SPANS:][-2:] if span.name.ends_an_address]
    for at, span in enumerate(spans):
        if span.qualifies is not None:
            continue
        others = spans[max(at - RELATED_SPANS, 0) : at] + spans[at + 1 : at + 1 + RELATED_SPANS]
        if closing:
            others += [other for other in closing if other.start > span.start and other not in others]
        context = [found for other in others if (found := _relation(text, span, other))]
        if context or preferred or within:
            _weigh_in_context(gazetteer(), span, context, preferred, within)
        else:
            span.readings = span.name.readings
            span.users, _, span.role = span.name.holders[0]


def _relation(text: str, span: Span, other: Span) -> tuple[Span, bool, bool] | None:
    """Whether `other` may qualify `span`. If so: `other`, whether as in an address, and whether in a list."""
    left, right = (span, other) if span.start < other.start else (other, span)
    gap = text[left.end : right.start]
    is_adjacent = not any(map(str.isalpha, gap))
    is_tight = is_adjacent or not (left.before_word or right.after_word)
    # A code or a word, such as "or", qualifies only where it ends an address.
    if other.name.is_word and (other is left or other.before_word or not is_tight):
        return None
    if span.name.is_word and not (is_tight and (span is left or not span.before_word)):
        return None
    if other is left and other.qualifies and other.qualifies.start < other.start:
        return None  # It ends an earlier address.
    return other, is_tight, bool(_LIST_SIGN.search(gap))


def _weigh_in_context(
    places: Gazetteer,
    span: Span,
    context: list[tuple[Span, bool, bool]],
    preferred: Set[int],
    within: Set[int],
) -> None:
    holders = span.name.holders
    scores = [holder.users for holder in holders]
    backings: dict[int, Backing] = {}
    qualifiers: dict[int, list[Span]] = {}
    backers: dict[int, list[Span]] = {}  # The names of its address, which need not contain it.
    for other, is_tight, is_listed in context:
        areas, is_later = other.name.areas, other.start > span.start
        related = [
            (at, here)
            for at, holder in enumerate(holders)
            if (here := areas.get(places.country_row[holder.row]))
        ]
        support = _containing(places, holders, related, is_later)
        if not (support and is_tight and is_later):
            support = _nearby(places, holders, related, is_later) | support
        for at, (gain, backing) in support.items():
            if is_listed or not is_tight:
                gain = max(gain * LOOSE_SHARE, gain**0.3)
            elif not is_later:
                gain **= LEADING_POWER
            if gain <= 1:
                continue
            if is_tight and backing >= Backing.IN_COUNTRY:
                users, row, role = holders[at]
                if at not in qualifiers and role == Role.OWN and places.level[row] == CITY:
                    gain *= OWN_NAME_GAIN * max(1, LEAST_QUALIFIED_USERS / users)
                qualifiers.setdefault(at, []).append(other)
            if within and is_tight and not is_listed and backing >= Backing.NEAR:
                backers.setdefault(at, []).append(other)
            scores[at] *= gain
            backings[at] = max(backing, backings.get(at, backing))
    if preferred:
        scores = [
            score * _preference(places, h.row, preferred) for score, h in zip(scores, holders, strict=True)
        ]
    if within:
        # A namesake inside the limit must fit the address as well as the likeliest place anywhere does.
        address = {
            *backers.get(scores.index(max(scores)), ()),
            *_regions_outside(places, span, context, within),
        }
        scores = [
            score * (_lies_in(places, holder.row, within) and address.issubset(backers.get(at, ())))
            for at, (score, holder) in enumerate(zip(scores, holders, strict=True))
        ]
        if not any(scores):
            for other in address:
                if not _lies_in(places, other.name.holders[0].row, within):
                    other.readings, other.qualifies = (), span
            return

    top = max(scores)
    best, least = scores.index(top), top * LEAST_SHARE
    readings = [(score, holder.row) for score, holder in zip(scores, holders, strict=True) if score >= least]
    span.readings = sorted(readings, key=itemgetter(0), reverse=True)[:KEPT_READINGS]
    span.users, row, span.role = holders[best]
    if within or (preferred and _preference(places, row, preferred) > 1):
        span.users *= PREFERRED_FAME
        span.wordiness *= min(1, holders[0].users / span.users)
    span.backing, span.is_qualified = backings.get(best, Backing.NONE), best in qualifiers
    for qualifier in qualifiers.get(best, ()) if span.wordiness <= 1 else ():
        qualifier.qualifies = span


def _lies_in(places: Gazetteer, row: int, regions: Set[int]) -> bool:
    return places.admin_row[row] in regions or places.country_row[row] in regions


def _preference(places: Gazetteer, row: int, preferred: Set[int]) -> float:
    country, admin = places.country_row[row], places.admin_row[row]
    if admin != country and admin in preferred:
        return PREFERRED_GAIN * PREFERRED_ADMIN_GAIN
    return PREFERRED_GAIN if country in _countries_of(frozenset(preferred)) else 1


@lru_cache
def _countries_of(regions: frozenset[int]) -> frozenset[int]:
    return frozenset(gazetteer().country_row[row] for row in regions)


def _regions_outside(
    places: Gazetteer, span: Span, context: list[tuple[Span, bool, bool]], within: Set[int]
) -> Iterator[Span]:
    """The countries and admins beyond a limit that follow a town's name, as in an address."""
    for other, is_tight, is_listed in context:
        row = other.name.holders[0].row
        is_address = is_tight and not is_listed and other.start > span.start and not other.name.is_word
        is_region = places.level[row] <= ADMIN < places.level[span.name.holders[0].row]
        if (
            is_address
            and is_region
            and not (_lies_in(places, row, within) or row in _countries_of(frozenset(within)))
        ):
            yield other


def _containing(
    places: Gazetteer, holders: Sequence[Holder], related: list[tuple[int, dict[int, float]]], is_later: bool
) -> Support:
    """The gains of the holders that lie in the other name's areas. `related` has those in their country."""
    support: Support = {}
    parent, county, admin, country = places.parent, places.county_row, places.admin_row, places.country_row
    for at, areas in related:
        _, row, role = holders[at]
        for above in (row, parent[row], county[row], admin[row], country[row]):
            if above in areas and (above != row or role in _INSIDE):
                strength = max(areas[above], WEAKEST_REGION) if is_later else areas[above] ** 2
                is_country = above == country[row]
                support[at] = (
                    (COUNTRY_GAIN * strength, Backing.IN_COUNTRY)
                    if is_country
                    else (REGION_GAIN * strength, Backing.IN_REGION)
                )
                break
        else:
            if row in areas:
                support[at] = SAME_PLACE_GAIN * areas[row], Backing.IN_REGION
    return support


def _nearby(
    places: Gazetteer, holders: Sequence[Holder], related: list[tuple[int, dict[int, float]]], is_later: bool
) -> Support:
    """The gains of the holders that are near the other name's areas, or at least in their country."""
    support: Support = {}
    level, population, admin = places.level, places.population, places.admin_row
    for at, areas in related:
        row, best = holders[at].row, (0.0, Backing.NONE)
        for area, strength in areas.items():
            if level[row] < level[area] or level[row] == COUNTRY:
                continue  # A region gains nothing from a town in it: the town is what is meant.
            kilometres = kilometres_between(places, row, area) if level[area] >= COUNTY else math.inf
            is_town = level[area] == CITY
            if kilometres > NEAR_KM or not (is_later or not is_town or population[area] > population[row]):
                gain = SAME_ADMIN_GAIN if admin[area] == admin[row] else SAME_COUNTRY_GAIN
                found = gain * strength * strength, Backing.SAME_COUNTRY
            elif is_later and is_town and _is_quarter(population[area], population[row], kilometres):
                found = SAME_PLACE_GAIN * strength, Backing.IN_REGION  # as in "London, Brockley"
            else:
                found = NEAR_GAIN * strength * strength, Backing.NEAR
            if found > best:
                support[at] = best = found
    return support


def _is_quarter(people: int, city_people: int, kilometres: float) -> bool:
    return city_people > 4 * people and kilometres < float(city_radius_km(city_people)) + 2


def kilometres_between(places: Gazetteer, one: int, other: int) -> float:
    """The distance between two near places."""
    latitude, other_latitude = places.latitude[one], places.latitude[other]
    if NO_COORDINATE in (latitude, other_latitude):
        return math.inf
    across = (places.longitude[one] - places.longitude[other]) * math.cos(
        math.radians(latitude / STEPS_PER_DEGREE)
    )
    return math.hypot(latitude - other_latitude, across) * _KM_PER_STEP
