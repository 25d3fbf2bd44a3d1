"""The country at a point, told by its time zone.

The zones' polygons follow OpenStreetMap's borders to about 100 m, and include territorial waters.
"""

from functools import cache
from importlib.resources import files
from itertools import chain, starmap

import numpy as np
import tzfpy
from numpy.typing import NDArray

from carmen_seq2seq.places.gazetteer import NO_ROW, gazetteer

_ALSO_COVERS = {"Asia/Bangkok": "VN", "Europe/Belgrade": "XK"}
"""IANA lists each zone under one country, but these hold northern Vietnam and Kosovo too."""
_ANTARCTIC_LATITUDE = -60
"""Land further south is Antarctica, though much of it keeps another country's time."""


@cache
def zone_countries() -> dict[str, str]:
    """The code of each zone's country, from IANA's table."""
    lines = (files("tzdata") / "zoneinfo" / "zone.tab").read_text("utf-8").splitlines()
    rows = (line.split("\t") for line in lines if not line.startswith("#"))
    return {zone: country for country, _, zone, *_ in rows}


def countries_at(points: NDArray[np.float64]) -> NDArray[np.intp]:
    """For each (latitude, longitude), the rows of the two countries that it may lie in.

    They differ only in a zone that two countries share, and where the zones of two overlap on disputed
    land. On the high seas both are `NO_ROW`.
    """
    latitudes, longitudes = points.T.tolist()
    pairs = starmap(_countries, map(tzfpy.get_tzs, longitudes, latitudes))
    rows = np.fromiter(chain.from_iterable(pairs), np.intp).reshape(-1, 2)
    rows[(points[:, 0] < _ANTARCTIC_LATITUDE) & (rows[:, 0] != NO_ROW)] = _countries("Antarctica/Troll")
    return rows


@cache
def _countries(*zones: str) -> tuple[int, int]:
    codes = (table.get(zone, "") for table in (zone_countries(), _ALSO_COVERS) for zone in zones)
    rows = [country.row for country in map(gazetteer().country, codes) if country] or [NO_ROW]
    return rows[0], rows[-1]
