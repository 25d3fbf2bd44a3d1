"""The page of `stats --report`."""

import plotly.graph_objects as go

from carmen_seq2seq.reports.accuracy import accuracy_table
from carmen_seq2seq.reports.collection import (
    LEVEL_TITLES,
    METHOD_TITLES,
    SHARE_TITLES,
    CollectionTables,
    Figures,
    OverTime,
    label,
    plural,
    region_name,
)
from carmen_seq2seq.reports.country_map import country_maps
from carmen_seq2seq.reports.methods import REFERENCES, Provenance
from carmen_seq2seq.reports.page import Block, render_page
from carmen_seq2seq.reports.world_map import world_map

CITIES_ON_MAP = 300
_SHARE_COLOURS = ("#d55e00", "#e69f00", "#56b4e9", "#1b4f72")
_LEVEL_COLOURS = ("#08519c", "#3182bd", "#6baed6", "#c6dbef")
_LINE_COLOURS = ("#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
_MARGIN = {"l": 60, "r": 20, "t": 40, "b": 40}


def as_html(tables: CollectionTables, over_time: OverTime, provenance: Provenance) -> str:
    figures = tables.figures
    parts: dict[str, list[Block]] = {
        "Over time": _over_time(over_time, tables.unit),
        **_main_country(tables),
        "The world": _world(tables),
        "Accuracy": [accuracy_table(figures)],
        "Coverage by method and level": [_coverage_chart(figures), *tables.coverage()],
        "Evidence by year": [_shares_chart(tables.groups("year"), "year"), tables.shares("year")],
        "Evidence by language": [
            _shares_chart(tables.groups("language"), "language"),
            tables.shares("language"),
        ],
        "Profile text that was not located": [tables.unresolved()],
        "How this page was made": [provenance.table()],
        "Methods": [provenance.methods(figures), *REFERENCES],
    }
    return render_page("Locations in a collection", parts.items(), tables.headline())


def _main_country(tables: CollectionTables) -> dict[str, list[Block]]:
    """A section on the country that has more than half of what was located, if one has."""
    if not (country := tables.main_country):
        return {}
    unit, code = tables.unit, country["country_code"]
    blocks: list[Block] = []
    for by in ("county", "state") if code == "US" else ("state", "county"):
        if (rows := tables.within(by, code)) and (maps := country_maps(code, by, rows, unit)):
            blocks += [*maps, f"{tables.left_out(by, code)}."]
    for by in ("state", "metro", "county"):
        blocks += [tables.ranking(by, code), tables.ranking(by, code, per_head=True)]
    return {country["country"]: blocks}


def _over_time(counts: OverTime, unit: str) -> list[Block]:
    by, per, periods, regions = counts
    if len(periods) < 2 or not regions:
        return []
    is_local = by in ("county", "city")
    lines = [
        go.Scatter(
            name=region_name(region, by) + (f", {region['state']}" if is_local and region["state"] else ""),
            x=periods,
            y=[rows[period][unit] if period in rows else 0 for period in periods],
            mode="lines+markers",
            line={"color": colour, "width": 2},
            marker={"size": 4},
        )
        for (region, rows), colour in zip(regions, _LINE_COLOURS, strict=False)
    ]
    layout = {
        "title": {"text": f"{unit.title()} per {per}, in the leading {plural(by)}", "font": {"size": 15}},
        "xaxis": {"type": "linear", "dtick": 1} if per == "year" else {"type": "date"},
        "yaxis": {"rangemode": "tozero", "title": unit.title()},
        "showlegend": True,
        "hovermode": "x unified",
        "margin": _MARGIN,
    }
    rule = f"An account counts once in each {per} in which it has a record, at its home. " * (unit == "users")
    return [go.Figure(lines, layout), f"{rule}The first and the last {per} may be incomplete."]


def _world(tables: CollectionTables) -> list[Block]:
    unit, countries = tables.unit, tables.regions("country")
    cities = [city for city in tables.regions("city")[:CITIES_ON_MAP] if city[unit]]
    return [
        world_map(countries, unit, cities),
        world_map(countries, f"{unit}_per_100k"),
        tables.ranking("country"),
        tables.ranking("country", per_head=True),
        tables.ranking("city"),
    ]


def _shares_chart(groups: list[Figures], by: str) -> go.Figure:
    labels = [label(group, by) for group in groups]
    bars = [
        go.Bar(
            name=name, x=labels, y=[group[key] / group["records"] for group in groups], marker_color=colour
        )
        for (key, name), colour in zip(SHARE_TITLES.items(), _SHARE_COLOURS, strict=True)
    ]
    axis = {"tickformat": ".0%", "hoverformat": ".2%", "range": [0, 1], "title": "Share of records"}
    return go.Figure(bars, {"xaxis": {"type": "category"}, "yaxis": axis, "height": 340, "margin": _MARGIN})


def _coverage_chart(figures: Figures) -> go.Figure:
    bars = [
        go.Bar(
            name=name,
            y=list(METHOD_TITLES.values()),
            x=[figures["coverage"][method][level] / (figures["records"] or 1) for method in METHOD_TITLES],
            orientation="h",
            marker_color=colour,
        )
        for (level, name), colour in zip(LEVEL_TITLES.items(), _LEVEL_COLOURS, strict=True)
    ]
    layout = {
        "barmode": "stack",
        "xaxis": {
            "tickformat": ".0%",
            "hoverformat": ".2%",
            "rangemode": "tozero",
            "title": "Share of records",
        },
        "yaxis": {"autorange": "reversed"},
        "legend": {"traceorder": "normal"},
        "height": 260,
        "margin": _MARGIN,
    }
    return go.Figure(bars, layout)
