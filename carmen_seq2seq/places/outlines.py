"""Rough outlines of the countries, for drawing maps."""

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
