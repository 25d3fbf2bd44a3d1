"""A world map drawn from the package's own outlines. Plotly's base maps would come from the network."""

import math
from collections.abc import Sequence
from functools import cache

import numpy as np
import plotly.graph_objects as go

from carmen_seq2seq.places.outlines import outlines
from carmen_seq2seq.reports import map_parts as parts
from carmen_seq2seq.reports.collection import Region

_CITY_COLOUR = "#e8590c"
_SMALLEST_CIRCLE, _LARGEST_CIRCLE = 3, 22
"""Widths, in pixels."""
_GRID = 0.002
"""Outlines are drawn to this precision, about 13 km, which keeps the page small."""


def world_map(countries: Sequence[Region], key: str, cities: Sequence[Region] = ()) -> go.Figure:
    """Countries shaded by the column `key`, and cities as circles with area to match."""
    by_code = {country["country_code"]: country for country in countries}
    shading, traces = parts.Shading(countries, key), []
    for code, rings in _shapes():
        country = by_code.get(code)
        text = shading.hover_text(country["country"], country) if country else None
        traces.append(parts.filled(rings, _GRID, shading.colour(country), text))
    if cities := [city for city in cities if city["latitude"] is not None]:
        traces += [_circles(cities, shading), _circle_key(max(city[key] for city in cities), shading.title)]
    figure = parts.map_figure(traces, shading, "country", 460)
    return figure.update_layout(xaxis_range=[-2.45, 2.75], yaxis_range=[-1.1, 1.33])


def _circles(cities: Sequence[Region], shading: parts.Shading) -> go.Scatter:
    values = [city[shading.key] for city in cities]
    marker = {
        "size": _diameters(values, max(values)),
        "color": _CITY_COLOUR,
        "opacity": 0.85,
        "line": {"color": "white", "width": 0.5},
    }
    points = _project(np.array([(city["longitude"], city["latitude"]) for city in cities]))
    return parts.markers(points, [shading.hover_text(city["city"], city) for city in cities], marker)


def _circle_key(most: int, title: str) -> go.Scatter:
    """Circles of round values in the map's margin, which has axes of its own."""
    top = float(f"{most:.1g}")
    values = sorted({max(1, round(top / part)) for part in (1, 4, 20)}, reverse=True)
    return go.Scatter(
        x=[0, *[0.17] * len(values)],
        y=[3.7, *(3 - number for number in range(len(values)))],
        xaxis="x2",
        yaxis="y2",
        mode="markers+text",
        text=[f"{title} in the top cities", *(f"{value:,}" for value in values)],
        textposition="middle right",
        marker={"size": [0, *_diameters(values, most)], "color": _CITY_COLOUR, "opacity": 0.85},
        cliponaxis=False,
        hoverinfo="skip",
    )


def _diameters(values: Sequence[int], most: int) -> list[float]:
    return [max(_SMALLEST_CIRCLE, _LARGEST_CIRCLE * math.sqrt(value / (most or 1))) for value in values]


@cache
def _shapes() -> list[tuple[str, list[parts.Points]]]:
    """Each country's projected rings. Large countries come first, so that enclaves are drawn over them."""
    shapes = []
    for code, rings in outlines().items():
        if code != "AQ":
            ends = np.cumsum([len(ring) for ring in rings])
            shapes.append((code, np.split(_project(np.concatenate(rings)), ends[:-1])))
    return sorted(shapes, key=lambda shape: -np.ptp(max(shape[1], key=len), axis=0).prod())


def _project(points: parts.Points) -> parts.Points:
    """Longitudes and latitudes in the Equal Earth projection (Šavrič, Patterson and Jenny, 2018)."""
    longitude, latitude = np.radians(points).T
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
    angle = np.arcsin(math.sqrt(3) / 2 * np.sin(latitude))
    x = 2 / math.sqrt(3) * longitude * np.cos(angle) / height.deriv()(angle)
    return np.stack([x, height(angle)], axis=-1)
