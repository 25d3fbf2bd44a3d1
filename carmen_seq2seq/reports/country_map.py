"""Maps of one country: shaded counties in the United States, and a circle for each state elsewhere."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np
import plotly.graph_objects as go
import shapely

from carmen_seq2seq.places.boundaries import us_shapes
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.outlines import outlines
from carmen_seq2seq.reports import map_parts as parts
from carmen_seq2seq.reports.collection import rate
from carmen_seq2seq.reports.map_parts import Points, Region

_US_GRID = 0.0002
"""In radii of the Earth, which is about 1.3 km."""
_SIMPLIFIED_DEGREES = 0.02
_LARGEST_CIRCLE = 44
_PLAIN_COLOUR, _KEY_COLOUR = "#2171b5", "#9aa5b1"
_NEAR_DEGREES = 10
_INSETS = {"AK": (-154, (55, 65), 0.35, (-0.27, -0.19)), "HI": (-157, (8, 18), 1.0, (-0.12, -0.335))}
"""A state's own meridian and parallels, then the scale and shift that put it below the others."""
_MAINLAND = (-96, (29.5, 45.5), 1.0, (0.0, 0.0))


def county_maps(counties: Sequence[Region], unit: str) -> list[go.Figure]:
    """The counties shaded by `unit`, and by `unit` per head."""
    by_id = {county["id"]: county for county in counties}
    shapes = [(place, *ring) for place, shape in us_shapes("county").items() for ring in _rings(place, shape)]
    borders = [ring for place, shape in us_shapes("admin").items() for ring, _ in _rings(place, shape)]
    line = {"color": "#6b7785", "width": 0.6}
    states = go.Scatter(**parts.path(borders, _US_GRID), mode="lines", line=line, hoverinfo="skip")
    middles = {place: ring.mean(axis=0) for place, ring, _ in sorted(shapes, key=lambda one: len(one[1]))}
    drawn = [county for county in counties if county["id"] in middles]
    maps = []
    for key in (unit, f"{unit}_per_100k"):
        shading, layers = parts.Shading(counties, key), defaultdict(list)
        for place, ring, has_hole in shapes:
            layers[not has_hole, shading.colour(by_id.get(place))].append(ring)
        # A county that surrounds a city is drawn first, so that the city is drawn over it.
        traces = [parts.filled(rings, _US_GRID, colour, 0.2) for (_, colour), rings in sorted(layers.items())]
        labels = go.Scatter(
            x=[round(middles[county["id"]][0], 4) for county in drawn],
            y=[round(middles[county["id"]][1], 4) for county in drawn],
            text=[parts.hover_text(f"{one['county']}, {one['state']}", one, key) for one in drawn],
            mode="markers",
            marker={"opacity": 0},
            hoverinfo="text",
        )
        title = f"{parts.measure_name(key)}, by county. Lines are state borders; Alaska is at 35% scale"
        maps.append(parts.map_figure(title, [*traces, states, labels, *shading.legend()], key, 600))
    return maps


def _rings(place: int, shape: shapely.Geometry) -> Iterator[tuple[Points, bool]]:
    """Each outer ring of a shape on the map, and whether it has a hole."""
    meridian, parallels, scale, shift = _INSETS.get(gazetteer()[place].state_code or "", _MAINLAND)
    for polygon in shapely.get_parts(shapely.simplify(shape, _SIMPLIFIED_DEGREES)):
        corners = shapely.get_coordinates(polygon.exterior)
        yield _albers(corners, meridian, parallels) * scale + shift, bool(len(polygon.interiors))


def _albers(points: Points, meridian: float, parallels: tuple[float, float]) -> Points:
    """Albers's equal-area conic projection of longitudes and latitudes, centred between the parallels."""
    low, high = np.sin(np.radians(parallels))
    cone = (low + high) / 2
    latitudes = np.radians(np.append(points[:, 1], np.mean(parallels)))
    radii = np.sqrt(1 + low * high - 2 * cone * np.sin(latitudes)) / cone
    angles = cone * np.radians(_east_of(meridian, points[:, 0]))
    return np.stack([radii[:-1] * np.sin(angles), radii[-1] - radii[:-1] * np.cos(angles)], axis=-1)


def _east_of(meridian: float, longitudes: Points) -> Points:
    """Degrees east of a meridian, the short way round, so that the date line splits no country."""
    return (longitudes - meridian + 180) % 360 - 180


def state_map(country_code: str, states: Sequence[Region], unit: str) -> go.Figure:
    """A circle at each state, with its area by `unit` and its colour by `unit` per head."""
    states = [state for state in states if state[unit] and state["latitude"] is not None]
    places = np.array([(state["longitude"], state["latitude"]) for state in states]).reshape(-1, 2)
    meridian, parallel = places[0] if states else (0, 0)

    def projected(points: Points) -> Points:
        across = _east_of(meridian, points[:, 0]) * math.cos(math.radians(parallel))
        return np.stack([across, points[:, 1]], axis=-1)

    points, key = projected(places), f"{unit}_per_100k"
    # Distant islands with no circle would leave the rest of the country small.
    near = shapely.buffer(shapely.multipoints(points), _NEAR_DEGREES)
    rings = [projected(ring) for ring in outlines().get(country_code, [])]
    land = [ring for ring in rings if near.intersects(shapely.Polygon(ring))]
    shading, values = parts.Shading(states, key), [state[unit] for state in states]
    texts = [
        parts.hover_text(state["state"], state, unit)
        + (f" ({rate(state[key])} per 100,000)" if state[key] else "")
        for state in states
    ]
    has_rates = any(state[key] for state in states)
    colours = list(map(shading.colour, states)) if has_rates else _PLAIN_COLOUR
    key_colour = _KEY_COLOUR if has_rates else _PLAIN_COLOUR
    traces = [
        parts.filled(land, 0.01, parts.NONE),
        parts.circles(points, values, texts, colours, _LARGEST_CIRCLE),
        parts.circle_key(parts.measure_name(unit), max(values, default=1), _LARGEST_CIRCLE, key_colour),
        *(shading.legend(has_none=False) if has_rates else []),
    ]
    return parts.map_figure(f"{parts.measure_name(unit)} by state or province", traces, key, 600)
