"""A world map drawn from the package's own outlines. Plotly's base maps would come from the network."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray

from carmen_seq2seq.places.outlines import outlines
from carmen_seq2seq.reports import map_parts as parts
from carmen_seq2seq.reports.map_parts import Region

_LARGEST_CIRCLE = 22
_GRID = 0.002
"""Outlines are drawn to this precision, about 13 km, which keeps the page small."""


def world_map(countries: Sequence[Region], key: str, cities: Sequence[Region] = ()) -> go.Figure:
    """Countries shaded by the column `key`, and cities as circles with area to match."""
    by_code = {country["country_code"]: country for country in countries}
    shading, traces = parts.Shading(countries, key), []
    for code, rings in _shapes():
        country = by_code.get(code)
        traces.append(parts.filled(rings, _GRID, shading.colour(country)))
        if country:
            text = shading.hover_text(country["country"], country)
            traces[-1].update(text=text, hoveron="fills", hoverinfo="text")
    if cities := [city for city in cities if city["latitude"] is not None]:
        points = _project([city["longitude"] for city in cities], [city["latitude"] for city in cities])
        values, texts = [city[key] for city in cities], [shading.hover_text(c["city"], c) for c in cities]
        traces += [
            parts.circles(points, values, texts, parts.CITY_COLOUR, _LARGEST_CIRCLE),
            parts.circle_key(
                f"{parts.measure_name(key)} in the top cities",
                max(values),
                _LARGEST_CIRCLE,
                parts.CITY_COLOUR,
            ),
        ]
    figure = parts.map_figure(
        f"{parts.measure_name(key)}, by country", [*traces, *shading.legend()], key, 460
    )
    return figure.update_layout(xaxis_range=[-2.45, 2.75], yaxis_range=[-1.1, 1.33])


@cache
def _shapes() -> list[tuple[str, list[parts.Points]]]:
    """Each country's projected rings. Large countries come first, so that enclaves are drawn over them."""
    shapes = []
    for code, rings in outlines().items():
        if code != "AQ":
            ends = np.cumsum([len(ring) for ring in rings])
            shapes.append((code, np.split(_project(*np.concatenate(rings).T), ends[:-1])))
    return sorted(shapes, key=lambda shape: -np.ptp(max(shape[1], key=len), axis=0).prod())


def _project(longitude: ArrayLike, latitude: ArrayLike) -> NDArray[np.float64]:
    """The Equal Earth projection (Šavrič, Patterson and Jenny, 2018), as (n, 2) x and y."""
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
    angle = np.arcsin(math.sqrt(3) / 2 * np.sin(np.radians(latitude)))
    x = 2 / math.sqrt(3) * np.radians(longitude) * np.cos(angle) / height.deriv()(angle)
    return np.stack([x, height(angle)], axis=-1)
