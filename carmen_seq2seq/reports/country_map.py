"""Maps of one country, shaded by state or by county."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

import numpy as np
import plotly.graph_objects as go
import shapely

from carmen_seq2seq.places.boundaries import shapes
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.outlines import islands
from carmen_seq2seq.reports import map_parts as parts
from carmen_seq2seq.reports.collection import Region
from carmen_seq2seq.reports.country_layout import MapLayout, Polygons, lay_out
from carmen_seq2seq.reports.map_parts import Points

_LINE_COLOUR = "#6b7785"
_MOST_COUNTIES = 0.75
_LEAST_PIXELS = 30
"""A state that covers fewer is also drawn as a dot."""
_SPOT_DEGREES = 0.02
"""The radius that the layout allows for a state with no shape."""


def country_maps(country_code: str, by: str, regions: Sequence[Region], unit: str) -> list[go.Figure]:
    """The rows of ``--by state`` or ``--by county``, shaded by `unit` and, if any has a rate, per head.

    A region that has no shape, such as a city that spans counties, is a dot of its shade.
    There is no map of a country that has no outline, nor of counties unless most have shapes.
    """
    if not (base := _base_map(country_code)):
        return []
    layout, states, backdrop = base
    drawn, borders = states, []
    if by == "county":
        counties = gazetteer().at_level("county", country_code)
        drawn = _placed(layout, shapes(county.id for county in counties))
        if len(drawn) <= _MOST_COUNTIES * len(counties):
            return []
        rings = _rings(polygon for state in states.values() for polygon in state)
        borders = [_borders(rings, layout)]
        if len(drawn) < len(counties):
            backdrop = [*backdrop, parts.filled(rings, layout.grid, parts.NONE)]
    dots = [
        one for one in regions if _needs_dot(drawn.get(one["id"]), by, layout) and one["latitude"] is not None
    ]
    keys = [unit, *([f"{unit}_per_100k"] if any(one["population"] for one in regions) else [])]
    maps = []
    for key in keys:
        shading = parts.Shading(regions, key)
        fills = (_state_fills if by == "state" else _county_fills)(drawn, regions, shading, layout)
        traces = [*backdrop, *fills, *borders, *_inset_frames(layout), *_dots(dots, shading, layout)]
        maps.append(parts.map_figure(traces, shading, by, 640))
    return maps


@lru_cache(1)
def _base_map(country_code: str) -> tuple[MapLayout, dict[int, Polygons], list[go.Scatter]] | None:
    """The layout, the states on it, and the country's outline if the states leave some of it bare."""
    admins = sorted(gazetteer().at_level("admin", country_code), key=lambda admin: admin.name)
    land, states = islands(country_code), shapes(admin.id for admin in admins)
    if not (len(land) or states):
        return None
    undrawn = [admin for admin in admins if admin.id not in states]
    spots = {one.id: shapely.Point(one.longitude, one.latitude).buffer(_SPOT_DEGREES) for one in undrawn}
    layout, backdrop = lay_out(land, states | spots), []
    if undrawn:
        backdrop.append(parts.filled(_rings(layout.main.polygons(land)), layout.grid, parts.NONE))
    return layout, _placed(layout, states), backdrop


def _placed(layout: MapLayout, regions: dict[int, shapely.Geometry]) -> dict[int, Polygons]:
    """Each region's polygons on the map, without the detail that a screen cannot show."""
    placed = {
        place: layout.panel(gazetteer()[place].state_id).polygons(one) for place, one in regions.items()
    }
    return {place: shapely.simplify(some, layout.grid) for place, some in placed.items() if len(some)}


def _rings(polygons: Iterable[shapely.Polygon]) -> list[Points]:
    """A hole runs against its outer ring, so that a browser leaves it unfilled."""
    return list(map(shapely.get_coordinates, shapely.get_rings(shapely.orient_polygons(list(polygons)))))


def _state_fills(
    drawn: dict[int, Polygons], regions: Sequence[Region], shading: parts.Shading, layout: MapLayout
) -> list[go.Scatter]:
    by_id, traces = {one["id"]: one for one in regions}, []
    for place, polygons in drawn.items():
        state = by_id.get(place)
        text = shading.hover_text(gazetteer()[place].name, state)
        trace = parts.filled(_rings(polygons), layout.grid, shading.colour(state), text)
        traces.append(trace.update(line_color="#9aa5b1"))
    return traces


def _county_fills(
    drawn: dict[int, Polygons], regions: Sequence[Region], shading: parts.Shading, layout: MapLayout
) -> list[go.Scatter]:
    """A trace for each colour, and labels at the middles. A trace for each county would be slow to draw."""
    by_id = {one["id"]: one for one in regions if one["id"] in drawn}
    layers: dict[str, list[shapely.Polygon]] = defaultdict(list)
    for place, polygons in drawn.items():
        layers[shading.colour(by_id.get(place))].extend(polygons)
    middles = shapely.centroid([max(drawn[place], key=shapely.area) for place in by_id])
    texts = [shading.hover_text(_name(county), county) for county in by_id.values()]
    fills = (parts.filled(_rings(some), layout.grid, colour) for colour, some in layers.items())
    return [
        *(fill.update(line_width=0.2) for fill in fills),
        parts.markers(shapely.get_coordinates(middles), texts, {"opacity": 0}),
    ]


def _borders(rings: list[Points], layout: MapLayout) -> go.Scatter:
    path = parts.path(rings, layout.grid)
    return go.Scatter(**path, mode="lines", line={"color": _LINE_COLOUR, "width": 0.6}, hoverinfo="skip")


def _needs_dot(polygons: Polygons | None, by: str, layout: MapLayout) -> bool:
    return polygons is None or (
        by == "state" and shapely.area(polygons).sum() < _LEAST_PIXELS * layout.pixel**2
    )


def _dots(regions: Sequence[Region], shading: parts.Shading, layout: MapLayout) -> list[go.Scatter]:
    if not regions:
        return []
    # The largest count is drawn last, on top.
    regions = regions[::-1]
    points = [
        layout.panel(one["state_id"]).project(np.array([[one["longitude"], one["latitude"]]]))
        for one in regions
    ]
    marker = {
        "size": 9,
        "color": list(map(shading.colour, regions)),
        "line": {"color": "#1f2933", "width": 0.8},
    }
    texts = [shading.hover_text(_name(one), one) for one in regions]
    return [parts.markers(np.concatenate(points), texts, marker)]


def _name(region: Region) -> str:
    own = region["id"] != region["state_id"] and (region["city"] or region["county"])
    return ", ".join(filter(None, (own, region["state"])))


def _inset_frames(layout: MapLayout) -> Iterator[go.Scatter]:
    """A box around each inset, with its name under it."""
    for state, panel in layout.insets.items():
        box = shapely.envelope(panel.box.buffer(6 * layout.pixel))
        x, y = shapely.get_coordinates(box).round(6).T.tolist()
        name = gazetteer()[state].name + (f", at {panel.scale:.0%} scale" if panel.scale < 0.995 else "")
        yield go.Scatter(
            x=x,
            y=y,
            text=[name],
            mode="lines+text",
            textposition="bottom right",
            textfont={"size": 11, "color": _LINE_COLOUR},
            line={"color": "#cbd2d9", "width": 1},
            cliponaxis=False,
            hoverinfo="skip",
        )
