"""What one name in a text says for the places that another could mean."""

import math
import re
from collections.abc import Sequence

from carmen_seq2seq.lookup.names import (
    AREA,
    ORGANISATION,
    PART,
    POSTCODE,
    Holder,
)
from carmen_seq2seq.lookup.spans import IN_COUNTRY, IN_REGION, NEAR, NO_BACKING, SAME_COUNTRY, Backing, Span
from carmen_seq2seq.places.gazetteer import (
    CITY,
    COUNTRY,
    COUNTY,
    KM_PER_STEP,
    NO_COORDINATE,
    STEPS_PER_DEGREE,
    Gazetteer,
)
from carmen_seq2seq.places.sphere import city_radius_km

REGION_GAIN, COUNTRY_GAIN, CONTINENT_GAIN, SAME_PLACE_GAIN = 2e6, 1e5, 300.0, 2e3
NEAR_GAIN, SAME_ADMIN_GAIN, SAME_COUNTRY_GAIN = 3e4, 60.0, 20.0
WEAKEST_REGION = 0.1
"""A region that does contain the place counts for this much, however seldom its name means it."""
NEAR_KM = 40
HOPELESS_WORDINESS = 300
"""After another word, a name that is a word this often stays one, as in "University Hospital, Ireland"."""
SHORTEST_OWN_CODE = 5
"""Fewer digits are as often a year or a house's number, so they speak only for the very town of that code."""
LIST_SIGN = re.compile(r"[/|&+;>•·→➡✈↔⇔~]\W*$")
_INSIDE = frozenset((AREA, PART, POSTCODE, ORGANISATION))
_LETTER = re.compile(r"[^\W\d_]")

Relation = tuple[Span, bool, bool]
"""Another name, whether it stands beside this one as in an address, and whether as in a list."""
Gains = dict[int, tuple[float, Backing]]
"""What one other name says for some of a name's holders, by their position: a gain, and its kind."""
Related = list[tuple[int, dict[int, float]]]
"""The position of each holder that shares a country with the other name, and that name's areas there."""


def relation(text: str, span: Span, other: Span) -> Relation | None:
    """How `other` stands to `span`, if it may qualify it."""
    left, right = (span, other) if span.start < other.start else (other, span)
    gap = text[left.end : right.start]
    is_adjacent = gap == ", " or not _LETTER.search(gap)
    is_tight = is_adjacent or not (left.before_word or right.after_word or span.name is other.name)
    if span.name is other.name and not is_tight:
        return None
    # A code or a word, such as "or", qualifies only where it ends an address.
    if other.name.is_word and (other is left or other.before_word or not is_tight):
        return None
    if span.name.is_word:
        is_in_phrase = span.after_word and span.wordiness > HOPELESS_WORDINESS
        if is_in_phrase or not is_adjacent or (span is right and (span.before_word or gap == " ")):
            return None
    if other is left and other.qualifies and other.qualifies.start < other.start:
        return None  # It ends an earlier address.
    return other, is_tight, gap != ", " and bool(LIST_SIGN.search(gap))


def gains(places: Gazetteer, span: Span, other: Span, is_tight: bool) -> Gains:
    holders, areas, country = span.name.holders, other.name.areas, places.country_row
    related = [(at, here) for at, holder in enumerate(holders) if (here := areas.get(country[holder.row]))]
    if not related:
        return {}
    if other.name.is_continent:
        return {at: (CONTINENT_GAIN, IN_COUNTRY) for at, _ in related}
    if other.name.is_number:
        return _at_code(places, holders, related, other.length >= SHORTEST_OWN_CODE)
    is_later = other.start > span.start
    inside = _containing(places, holders, related, is_later)
    if inside and is_tight and is_later:
        return inside
    return _nearby(places, holders, related, is_later) | inside


def _containing(places: Gazetteer, holders: Sequence[Holder], related: Related, is_later: bool) -> Gains:
    """The gains of the holders that lie in the other name's areas."""
    found: Gains = {}
    parent, county, admin, country = places.parent, places.county_row, places.admin_row, places.country_row
    for at, areas in related:
        _, row, role = holders[at]
        for above in (row, parent[row], county[row], admin[row], country[row]):
            if above in areas and (above != row or role in _INSIDE):
                strength = max(areas[above], WEAKEST_REGION) if is_later else areas[above] ** 2
                found[at] = (
                    (COUNTRY_GAIN * strength, IN_COUNTRY)
                    if above == country[row]
                    else (REGION_GAIN * strength, IN_REGION)
                )
                break
        else:
            if row in areas:
                found[at] = SAME_PLACE_GAIN * areas[row], IN_REGION
    return found


def _nearby(places: Gazetteer, holders: Sequence[Holder], related: Related, is_later: bool) -> Gains:
    """The gains of the holders that are near the other name's areas, or at least in their country."""
    found: Gains = {}
    level, population, admin = places.level, places.population, places.admin_row
    for at, areas in related:
        row, best = holders[at].row, (0.0, NO_BACKING)
        for area, strength in areas.items():
            if level[row] < level[area] or level[row] == COUNTRY:
                continue  # A region gains nothing from a town in it: the town is what is meant.
            kilometres = kilometres_between(places, row, area) if level[area] >= COUNTY else math.inf
            is_town = level[area] == CITY
            if kilometres > NEAR_KM or not (is_later or not is_town or population[area] > population[row]):
                factor = SAME_ADMIN_GAIN if admin[area] == admin[row] else SAME_COUNTRY_GAIN
                gain = factor * strength * strength, SAME_COUNTRY
            elif is_later and is_town and _is_quarter(population[area], population[row], kilometres):
                gain = SAME_PLACE_GAIN * strength, IN_REGION  # as in "London, Brockley"
            else:
                gain = NEAR_GAIN * strength * strength, NEAR
            if gain > best:
                found[at] = best = gain
    return found


def _at_code(places: Gazetteer, holders: Sequence[Holder], related: Related, is_long: bool) -> Gains:
    """The gains of the towns that a postal code in plain digits belongs to, in whichever country."""
    found: Gains = {}
    for at, areas in related:
        row = holders[at].row
        if places.level[row] < COUNTY:
            continue
        if row in areas or any(places.parent[area] == row for area in areas if places.level[row] == CITY):
            found[at] = REGION_GAIN, IN_REGION
        elif is_long and any(kilometres_between(places, row, area) < NEAR_KM for area in areas):
            found[at] = NEAR_GAIN, NEAR
    return found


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
    return math.hypot(latitude - other_latitude, across) * KM_PER_STEP
