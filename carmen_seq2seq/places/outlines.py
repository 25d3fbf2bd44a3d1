"""Rough outlines of the countries, for telling land from sea and for drawing maps."""

import lzma
from functools import cache

import numpy as np
import orjson
from numpy.typing import NDArray

from carmen_seq2seq.resources import data_path

FILE = "outlines.json.xz"
Ring = NDArray[np.float64]


@cache
def outlines() -> dict[str, list[Ring]]:
    """Each country code's closed outer rings, as (n, 2) arrays of longitude and latitude."""
    shapes = orjson.loads(lzma.decompress(data_path(FILE).read_bytes()))
    return {code: [np.array(ring) for ring in rings] for code, rings in shapes.items()}


@cache
def _boxes() -> tuple[list[tuple[str, Ring]], NDArray[np.float64]]:
    # Small rings first, so that an enclave wins over the country around it.
    rings = [(code, ring) for code, rings in outlines().items() for ring in rings]
    rings.sort(key=lambda item: float(np.ptp(item[1], axis=0).prod()))
    return rings, np.array([[*ring.min(0), *ring.max(0)] for _, ring in rings]).T.copy()


def country_at(latitude: float, longitude: float) -> str | None:
    """The code of the country whose outline holds a point. None at sea."""
    rings, (west, south, east, north) = _boxes()
    near = (west <= longitude) & (longitude <= east) & (south <= latitude) & (latitude <= north)
    for index in near.nonzero()[0]:
        code, ring = rings[index]
        above = ring[:, 1] > latitude
        edges = (above[:-1] != above[1:]).nonzero()[0]
        (x1, y1), (x2, y2) = ring[edges].T, ring[edges + 1].T
        if np.count_nonzero(longitude < x1 + (latitude - y1) * (x2 - x1) / (y2 - y1)) % 2:
            return code
    return None
