"""Finds the towns around many points at once.

A k-d tree's library or a tree of geometries would each take several times the memory of these two arrays.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from carmen_seq2seq.places.gazetteer import KM_PER_STEP, STEPS_PER_DEGREE, gazetteer

_BAND_WIDTH = 1 << 32
"""Keys of neighbouring bands lie this far apart, which is more than any span of longitude."""


class Pairs(NamedTuple):
    """Points, by their position in a batch and in that order, each with a town's row and its distance."""

    point: NDArray[np.intp]
    town: NDArray[np.int32]
    kilometres: NDArray[np.float64]

    def where(self, kept: NDArray[np.bool_] | NDArray[np.intp]) -> "Pairs":
        return Pairs(self.point[kept], self.town[kept], self.kilometres[kept])

    def least(self, cost: NDArray[np.float64]) -> "Pairs":
        """Each point's pair of the least cost."""
        if not len(cost):
            return self
        starts = np.flatnonzero(np.diff(self.point, prepend=-1))
        least = np.repeat(np.minimum.reduceat(cost, starts), np.diff(starts, append=len(cost)))
        best = np.flatnonzero(cost == least)
        return self.where(best[np.diff(self.point[best], prepend=-1) > 0])


class TownGrid:
    """Towns, sorted into bands of latitude and by longitude within each."""

    def __init__(self, rows: NDArray[np.intp], band_km: float) -> None:
        columns = gazetteer().arrays
        self._latitude, self._longitude = columns["latitude"], columns["longitude"]
        self._band_steps = int(band_km / KM_PER_STEP)
        keys = self._latitude[rows].astype(np.int64) // self._band_steps * _BAND_WIDTH + self._longitude[rows]
        order = keys.argsort()
        self._keys, self._rows = keys[order], rows[order].astype(np.int32)

    def within(self, points: NDArray[np.float64], kilometres: float) -> Pairs:
        """The towns this near each (latitude, longitude). The search does not cross the date line."""
        north, east = (points * STEPS_PER_DEGREE).round().astype(np.int64).T
        shrink, reach = np.cos(np.radians(points[:, 0])).clip(min=0.01), int(kilometres / KM_PER_STEP)
        point, band = _ranges((north - reach) // self._band_steps, (north + reach) // self._band_steps + 1)
        middle, width = band * _BAND_WIDTH + east[point], (reach / shrink).astype(np.int64)[point]
        strip, at = _ranges(self._keys.searchsorted(middle - width), self._keys.searchsorted(middle + width))
        point, town = point[strip], self._rows[at]
        up, across = (
            self._latitude[town] - north[point],
            (self._longitude[town] - east[point]) * shrink[point],
        )
        pairs = Pairs(point, town, np.sqrt(up * up + across * across) * KM_PER_STEP)
        return pairs.where(pairs.kilometres <= kilometres)


def _ranges(starts: NDArray[np.intp], stops: NDArray[np.intp]) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The members of many ranges: for each, the number of its range, and its value."""
    lengths = stops - starts
    owner = np.repeat(np.arange(len(starts)), lengths)
    return owner, np.arange(len(owner)) + (stops - lengths.cumsum())[owner]
