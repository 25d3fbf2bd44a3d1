"""From coordinates to the entry that they lie in."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from carmen_seq2seq.places.gazetteer import CITY, STEPS_PER_DEGREE, Entry, gazetteer
from carmen_seq2seq.places.outlines import country_at
from carmen_seq2seq.places.sphere import city_radius_km, positions

TOWN_KM = 1.5
"""A town is taken to reach this much further than its people alone would fill."""
NEAR_KM = 15
"""A point this near a town is in that town's county."""
COAST_KM = 30
"""The outlines are rough, so a point outside them but this near a town is not open sea."""
SAME_ADMIN_KM = 100
CITIES_COMPARED = 12
CITY_CORE = 0.6
"""Within this share of its radius, a city wins over a nearer town, which is likely to be its district."""


class _Towns:
    def __init__(self) -> None:
        from scipy.spatial import cKDTree  # slow to import, and most programs meet no coordinates

        columns = gazetteer().arrays
        self.rows = np.flatnonzero(columns["level"] == CITY)
        spots = positions(
            *(columns[name][self.rows] / STEPS_PER_DEGREE for name in ("latitude", "longitude"))
        )
        self.radius = city_radius_km(columns["population"][self.rows])
        self.tree = cKDTree(spots, leafsize=32, balanced_tree=False)
        self.cities = np.flatnonzero(self.radius > 1)
        self.city_tree = cKDTree(spots[self.cities], balanced_tree=False)


@cache
def _towns() -> _Towns:
    return _Towns()


def entries_at(points: Sequence[tuple[float, float]]) -> list[Entry | None]:
    """The entry for each (latitude, longitude): a town, a region outside towns, or None at sea."""
    if not len(points):
        return []
    towns, places = _towns(), gazetteer()
    spots = positions(*np.array(points, dtype=np.float64).T)
    kilometres, nearest = towns.tree.query(spots)
    city_kilometres, cities = towns.city_tree.query(spots, CITIES_COMPARED)
    reach = city_kilometres / towns.radius[towns.cities[cities]]
    deepest = towns.cities[np.take_along_axis(cities, reach.argmin(1)[:, None], 1)[:, 0]]
    in_town = kilometres <= towns.radius[nearest] + TOWN_KM
    columns = (kilometres, towns.rows[nearest], in_town, towns.rows[deepest], reach.min(1))
    found: list[Entry | None] = []
    for point, km, row, is_in_town, city, depth in zip(points, *(c.tolist() for c in columns), strict=True):
        if km > NEAR_KM:
            found.append(_region_around(point, places.entry(row), km))
            continue
        if depth <= (CITY_CORE if is_in_town else 1) and places.admin_row[city] == places.admin_row[row]:
            row = city
        elif not is_in_town:
            row = places.county_row[row]
        found.append(places.entry(places.reported_row(row)))
    return found


def _region_around(point: tuple[float, float], nearest: Entry, kilometres: float) -> Entry | None:
    places = gazetteer()
    code = country_at(*point) or (nearest.country_code if kilometres <= COAST_KM else None)
    if code == nearest.country_code and kilometres <= SAME_ADMIN_KM:
        return places.entry(places.admin_row[nearest.row])
    return places.country(code) if code else None
