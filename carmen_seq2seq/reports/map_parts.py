"""What every map is drawn with: classes of colour, filled shapes, and the figure with its key."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import plotly.graph_objects as go
from numpy.typing import NDArray
from plotly.colors import sample_colorscale

from carmen_seq2seq.reports.collection import Region, rate

Points = NDArray[np.float64]
"""(n, 2) x and y."""

CLASSES = 5
FEW = 5
"""A rate that rests on fewer users, or records, is mostly chance."""
NONE, TOO_FEW, UNKNOWN = "#eceff1", "#f3dfb2", "#b3a7bd"
_BLUES = [[0, "rgb(198,219,239)"], [0.5, "rgb(74,152,201)"], [1, "rgb(8,48,107)"]]


class Shading:
    """Colours for one column, such as `users` or `users_per_100k`.

    A rate that rests on too few has a colour of its own, and no part in the scale.
    """

    def __init__(self, regions: Sequence[Region], key: str) -> None:
        self._regions, self.key, self._unit = regions, key, key.removesuffix("_per_100k")
        self._is_rate = key != self._unit
        self.title = self._unit.title() + " per 100,000 people" * self._is_rate
        values = sorted(region[key] for region in regions if region[key] and not self._is_too_few(region))
        classes = _classes(values, self._is_rate) if values else {}
        self._starts, self._names = list(classes)[1:], list(classes.values())
        shades = np.linspace(0, 1, len(classes)).tolist() if len(classes) > 1 else [0.5]
        self._colours = sample_colorscale(_BLUES, shades)

    def _is_too_few(self, region: Region) -> bool:
        return self._is_rate and region[self._unit] < FEW

    def colour(self, region: Region | None) -> str:
        if region is None:
            return NONE
        if not (value := region[self.key]):
            return UNKNOWN if value is None else NONE
        if self._is_too_few(region):
            return TOO_FEW
        return str(self._colours[bisect_right(self._starts, value)])

    def hover_text(self, name: str, region: Region | None) -> str:
        if (value := region[self.key] if region else 0) is None:
            return f"{name}: population unknown"
        count = f" ({self._unit}: {region[self._unit]:,})" if region and self._is_rate else ""
        return f"{name}: {rate(value)}{count}"

    def legend(self) -> list[go.Scatter]:
        names = {NONE: "None"} | dict(zip(self._colours, self._names, strict=False))
        for colour, name in (TOO_FEW, f"Fewer than {FEW} {self._unit}"), (UNKNOWN, "Population unknown"):
            if colour in map(self.colour, self._regions):
                names[colour] = name
        return [
            go.Scatter(x=[None], y=[None], name=name, mode="markers", showlegend=True).update(
                marker={"color": colour, "symbol": "square", "size": 14}
            )
            for colour, name in names.items()
        ]


def _classes(values: Sequence[float], is_rate: bool) -> dict[float, str]:
    """Each class's name, by its start. Rates are cut into fifths of `values`, and counts on a log scale."""
    least, most = values[0], values[-1]
    if is_rate:
        cuts = {float(f"{values[len(values) * step // CLASSES]:.2g}") for step in range(1, CLASSES)}
    else:
        cuts = {float(f"{most ** (step / CLASSES):.1g}") for step in range(1, CLASSES)}
    starts = [least, *sorted(cut for cut in cuts if float(f"{least:.3g}") < cut <= most)]
    names = {
        start: f"{rate(start)} to under {rate(end)}" if is_rate else _span(start, end - 1)
        for start, end in pairwise(starts)
    }
    return names | {starts[-1]: _span(starts[-1], most)}


def _span(low: float, high: float) -> str:
    return f"{rate(low)}" if rate(low) == rate(high) else f"{rate(low)} to {rate(high)}"


def path(rings: Iterable[Points], grid: float) -> dict[str, NDArray[np.float32]]:
    """Rings as the x and y of one trace. Points are moved onto a grid, which keeps the page small."""
    gap = np.full((1, 2), np.nan)
    points = np.rint(np.concatenate([gap, *(part for ring in rings for part in (ring, gap))]) / grid) * grid
    x, y = points[1:-1][np.diff(points[:-1], axis=0).any(axis=1)].astype(np.float32).T
    return {"x": x, "y": y}


def filled(rings: Iterable[Points], grid: float, colour: str, text: str | None = None) -> go.Scatter:
    """A shape that shows `text`, if it has any, under the pointer."""
    hover = {"text": text, "hoveron": "fills", "hoverinfo": "text"} if text else {"hoverinfo": "skip"}
    line = {"color": "white", "width": 0.5}
    return go.Scatter(**path(rings, grid), mode="lines", fill="toself", fillcolor=colour, line=line, **hover)


def markers(points: Points, texts: Sequence[str], marker: dict[str, Any]) -> go.Scatter:
    x, y = points.round(6).T.tolist()
    return go.Scatter(x=x, y=y, text=texts, mode="markers", marker=marker, hoverinfo="text")


def map_figure(traces: Sequence[go.Scatter], shading: Shading, by: str, height: int) -> go.Figure:
    """A map with its keys in a margin on the right."""
    traces, measure = [*traces, *shading.legend()], shading.title
    for trace in traces:
        trace.showlegend = bool(trace.showlegend)
    hidden = {"visible": False, "fixedrange": True}
    legend = {"x": 0.83, "y": 0.95, "title": measure, "itemclick": False, "itemdoubleclick": False}
    layout = {
        "title": {"text": f"{measure}, by {by}", "font_size": 15, "x": 0, "xref": "paper"},
        "xaxis": {"visible": False, "domain": [0, 0.82]},
        "yaxis": {"visible": False, "scaleanchor": "x"},
        "xaxis2": hidden | {"domain": [0.83, 1], "range": [0, 1], "anchor": "y2"},
        "yaxis2": hidden | {"domain": [0.05, 0.42], "range": [0.5, 4], "anchor": "x2"},
        "showlegend": True,
        "legend": legend | {"traceorder": "normal"},
        "hovermode": "closest",
        "height": height,
        "margin": {"l": 0, "r": 0, "t": 36, "b": 16},
    }
    return go.Figure(traces, layout)
