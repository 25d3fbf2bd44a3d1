"""Rough outlines of the countries, for drawing maps."""

import lzma
from functools import cache

import numpy as np
import orjson
import shapely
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
def islands(code: str) -> NDArray[np.object_]:
    """A country's outer rings as valid polygons. A few countries have none."""
    polygons = np.array([shapely.polygons(ring) for ring in outlines().get(code, [])], object)
    polygons = shapely.get_parts(shapely.make_valid(polygons, method="structure", keep_collapsed=False))
    return polygons[shapely.area(polygons) > 0]


def country_shape(code: str) -> shapely.Geometry:
    """A country's outline without its enclaves, such as Lesotho in South Africa. It may be empty."""
    own, (codes, world) = islands(code), _world()
    around, near = world.query(own, "intersects")
    others = world.geometries[near]
    # Outlines are rough, so neighbours overlap a little.
    is_inside = shapely.area(shapely.intersection(own[around], others)) > 0.9 * shapely.area(others)
    is_enclave = is_inside & (codes[near] != code) & (shapely.area(others) < shapely.area(own[around]))
    return shapely.difference(shapely.union_all(own), shapely.union_all(others[is_enclave]))


@cache
def _world() -> tuple[NDArray[np.str_], shapely.STRtree]:
    """Every country's islands, and the code of each."""
    codes = np.array([code for code in outlines() for _ in islands(code)])
    return codes, shapely.STRtree(np.concatenate([islands(code) for code in outlines()]))
