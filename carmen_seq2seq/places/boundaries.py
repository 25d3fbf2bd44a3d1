"""The boundaries that the package ships: US counties, and the admins and some counties of other countries."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import pairwise
from threading import Lock
from typing import Literal

import numpy as np
import shapely
from numpy.typing import NDArray

from carmen_seq2seq.places.gazetteer import NO_ROW, STEPS_PER_DEGREE, gazetteer, read_matching
from carmen_seq2seq.places.rings import unpacked

US_FILE = "us_counties.safetensors"
"""The Census Bureau's counties, with what it counts as counties in the territories."""
ADMINS_FILE = "admins.safetensors"
"""Natural Earth's first-level divisions outside the United States, where they are GeoNames' own."""
COUNTIES_FILE = "counties.safetensors"
"""Natural Earth's divisions that GeoNames has as counties, such as Spain's provinces."""
_LOCK = Lock()


class Boundaries:
    """The polygons of a data file. Each is built when a point first comes near it, to start sooner."""

    def __init__(self, file: str) -> None:
        arrays = read_matching(file)
        self._rings = arrays["rings"].data
        self._ring_starts, self._polygon_starts = arrays["ring_starts"], arrays["polygon_starts"]
        self.rows = np.array(gazetteer().rows_of(arrays["id"].tolist()))
        """The gazetteer's row of the place that each polygon is part of."""
        self._boxes = shapely.STRtree(shapely.box(*arrays["boxes"].T / STEPS_PER_DEGREE))
        self._polygons = np.full(len(self.rows), None)

    def polygon(self, number: int) -> shapely.Polygon:
        starts = self._ring_starts[self._polygon_starts[number] : self._polygon_starts[number + 1] + 1]
        shell, *holes = (unpacked(self._rings[start:end]) for start, end in pairwise(starts))
        return shapely.Polygon(shell, holes)

    def rows_at(self, points: NDArray[np.float64], margin: float = 0) -> NDArray[np.intp]:
        """For each (latitude, longitude), the row of a place within `margin` degrees of it, or `NO_ROW`."""
        y, x = points.T
        spots = shapely.points(x, y)
        near = shapely.box(x - margin, y - margin, x + margin, y + margin) if margin else spots
        point, number = self._boxes.query(near)
        # GEOS indexes a prepared polygon at its first use, which two threads must not do at once.
        with _LOCK:
            for new in set(number[shapely.is_missing(self._polygons[number])].tolist()):
                self._polygons[new] = self.polygon(new)
            polygons = self._polygons[number]
            shapely.prepare(polygons)
            if margin:
                hit = shapely.dwithin(polygons, spots[point], margin)
            else:
                hit = shapely.intersects_xy(polygons, x[point], y[point])
        rows = np.full(len(points), NO_ROW)
        rows[point[hit]] = self.rows[number[hit]]
        return rows


@cache
def boundaries(file: str) -> Boundaries:
    return Boundaries(file)


@cache
def _pieces() -> dict[int | None, list[tuple[Boundaries, int]]]:
    """The numbers of each place's polygons, by its id. A US state is made of its counties'."""
    pieces = defaultdict(list)
    for drawn in map(boundaries, (US_FILE, ADMINS_FILE, COUNTIES_FILE)):
        for number, entry in enumerate(map(gazetteer().entry, drawn.rows.tolist())):
            for place in {entry.id, entry.county_id, entry.state_id if entry.country_code == "US" else None}:
                pieces[place].append((drawn, number))
    return dict(pieces)


def shapes(places: Iterable[int]) -> dict[int, shapely.Geometry]:
    """The boundaries of admins and counties, by GeoNames id. A place that has none is left out.

    x is the longitude and y the latitude. The western Aleutians lie beyond the date line, at x > 0.
    """
    return {
        place: shapely.union_all([drawn.polygon(number) for drawn, number in pieces])
        for place in places
        if place and (pieces := _pieces().get(place))
    }


def us_shapes(level: Literal["admin", "county"]) -> dict[int, shapely.Geometry]:
    """The Census Bureau's boundaries of the 50 states and DC, or of their counties, by GeoNames id."""
    return shapes(entry.id for entry in gazetteer().at_level(level, "US"))
