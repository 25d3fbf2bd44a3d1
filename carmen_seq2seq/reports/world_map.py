"""A world map drawn from the package's own outlines. Plotly's base maps would come from the network."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import ArrayLike, NDArray
from plotly.colors import sample_colorscale

from carmen_seq2seq.places.outlines import Ring, outlines

_SCALE = [[0, "rgb(214,230,244)"], [0.5, "rgb(107,174,214)"], [1, "rgb(8,69,148)"]]
_NO_RECORDS = "#eceff1"
_GRID = 0.002
"""Outlines are drawn to this precision, about 13 km, which keeps the page small."""


def world_map(countries: Sequence[Mapping[str, Any]], cities: Sequence[Mapping[str, Any]]) -> go.Figure:
    """Countries shaded by the logarithm of their `records`, and cities as circles with area to match."""
    by_code = {country["country_code"]: country for country in countries}
    decades = max(1.0, math.log10(max((country["records"] for country in countries), default=1)))
    # Large countries first, so that enclaves are drawn over them.
    shapes = sorted(
        outlines().items(), key=lambda item: -max(np.ptp(ring, axis=0).prod() for ring in item[1])
    )
    traces = [_country(rings, by_code.get(code), decades) for code, rings in shapes if code != "AQ"]
    cities = [city for city in cities if city["latitude"] is not None]
    layout = {
        "xaxis": {"visible": False, "range": [-2.45, 2.75]},
        "yaxis": {"visible": False, "scaleanchor": "x", "range": [-1.1, 1.33]},
        "showlegend": False,
        "hovermode": "closest",
        "height": 500,
        "margin": {"l": 0, "r": 0, "t": 10, "b": 0},
    }
    return go.Figure([*traces, _cities(cities), _legend(decades)], layout)


def _project(longitude: ArrayLike, latitude: ArrayLike) -> NDArray[np.float64]:
    """The Equal Earth projection (Šavrič, Patterson and Jenny, 2018), as (n, 2) x and y."""
    height = np.polynomial.Polynomial([0, 1.340264, 0, -0.081106, 0, 0, 0, 0.000893, 0, 0.003796])
    angle = np.arcsin(math.sqrt(3) / 2 * np.sin(np.radians(latitude)))
    x = 2 / math.sqrt(3) * np.radians(longitude) * np.cos(angle) / height.deriv()(angle)
    return np.stack([x, height(angle)], axis=-1)


def _country(rings: Sequence[Ring], counted: Mapping[str, Any] | None, decades: float) -> go.Scatter:
    points: list[list[float | None]] = []
    for ring in rings:
        coarse = (np.rint(_project(*ring.T) / _GRID) * _GRID).round(3)
        points += [*coarse[np.diff(coarse, axis=0, prepend=np.nan).any(axis=1)].tolist(), [None, None]]
    x, y = zip(*points[:-1], strict=True)
    trace = go.Scatter(x=x, y=y, mode="lines", fill="toself", line={"color": "white", "width": 0.5})
    if counted is None:
        return trace.update(fillcolor=_NO_RECORDS, hoverinfo="skip")
    return trace.update(
        fillcolor=sample_colorscale(_SCALE, math.log10(counted["records"]) / decades)[0],
        text=f"{counted['country']}: {counted['records']:,}",
        hoveron="fills",
        hoverinfo="text",
    )


def _cities(cities: Sequence[Mapping[str, Any]]) -> go.Scatter:
    x, y = _project([city["longitude"] for city in cities], [city["latitude"] for city in cities]).T
    most = max((city["records"] for city in cities), default=1)
    return go.Scatter(
        name="Cities",
        x=x.tolist(),
        y=y.tolist(),
        mode="markers",
        text=[f"{city['city']}: {city['records']:,}" for city in cities],
        hoverinfo="text",
        marker={
            "size": [max(3, 22 * math.sqrt(city["records"] / most)) for city in cities],
            "color": "#e8590c",
            "opacity": 0.75,
            "line": {"color": "white", "width": 0.5},
        },
    )


def _legend(decades: float) -> go.Scatter:
    powers = list(range(int(decades) + 1))
    bar = {"title": "Records", "tickvals": powers, "ticktext": [f"{10**power:,}" for power in powers]}
    marker = {"colorscale": _SCALE, "cmin": 0, "cmax": decades, "color": [0], "showscale": True}
    marker["colorbar"] = bar | {"thickness": 12, "len": 0.6}
    return go.Scatter(x=[None], y=[None], mode="markers", hoverinfo="skip", marker=marker)
