"""The figures of `stats`, as text and as a page."""

from typing import TYPE_CHECKING, Any

from carmen_seq2seq.reports.page import Section, render_page
from carmen_seq2seq.reports.tables import Cell, Table

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Figures = dict[str, Any]
"""What ``stats --json`` prints."""

CITIES_ON_MAP = 300
_MAP_KEY = "Countries are shaded by their records. Circles are the commonest cities, with area to match."
_SHARES = {"with_gps": "GPS", "with_place": "Place", "with_profile": "Profile", "located": "Located"}
_SHARE_COLOURS = ("#d55e00", "#e69f00", "#56b4e9", "#1b4f72")
_METHODS = {"geocode": "GPS", "place": "Place", "profile": "Profile"}
_LEVELS = {"city": "City", "county": "County", "admin": "State", "country": "Country"}
_LEVEL_COLOURS = ("#08519c", "#3182bd", "#6baed6", "#c6dbef")
_MARGIN = {"l": 60, "r": 20, "t": 40, "b": 40}


def as_text(figures: Figures, top: int) -> str:
    tables = (
        _shares(figures["years"], "year"),
        _shares(figures["languages"][:top], "language"),
        _coverage(figures),
        _countries(figures, top),
        _cities(figures, top),
        _unresolved(figures, top),
    )
    return "\n\n".join([_headline(figures), *(table.as_text() for table in tables if table.rows)])


def as_html(figures: Figures, top: int) -> str:
    from carmen_seq2seq.reports.world_map import world_map

    years, languages = figures["years"], figures["languages"][:top]
    where = world_map(figures["countries"], figures["cities"][:CITIES_ON_MAP])
    sections = [
        Section(
            "Where the records are from", [where, _MAP_KEY, _countries(figures, top), _cities(figures, top)]
        ),
        Section("Coverage by method and level", [_coverage_chart(figures), _coverage(figures)]),
        Section("Evidence by year", [_shares_chart(years, "year"), _shares(years, "year")]),
        Section(
            "Evidence by language", [_shares_chart(languages, "language"), _shares(languages, "language")]
        ),
        Section("Profile text that was not located", [_unresolved(figures, top)]),
    ]
    return render_page("Locations in a collection", sections, summary=_headline(figures))


def _percent(part: int, whole: int) -> str | None:
    # GPS is often on one tweet in a thousand, which must not read as none.
    return f"{part / whole:.{2 if 0 < part < whole / 100 else 1}%}" if whole else None


def _headline(figures: Figures) -> str:
    if not figures["records"]:
        return "No records."
    gps, place, profile, located = (_percent(figures[key], figures["records"]) for key in _SHARES)
    missing = {
        "Faults in the input": figures["faults"],
        "Files that could not be read": figures["unread_files"],
    }
    return (
        f"Records: {figures['records']:,}. With GPS: {gps}. With a Place: {place}. "
        f"With a profile location: {profile}. Located: {located}."
    ) + "".join(f" {what}: {count:,}." for what, count in missing.items() if count)


def _label(group: Figures, by: str) -> str:
    return str(group[by] or "unknown")


def _shares(groups: list[Figures], by: str) -> Table:
    rows = [
        [_label(group, by), group["records"], *(_percent(group[key], group["records"]) for key in _SHARES)]
        for group in groups
    ]
    return Table([by.title(), "Records", *_SHARES.values()], rows, f"Share of records by {by}")


def _coverage(figures: Figures) -> Table:
    counts = {
        name: [figures["coverage"][method][level] for level in _LEVELS] for method, name in _METHODS.items()
    }
    counts["All"] = [sum(column) for column in zip(*counts.values(), strict=True)]
    rows: list[list[Cell]] = [
        [name, *row, sum(row), _percent(sum(row), figures["records"])] for name, row in counts.items()
    ]
    return Table(["Method", *_LEVELS.values(), "Located", "Of all records"], rows, "Records located")


def _ranking(figures: Figures, key: str, top: int, columns: dict[str, str], caption: str) -> Table:
    rows = [
        [*(row[name] for name in columns), row["records"], _percent(row["records"], figures["located"])]
        for row in figures[key][:top]
    ]
    return Table([*columns.values(), "Records", "Of located"], rows, caption)


def _countries(figures: Figures, top: int) -> Table:
    return _ranking(figures, "countries", top, {"country": "Country"}, "Top countries")


def _cities(figures: Figures, top: int) -> Table:
    return _ranking(
        figures, "cities", top, {"city": "City", "state": "State", "country": "Country"}, "Top cities"
    )


def _unresolved(figures: Figures, top: int) -> Table:
    caption = "Commonest unresolved strings"
    if figures["unresolved_undercount"]:
        caption += f" (counts may be up to {figures['unresolved_undercount']:,} too low)"
    return Table(
        ["Records", "Text"], [[row["records"], row["text"]] for row in figures["unresolved"][:top]], caption
    )


def _shares_chart(groups: list[Figures], by: str) -> "Figure":
    import plotly.graph_objects as go

    labels = [_label(group, by) for group in groups]
    bars = [
        go.Bar(
            name=name, x=labels, y=[group[key] / group["records"] for group in groups], marker_color=colour
        )
        for (key, name), colour in zip(_SHARES.items(), _SHARE_COLOURS, strict=True)
    ]
    axis = {"tickformat": ".0%", "hoverformat": ".2%", "range": [0, 1], "title": "Share of records"}
    return go.Figure(bars, {"xaxis": {"type": "category"}, "yaxis": axis, "height": 340, "margin": _MARGIN})


def _coverage_chart(figures: Figures) -> "Figure":
    import plotly.graph_objects as go

    bars = [
        go.Bar(
            name=name,
            y=list(_METHODS.values()),
            x=[figures["coverage"][method][level] / (figures["records"] or 1) for method in _METHODS],
            orientation="h",
            marker_color=colour,
        )
        for (level, name), colour in zip(_LEVELS.items(), _LEVEL_COLOURS, strict=True)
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
