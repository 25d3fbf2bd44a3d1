"""Where the names of one address disagree, the one that is stated more plainly wins."""

import re
from itertools import pairwise

from carmen_seq2seq.lookup.names import (
    AREA,
    CONTINENT,
    KNOWN_USERS,
    METROPOLIS_USERS,
    OBSCURE_USERS,
    ORGANISATION,
    OTHER,
    OWN,
    PART,
    POSTCODE,
)
from carmen_seq2seq.lookup.spans import IN_REGION, NEAR, NO_BACKING, Span
from carmen_seq2seq.places.gazetteer import CITY, COUNTRY, Gazetteer

LEAST_NAMESAKES, MANY_NAMESAKES = 3, 8
"""A name that this many towns have as their own may well be that of one more, which we do not know."""
LISTED_USERS = 3e4
"""A town this well known is often one of a list."""
_INFORMAL = (AREA, PART, POSTCODE, ORGANISATION, CONTINENT)
_COMMA = re.compile(r"\.? ?, ?")
_BESIDE = re.compile(r"[ ,.(\d-]*")


def settle(places: Gazetteer, text: str, spans: list[Span]) -> None:
    """Take their readings from the names that the rest of the text speaks against."""
    named = [span for span in spans if span.readings and span.qualifies is None]
    if len(named) < 2:
        return
    for span, other in pairwise(spans):
        is_address = span.readings and not span.qualifies and _COMMA.fullmatch(text, span.end, other.start)
        if is_address and span.role <= PART and _is_elsewhere(places, span, other):
            span.readings = ()
    for span in named:
        if span.role <= OTHER or not span.readings:
            continue
        is_vague = (
            _is_hamlet(span) and span.backing == IN_REGION and places.level[span.readings[0][1]] != CITY
        )
        if (is_vague or span.role == ORGANISATION) and (town := _stated_town(places, text, span, named)):
            for each in spans:
                if each is span or each.qualifies is span:
                    each.qualifies = town
        elif _is_weak(span) and any(_contradicts(places, other, span) for other in named):
            span.readings = ()


def _stated_town(places: Gazetteer, text: str, organisation: Span, named: list[Span]) -> Span | None:
    """The town of an address after an organisation or a hamlet. It outranks their own place."""
    for span in reversed(named):
        if span is organisation:
            return None
        if span.readings and span.role <= OTHER and places.level[span.readings[0][1]] == CITY:
            is_beside = span.wordiness <= 1 and _BESIDE.fullmatch(text, organisation.end, span.start)
            if (is_beside and not span.before_word) or (span.is_qualified and not span.after_word):
                return span
    return None


def _is_weak(span: Span) -> bool:
    """Whether it is a hamlet, a number or an organisation that no region in the text holds."""
    if _is_hamlet(span):
        return span.backing < IN_REGION
    return not span.is_qualified and (span.name.is_number or span.role == ORGANISATION)


def _is_hamlet(span: Span) -> bool:
    return span.role in (PART, AREA) and span.users < OBSCURE_USERS


def _contradicts(places: Gazetteer, other: Span, weak: Span) -> bool:
    if not other.readings or other.wordiness > 1 or _is_weak(other):
        return False
    row, seat = other.readings[0][1], weak.readings[0][1]
    if weak.role != ORGANISATION:
        return row != places.country_row[seat]
    is_closing = other.start > weak.start and not (other.after_word or other.before_word)
    return is_closing and places.level[row] == COUNTRY and row != places.country_row[seat]


def _is_elsewhere(places: Gazetteer, town: Span, region: Span) -> bool:
    """Whether a town is not in the region after it, where another of its name may be: "Palermo, Caldas"."""
    if town.backing >= NEAR or region.wordiness > 1 or region.before_word or region.name.is_number:
        return False
    row, (_, other) = town.readings[0][1], (region.readings or region.name.readings)[0]
    if places.level[row] != CITY or region.name.holders[0].role in _INFORMAL:
        return False
    if places.admin_row[row] == places.admin_row[other]:
        return False  # Counties are redrawn, and old ones stay in use.
    namesakes = [each for _, each, role in town.name.holders if role == OWN and places.level[each] == CITY]
    # A known name is doubted only for a country that is stated, or that has places of the name.
    country = places.country_row[other]
    is_possible = other == country or any(
        places.country_row[each.row] == country for each in town.name.holders
    )
    if places.level[other] == CITY:  # It may be a list of towns, unless the second also names its admin.
        is_admin = any(each == places.admin_row[other] for _, each in region.name.readings)
        is_common = len(namesakes) >= MANY_NAMESAKES and (is_possible or town.users < LISTED_USERS)
        return is_admin and is_common and town.users < METROPOLIS_USERS and town.backing == NO_BACKING
    if town.backing == NO_BACKING:
        return (
            (len(namesakes) >= LEAST_NAMESAKES and is_possible) or town.users < KNOWN_USERS or town.is_inexact
        )
    # In the right country, people often mistake the region of the only town of a name.
    at_home = [each for each in namesakes if places.country_row[each] == places.country_row[row]]
    return len(namesakes) >= LEAST_NAMESAKES and (at_home != [row] or town.users < KNOWN_USERS)
