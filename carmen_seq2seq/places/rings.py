"""The stored form of a polygon's ring. Each is compressed alone, so that only those in use are unpacked."""

import zlib

import numpy as np
from numpy.typing import NDArray

from carmen_seq2seq.places.gazetteer import STEPS_PER_DEGREE


def packed(corners: NDArray[np.float64]) -> bytes:
    """Each (x, y) is kept as the step from the one before, with its sign in the lowest bit.

    The steps' high bytes are then mostly zero. They compress well, because like bytes are stored together.
    """
    steps = np.diff((corners * STEPS_PER_DEGREE).round(), axis=0, prepend=0).astype(np.int32)
    unsigned = ((steps << 1) ^ (steps >> 31)).astype("<i4", order="C")
    return zlib.compress(unsigned.view(np.uint8).T.tobytes(), 9)


def unpacked(ring: memoryview) -> NDArray[np.float64]:
    unsigned = np.frombuffer(zlib.decompress(ring), np.uint8).reshape(8, -1).T.copy().view("<i4")
    return ((unsigned >> 1) ^ -(unsigned & 1)).cumsum(axis=0) / STEPS_PER_DEGREE
