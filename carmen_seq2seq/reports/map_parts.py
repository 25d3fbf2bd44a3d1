"""What every map is drawn with: classes of colour, filled shapes, and the figure with its key."""

from bisect import bisect_right
from collections.abc import Iterable, Sequence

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


def measure_name(key: str) -> str:
    """The title of a column such as `users` or `users_per_100k`."""
    return key.replace("_per_100k", " per 100,000 people").capitalize()


def _unit(key: str) -> str:
    return key.removesuffix("_per_100k")


def _is_too_few(region: Region, key: str) -> bool:
    return key != _unit(key) and bool(region[key]) and region[_unit(key)] < FEW


class Shading:
    """Colours for one column. Rates are cut into fifths of the regions, and counts on a log scale.

    A rate that rests on too few has a colour of its own, and no part in the scale.
    """

    def __init__(self, regions: Sequence[Region], key: str) -> None:
        self.key = key
        self._has_unknown = any(region[key] is None for region in regions)
        self._has_few = any(_is_too_few(region, key) for region in regions)
        positive = sorted(region[key] for region in regions if region[key] and not _is_too_few(region, key))
        steps = range(1, CLASSES) if positive else ()
        if "per" in key:
            starts = {float(f"{positive[len(positive) * step // CLASSES]:.2g}") for step in steps}
        else:
            starts = {float(f"{positive[-1] ** (step / CLASSES):.1g}") for step in steps}
        self._starts = sorted(
            start for start in starts if float(f"{positive[0]:.3g}") < start <= positive[-1]
        )
        classes = len(self._starts) + bool(positive)
        self._colours = sample_colorscale(
            _BLUES, np.linspace(0, 1, classes).tolist() if classes > 1 else [0.5]
        )
        self._range = (positive[0], positive[-1]) if positive else None

    def colour(self, region: Region | None) -> str:
        if region is None:
            return NONE
        if not (value := region[self.key]):
            return UNKNOWN if value is None else NONE
        if _is_too_few(region, self.key):
            return TOO_FEW
        return str(self._colours[bisect_right(self._starts, value)])

    def hover_text(self, name: str, region: Region | None) -> str:
        if (value := region[self.key] if region else 0) is None:
            return f"{name}: population unknown"
        unit = _unit(self.key)
        count = f" ({unit}: {region[unit]:,})" if region and unit != self.key else ""
        return f"{name}: {rate(value)}{count}"

    def legend(self) -> list[go.Scatter]:
        names = {NONE: "None"}
        if self._range:
            lows, highs = [self._range[0], *self._starts], [*self._starts, None]
            names |= dict(zip(self._colours, map(self._class_name, lows, highs), strict=True))
        if self._has_few:
            names[TOO_FEW] = f"Fewer than {FEW} {_unit(self.key)}"
        if self._has_unknown:
            names[UNKNOWN] = "Population unknown"
        return [
            go.Scatter(x=[None], y=[None], name=name, mode="markers", showlegend=True).update(
                marker={"color": colour, "symbol": "square", "size": 14}
            )
            for colour, name in names.items()
        ]

    def _class_name(self, low: float, next_low: float | None) -> str:
        assert self._range is not None
        if next_low is not None and "per" in self.key:
            return f"{rate(low)} to under {rate(next_low)}"
        high = max(low, self._range[1]) if next_low is None else next_low - 1
        return " to ".join(dict.fromkeys((str(rate(low)), str(rate(high)))))


def path(rings: Iterable[Points], grid: float) -> dict[str, NDArray[np.float32]]:
    """Rings as the x and y of one trace. Points are moved onto a grid, which keeps the page small."""
    gap = np.full((1, 2), np.nan)
    points = np.rint(np.concatenate([gap, *(part for ring in rings for part in (ring, gap))]) / grid) * grid
    x, y = points[1:-1][np.diff(points[:-1], axis=0).any(axis=1)].astype(np.float32).T
    return {"x": x, "y": y}


def filled(rings: Iterable[Points], grid: float, colour: str, edge: float = 0.5) -> go.Scatter:
    line = {"color": "white", "width": edge}
    return go.Scatter(
        **path(rings, grid), mode="lines", fill="toself", fillcolor=colour, line=line, hoverinfo="skip"
    )


def map_figure(traces: Sequence[go.Scatter], shading: Shading, by: str, height: int) -> go.Figure:
    """A map with its keys in a margin on the right."""
    traces, measure = [*traces, *shading.legend()], measure_name(shading.key)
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
