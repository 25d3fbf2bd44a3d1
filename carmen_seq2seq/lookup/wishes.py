"""The regions that the caller prefers, or limits the answers to. Both are rows of countries and admins."""

from collections.abc import Iterator, Sequence, Set
from functools import lru_cache

from carmen_seq2seq.lookup.names import Holder, Role
from carmen_seq2seq.lookup.spans import Span
from carmen_seq2seq.lookup.support import Relation
from carmen_seq2seq.places.gazetteer import ADMIN, CITY, Gazetteer, gazetteer

PREFERRED_GAIN, PREFERRED_ADMIN_GAIN = 300.0, 30.0
"""A place gains the first in a preferred country, and both in a preferred admin."""
HOME_TOWN_LEAD = 5.0
"""A town of a preferred admin is at least this much likelier than its country's greatest namesake."""


def lies_in(places: Gazetteer, row: int, regions: Set[int]) -> bool:
    return places.admin_row[row] in regions or places.country_row[row] in regions


@lru_cache
def _countries_of(regions: frozenset[int]) -> frozenset[int]:
    return frozenset(gazetteer().country_row[row] for row in regions)


def preferences(places: Gazetteer, holders: Sequence[Holder], preferred: Set[int]) -> list[float]:
    """The gain of each holder. A preferred admin makes its whole country preferred."""
    countries, found = _countries_of(frozenset(preferred)), []
    greatest_towns: dict[int, float] = {}
    for users, row, role in holders:
        country, admin = places.country_row[row], places.admin_row[row]
        gain = PREFERRED_GAIN if country in countries else 1
        greatest = greatest_towns.setdefault(country, users) if places.level[row] == CITY else 0
        if admin != country and admin in preferred:
            gain *= max(PREFERRED_ADMIN_GAIN, HOME_TOWN_LEAD * greatest / users * (role == Role.OWN))
        found.append(gain)
    return found


def regions_outside(
    places: Gazetteer, span: Span, context: list[Relation], within: Set[int]
) -> Iterator[Span]:
    """The countries and admins beyond a limit that follow a town's name, as in an address."""
    for other, is_tight, is_listed in context:
        row = other.name.holders[0].row
        is_address = is_tight and not is_listed and other.start > span.start and not other.name.is_word
        is_region = places.level[row] <= ADMIN < places.level[span.name.holders[0].row]
        is_inside = lies_in(places, row, within) or row in _countries_of(frozenset(within))
        if is_address and is_region and not is_inside:
            yield other
