"""Distances on the Earth."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

RADIUS_KM = 6371.0
RADIUS_MILES = 3958.75


def positions(latitude: ArrayLike, longitude: ArrayLike) -> NDArray[np.float64]:
    """Points as (..., 3) kilometres from the Earth's centre, where near points are near."""
    north, east = np.radians(latitude, dtype=np.float64), np.radians(longitude, dtype=np.float64)
    ring = np.cos(north)
    return RADIUS_KM * np.stack([ring * np.cos(east), ring * np.sin(east), np.sin(north)], axis=-1)


def miles(lat1: ArrayLike, lon1: ArrayLike, lat2: ArrayLike, lon2: ArrayLike) -> NDArray[np.float64]:
    """Great-circle distances. The arguments broadcast."""
    chord = np.linalg.norm(positions(lat1, lon1) - positions(lat2, lon2), axis=-1)
    return 2 * RADIUS_MILES * np.arcsin(np.minimum(chord / (2 * RADIUS_KM), 1))


def city_radius_km(population: ArrayLike) -> NDArray[np.float64]:
    """How far a city reaches from its centre, at about 5,000 people to the square kilometre."""
    return np.sqrt(np.asarray(population) / 16_000)
