"""Weighs the places that each name in a text could mean, given the other names and a preferred country.

A place starts with the number of users who mean it by the name. That is multiplied by a gain for each
other name that stands for something around it or near it.
"""

import math
import re
from collections.abc import Set

from carmen_seq2seq.places.gazetteer import (
    CITY,
    COUNTRY,
    NO_COORDINATE,
    STEPS_PER_DEGREE,
    Gazetteer,
    gazetteer,
)
from carmen_seq2seq.places.names import Role
from carmen_seq2seq.places.spans import Backing, Span
from carmen_seq2seq.places.sphere import city_radius_km

PREFERRED_GAIN = 300.0
PREFERRED_FAME = 8.0
"""A preferred country's towns are taken to be this much better known, against everyday words."""
REGION_GAIN, COUNTRY_GAIN, SAME_PLACE_GAIN = 2e6, 1e5, 2e3
NEAR_GAIN, SAME_ADMIN_GAIN, SAME_COUNTRY_GAIN = 5e3, 60.0, 12.0
LOOSE_SHARE = 0.002
"""What remains of a gain where other words, or the sign of a list, stand between the two names."""
LEADING_POWER = 0.8
"""Fewer people write the larger place first, so there its gain is raised to this power."""
WEAKEST_REGION = 0.1
"""A region that does contain the place counts for this much, however seldom its name means it."""
LEAST_QUALIFIED_USERS = 150.0
"""Even the smallest town is often written with its region or country."""
NEAR_KM = 40
KEPT_READINGS = 16
_KM_PER_STEP = 111.2 / STEPS_PER_DEGREE
_LIST_SIGN = re.compile(r"[/|&+;>•·→➡✈↔⇔~]\W*$")


def weigh(text: str, spans: list[Span], preferred: Set[int]) -> None:
    """Give each span its readings, and mark those that only qualify another. `preferred` holds rows."""
    places = gazetteer()
    for span in spans:
        if span.name.holders and span.qualifies is None:
            context = [_relation(text, span, other) for other in spans if other is not span]
            _weigh_span(places, span, [relation for relation in context if relation], preferred)
            if not span.is_word:
                for qualifier in span.qualifiers:
                    qualifier.qualifies = span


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


def _weigh_span(
    places: Gazetteer, span: Span, context: list[tuple[Span, bool, bool]], preferred: Set[int]
) -> None:
    holders, country_row = span.name.holders, places.country_row
    if not (context or preferred):
        span.readings = [(users, row) for users, row, _ in holders[:KEPT_READINGS]]
        span.users, _, span.role = holders[0]
        return
    best, readings = 0.0, []
    for users, row, role in holders:
        country, gain, backing = country_row[row], 1.0, Backing.NONE
        qualifiers: tuple[Span, ...] = ()
        for other, is_tight, is_listed in context:
            if areas := other.name.areas.get(country):
                factor, kind = _support(places, row, role, areas, other.start > span.start)
                if is_listed or not is_tight:
                    factor = max(factor * LOOSE_SHARE, factor**0.3)
                elif other.start < span.start:
                    factor **= LEADING_POWER
                if factor > 1:
                    gain, backing = gain * factor, max(backing, kind)
                    if is_tight and kind >= Backing.IN_COUNTRY:
                        qualifiers += (other,)
        is_own_town = role == Role.OWN and places.level[row] == CITY
        score = gain * (max(users, LEAST_QUALIFIED_USERS) if qualifiers and is_own_town else users)
        if country in preferred:
            score, users = score * PREFERRED_GAIN, users * PREFERRED_FAME
        readings.append((score, row))
        if score > best:
            best, span.users, span.role, span.backing, span.qualifiers = (
                score,
                users,
                role,
                backing,
                qualifiers,
            )
    readings.sort(key=lambda reading: -reading[0])
    span.readings = readings[:KEPT_READINGS]


def _support(
    places: Gazetteer, row: int, role: int, areas: dict[int, float], is_later: bool
) -> tuple[float, Backing]:
    """The gain that a name with these meanings in a place's country gives to that place."""
    country, admin = places.country_row[row], places.admin_row[row]
    for above in (row, places.parent[row], places.county_row[row], admin, country):
        if above in areas and (above != row or role >= Role.AREA):
            strength = max(areas[above], WEAKEST_REGION)
            if above == country:
                return COUNTRY_GAIN * strength, Backing.IN_COUNTRY
            return REGION_GAIN * strength, Backing.IN_REGION
    if row in areas:
        return SAME_PLACE_GAIN * areas[row], Backing.IN_REGION
    support = 0.0, Backing.NONE
    for area, strength in areas.items():
        if places.level[row] < places.level[area] or row == country:
            continue  # A region gains nothing from a town in it: the town is what is meant.
        kilometres = math.inf if places.level[area] == COUNTRY else _kilometres(places, row, area)
        people, others = places.population[row], places.population[area]
        is_suburb = (
            places.level[area] == CITY
            and people > 4 * others
            and kilometres < NEAR_KM
            and kilometres < _reach_km(people)
        )
        if is_later and is_suburb:  # A city and then a quarter of it, as in "London, Brockley".
            support = max(support, (SAME_PLACE_GAIN * strength, Backing.IN_REGION))
        elif kilometres < NEAR_KM and (is_later or others > people):
            support = max(support, (NEAR_GAIN * strength**2, Backing.NEAR))
        else:
            gain = SAME_ADMIN_GAIN if places.admin_row[area] == admin else SAME_COUNTRY_GAIN
            support = max(support, (gain * strength**2, Backing.SAME_COUNTRY))
    return support


def _reach_km(people: int) -> float:
    return float(city_radius_km(people)) + 2


def _kilometres(places: Gazetteer, one: int, other: int) -> float:
    """The distance between two near places."""
    latitude, other_latitude = places.latitude[one], places.latitude[other]
    if NO_COORDINATE in (latitude, other_latitude):
        return math.inf
    across = (places.longitude[one] - places.longitude[other]) * math.cos(
        math.radians(latitude / STEPS_PER_DEGREE)
    )
    return math.hypot(latitude - other_latitude, across) * _KM_PER_STEP
