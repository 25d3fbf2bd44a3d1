"""From coordinates to the database entry that they lie in or near."""

import io
import lzma
from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np

from carmen_seq2seq.places.database import Entry, database
from carmen_seq2seq.places.outlines import country_at
from carmen_seq2seq.places.sphere import city_radius_km, positions
from carmen_seq2seq.resources import data_path

FILE = "towns.npy.xz"
STEPS_PER_DEGREE = 200
NEAR_KM = 15
"""A point this near a town belongs with it."""
COAST_KM = 30
"""The outlines are rough, so a point outside them but this near a town is not open sea."""
SAME_ADMIN_KM = 100
CITIES_COMPARED = 12


def save_points(folder: Path, towns: Sequence[tuple[float, float, int, int]]) -> None:
    """Store each town's latitude, longitude, entry id, and population if it is that entry (else 0)."""
    table = np.rint(np.array(towns) * [STEPS_PER_DEGREE, STEPS_PER_DEGREE, 1, 1]).astype(np.int32)
    table = table[np.lexsort(table.T[:3])].T
    buffer = io.BytesIO()
    np.save(buffer, np.ascontiguousarray(np.diff(table, prepend=np.int32(0))))  # differences compress well
    (folder / FILE).write_bytes(lzma.compress(buffer.getvalue()))


class _Towns:
    def __init__(self) -> None:
        from scipy.spatial import cKDTree  # slow to import, and most programs meet no coordinates

        table = np.load(io.BytesIO(lzma.decompress(data_path(FILE).read_bytes()))).cumsum(axis=1)
        latitude, longitude, place, population = table
        self.place = place.astype(np.int32)
        spots = positions(latitude / STEPS_PER_DEGREE, longitude / STEPS_PER_DEGREE)
        is_city = population > 0
        self.tree = cKDTree(spots, leafsize=32, balanced_tree=False)
        self.city_tree = cKDTree(spots[is_city], balanced_tree=False)
        self.city_place = self.place[is_city].tolist()
        self.city_radius = city_radius_km(population[is_city])


@cache
def _towns() -> _Towns:
    return _Towns()


def entries_at(points: Sequence[tuple[float, float]]) -> list[Entry | None]:
    """The entry for each (latitude, longitude): a city near towns, a region in the wild, None at sea."""
    if not len(points):
        return []
    towns, entries = _towns(), database()
    spots = positions(*np.array(points, dtype=np.float64).T)
    kilometres, nearest = towns.tree.query(spots)
    # A city reaches as far as its size: its centre is not given to the nearest of its own districts.
    city_kilometres, cities = towns.city_tree.query(spots, CITIES_COMPARED)
    reach = city_kilometres / towns.city_radius[cities]
    deepest = np.take_along_axis(cities, reach.argmin(1)[:, None], 1)[:, 0]
    found: list[Entry | None] = []
    columns = (kilometres, towns.place[nearest], deepest, reach.min(1) <= 0.6)
    for point, km, place, city_index, within in zip(points, *(c.tolist() for c in columns), strict=True):
        entry = entries[place]
        if km > NEAR_KM:
            found.append(_region_around(point, entry, km))
            continue
        city = entries[towns.city_place[city_index]]
        same_admin = (city.country_code, city.state_code) == (entry.country_code, entry.state_code)
        found.append(city if within and same_admin else entry)
    return found


def _region_around(point: tuple[float, float], nearest: Entry, kilometres: float) -> Entry | None:
    entries = database()
    code = country_at(*point) or (nearest.country_code if kilometres <= COAST_KM else None)
    if code == nearest.country_code and nearest.state_code and kilometres <= SAME_ADMIN_KM:
        return entries.admin(code, nearest.state_code)
    return entries.country(code) if code else None
