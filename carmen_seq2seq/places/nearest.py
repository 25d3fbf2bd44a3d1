"""From coordinates to the entry that they lie in. Boundaries decide first, then the towns inside them."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from carmen_seq2seq.places.gazetteer import CITY, COUNTRY, COUNTY, NO_ROW, Entry, gazetteer
from carmen_seq2seq.places.sphere import city_radius_km
from carmen_seq2seq.places.town_grid import Pairs, TownGrid

TOWN_KM = 1.5
"""A town is taken to reach this much further than its people alone would fill."""
CLOSE_KM = 5
"""Towns are first sought this near a point. Those that reach further have a grid of their own."""
NEAR_KM = 15
"""Where no boundary gives the county, a point this near a town is in that town's county."""
SAME_ADMIN_KM = 100
CITY_CORE = 0.6
"""Within this share of its radius, a city wins over a nearer town, which is likely to be its district."""
SHORE_DEGREES = (0.001, 0.005, 0.02)
"""The Census's counties end at the shore. A pier or a bridge gets the county within the least of these."""
BATCH = 4096

Rows = NDArray[np.intp]
Points = NDArray[np.float64]


def entries_at(points: Sequence[tuple[float, float]]) -> list[Entry | None]:
    """The entry for each (latitude, longitude): a town, a region outside towns, or None at sea."""
    return place_points(points)[0]


def place_points(points: Sequence[tuple[float, float]]) -> tuple[list[Entry | None], list[int]]:
    """Each point's entry, and the row that exact boundaries vouch for: its US county, or its country."""
    places, entries, bounded = gazetteer(), list[Entry | None](), list[int]()
    for start in range(0, len(points), BATCH):
        rows, bounds = _rows_at(np.array(points[start : start + BATCH], dtype=np.float64))
        entries += [
            None if row == NO_ROW else places.entry(places.reported_row(row)) for row in rows.tolist()
        ]
        bounded += bounds.tolist()
    return entries, bounded


class _Towns:
    """Searches among the towns. `areas` holds two rows for each point, and only towns in either count."""

    def __init__(self, rows: Rows) -> None:
        places = gazetteer()
        self.county, self.admin, self.country = map(
            np.asarray, (places.county_row, places.admin_row, places.country_row)
        )
        self.level, self._people = places.arrays["level"], places.arrays["population"]
        radius = city_radius_km(self._people[rows])
        self._longest_reach = float(radius.max()) + TOWN_KM
        self._all = TownGrid(rows, 2 * CLOSE_KM)
        self._cities = TownGrid(rows[radius + TOWN_KM > CLOSE_KM], 2 * self._longest_reach)

    def nearest(self, points: Points, areas: Rows) -> tuple[Rows, NDArray[np.float64]]:
        """Each point's nearest town and its kilometres. Beyond `SAME_ADMIN_KM`, `NO_ROW` and infinity."""
        towns, kilometres = np.full(len(points), NO_ROW), np.full(len(points), np.inf)
        for limit in (CLOSE_KM, NEAR_KM, SAME_ADMIN_KM):
            if len(left := np.flatnonzero(towns == NO_ROW)):
                pairs = self._inside(self._all.within(points[left], limit), areas[left])
                best = pairs.least(pairs.kilometres)
                towns[left[best.point]], kilometres[left[best.point]] = best.town, best.kilometres
        return towns, kilometres

    def containing(self, points: Points, areas: Rows) -> Rows:
        """The town that each point lies in, or `NO_ROW`."""
        close = self._inside(self._all.within(points, CLOSE_KM), areas)
        nearest, closest = np.full(len(points), NO_ROW), close.least(close.kilometres)
        nearest[closest.point] = closest.town
        cities = self._inside(self._cities.within(points, self._longest_reach), areas)
        towns, costs = np.full(len(points), NO_ROW), np.ones(len(points))
        for pairs in (close, cities):
            # A town does not reach past a nearer one into another county or admin.
            beside, around = nearest[pairs.point], self.county[pairs.town]
            pairs = pairs.where(
                (beside == NO_ROW) | (around == self.county[beside]) | (around == self.admin[beside])
            )
            best = pairs.least(self._cost(pairs))
            cost = self._cost(best)
            wins = cost <= costs[best.point]
            towns[best.point[wins]], costs[best.point[wins]] = best.town[wins], cost[wins]
        return towns

    def _cost(self, pairs: Pairs) -> NDArray[np.float64]:
        """How far out in its town each point lies: 1 at a town's edge, and below 0 in a city's core.

        Where cores overlap in one county, the larger city wins. A city that has no county gets no such
        advantage, because nothing tells its districts from its neighbours.
        """
        radius = city_radius_km(self._people[pairs.town])
        in_core = (radius > 1) & (pairs.kilometres <= CITY_CORE * radius)
        has_county = self.level[self.county[pairs.town]] == COUNTY
        return pairs.kilometres / (radius + TOWN_KM) - in_core * (1 + has_county * radius)

    def _inside(self, pairs: Pairs, areas: Rows) -> Pairs:
        first, second, town = areas[pairs.point, 0], areas[pairs.point, 1], pairs.town
        country = self.country[town]
        in_region = (self.county[town] == first) | (self.admin[town] == first)
        return pairs.where(in_region | (country == first) | (country == second) | (first == NO_ROW))


@cache
def _towns() -> _Towns:
    return _Towns(np.flatnonzero(gazetteer().arrays["level"] == CITY))


def _rows_at(points: Points) -> tuple[Rows, Rows]:
    """Each point's place, and the region that exact boundaries put it in."""
    towns, areas = _towns(), _areas_at(points)
    rows, area = towns.containing(points, areas), areas[:, 0]
    has_county = (area != NO_ROW) & (towns.level[area] != COUNTRY)
    rows = np.where((rows == NO_ROW) & has_county, area, rows)
    if len(rural := np.flatnonzero((rows == NO_ROW) & (area != NO_ROW))):
        rows[rural] = _regions_at(points[rural], areas[rural])
    return rows, np.where(has_county, area, towns.country[rows])


def _areas_at(points: Points) -> Rows:
    """For each point, its US county twice, or else the two countries that it may lie in."""
    # These load geometry libraries, and most programs meet no coordinates.
    from carmen_seq2seq.places.boundaries import US_FILE, boundaries
    from carmen_seq2seq.places.zones import countries_at

    census = boundaries(US_FILE)
    areas = np.repeat(census.rows_at(points)[:, None], 2, axis=1)
    if len(left := np.flatnonzero(areas[:, 0] == NO_ROW)):
        areas[left] = countries_at(points[left])
    for margin in SHORE_DEGREES:
        if len(left := left[np.isin(areas[left, 0], _census_countries())]):
            counties = census.rows_at(points[left], margin)
            areas[left[counties != NO_ROW]] = counties[counties != NO_ROW, None]
    return areas


@cache
def _census_countries() -> Rows:
    from carmen_seq2seq.places.boundaries import US_FILE, boundaries

    return np.unique(_towns().country[boundaries(US_FILE).rows])


def _regions_at(points: Points, countries: Rows) -> Rows:
    """The county, admin or country of points outside towns."""
    from carmen_seq2seq.places.boundaries import ADMINS_FILE, boundaries

    towns, admins = _towns(), boundaries(ADMINS_FILE)
    town, kilometres = towns.nearest(points, countries)
    admin = admins.rows_at(points)
    is_drawn = (admin != NO_ROW) & (towns.country[admin, None] == countries).any(axis=1)
    # An admin that has no boundary is newer than the map, and may have been cut from the one drawn here.
    is_drawn &= (kilometres > NEAR_KM) | np.isin(towns.admin[town], admins.rows)
    if len(across := np.flatnonzero(is_drawn & (towns.admin[town] != admin))):
        town[across], kilometres[across] = towns.nearest(
            points[across], np.repeat(admin[across, None], 2, axis=1)
        )
    choices = (towns.county[town], admin, towns.admin[town])
    return np.select((kilometres <= NEAR_KM, is_drawn, town != NO_ROW), choices, countries[:, 0])
