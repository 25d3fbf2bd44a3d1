"""A data set's results as plotly figures. Each function gives None where there is nothing to draw."""

from collections.abc import Mapping, Sequence
from typing import Any

import plotly.graph_objects as go

from carmen_seq2seq.evaluation.evaluator import Result
from carmen_seq2seq.evaluation.systems import SYSTEMS
from carmen_seq2seq.evaluation.tables import MATCH, country_name, main_system
from carmen_seq2seq.scoring.intervals import Estimate

# Okabe and Ito's palette, which colour-blind readers can tell apart.
_PALETTE = ("#e69f00", "#d55e00", "#cc79a7", "#f0e442", "#000000", "#009e73", "#0072b2", "#56b4e9", "#999999")
_SYSTEM_COLOURS = dict(zip(SYSTEMS, _PALETTE, strict=True))
_LEVEL_COLOURS = {"country": "#0072b2", "admin": "#009e73", "city": "#d55e00"}
_SHARE = {"range": [0, 1.02]}
_BARS = 15


def scores(result: Result) -> go.Figure | None:
    bars = {
        system: {title: estimate for key, title in MATCH.items() if (estimate := found.metrics[key])}
        for system, found in result.systems.items()
    }
    return _bars("Match ratios", "Share of rows", bars)


def languages(result: Result) -> go.Figure | None:
    bars = {system: dict(list(found.languages.items())[:_BARS]) for system, found in result.systems.items()}
    return _bars("The commonest languages", "Country match ratio", bars)


def years(result: Result) -> go.Figure | None:
    return _bars(
        "Years", "Country match ratio", {system: found.years for system, found in result.systems.items()}
    )


def countries(result: Result) -> go.Figure | None:
    """F1 against a country's share of the training rows or, where those are unknown, of these rows."""
    system = main_system(result)
    found = result.systems[system].countries
    rows = result.training_rows or {code: score.rows for code, score in found.items()}
    if not (codes := [code for code in found if rows.get(code)]):
        return None
    total = sum(rows.values())
    points = go.Scatter(
        x=[rows[code] / total for code in codes],
        y=[found[code].f1 for code in codes],
        text=[country_name(code) for code in codes],
        customdata=[found[code].rows for code in codes],
        mode="markers",
        marker={"color": _SYSTEM_COLOURS[system], "size": 9, "opacity": 0.6},
        hovertemplate="%{text}<br>F1 %{y:.3f} on %{customdata:,} rows<extra></extra>",
    )
    share = f"Share of the {'training' if result.training_rows else 'scored'} rows"
    x = {"title": share, "type": "log", "tickformat": "~%", "dtick": 1}
    return _figure(f"{SYSTEMS[system]}: F1 by country", [points], x, {"title": "F1", "range": [-0.04, 1.04]})


def tradeoff(result: Result) -> go.Figure | None:
    lines = [
        go.Scatter(
            name=level,
            x=[point.coverage for point in found.curve],
            y=[point.precision for point in found.curve],
            customdata=[point.min_confidence for point in found.curve],
            mode="lines+markers",
            marker_color=_LEVEL_COLOURS[level],
            hovertemplate="min_confidence %{customdata}<br>coverage %{x:.3f}<br>precision %{y:.3f}",
        )
        for level, found in result.confidence.items()
    ]
    title = "Precision against coverage, as min_confidence moves from 0.99 to 0.01"
    return _figure(title, lines, {"title": "Coverage"}, {"title": "Precision"})


def calibration(result: Result) -> go.Figure | None:
    lines = [
        go.Scatter(
            name=level,
            x=[tenth.stated for tenth in found.tenths],
            mode="lines+markers",
            marker_color=_LEVEL_COLOURS[level],
            **_estimates([tenth.observed for tenth in found.tenths], _LEVEL_COLOURS[level]),
        )
        for level, found in result.confidence.items()
    ]
    ideal = go.Scatter(
        name="ideal", x=[0, 1], y=[0, 1], mode="lines", line={"color": "#999999", "dash": "dot"}
    )
    x, y = {"title": "Stated confidence", **_SHARE}, {"title": "Observed accuracy", **_SHARE}
    return _figure("Calibration, by tenths of confidence", lines and [*lines, ideal], x, y)


def _bars(title: str, measure: str, bars: Mapping[str, Mapping[str, Estimate]]) -> go.Figure | None:
    traces = [
        go.Bar(
            name=SYSTEMS[system],
            x=list(estimates),
            marker_color=_SYSTEM_COLOURS[system],
            **_estimates(list(estimates.values()), "#1f2933"),
        )
        for system, estimates in bars.items()
        if estimates
    ]
    return _figure(title, traces, {"type": "category"}, {"title": measure, **_SHARE})


def _estimates(estimates: Sequence[Estimate], colour: str) -> dict[str, Any]:
    return {
        "y": [estimate.value for estimate in estimates],
        "customdata": [estimate.rows for estimate in estimates],
        "hovertemplate": "%{y:.3f} on %{customdata:,} rows",
        "error_y": {
            "array": [estimate.high - estimate.value for estimate in estimates],
            "arrayminus": [estimate.value - estimate.low for estimate in estimates],
            "color": colour,
            "thickness": 1,
            "width": 0,
        },
    }


def _figure(title: str, traces: Sequence[Any], x: dict[str, Any], y: dict[str, Any]) -> go.Figure | None:
    layout = {"title": {"text": title, "font_size": 15}, "xaxis": x, "yaxis": y, "margin": {"t": 50, "b": 50}}
    return go.Figure(traces, layout) if traces else None
