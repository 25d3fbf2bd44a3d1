"""Where a country goes on its map: the mainland fills the frame, and each distant state gets an inset."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import shapely
from numpy.typing import NDArray

from carmen_seq2seq.reports.map_parts import Points

Polygons = NDArray[np.object_]

_ASPECT = 1.4
"""The frame's width over its height."""
_LARGE, _SMALL = 0.03, 0.002
"""Sizes of islands, as shares of the largest land."""
_SLACK = 0.3
"""How much smaller the mainland may be drawn for the sake of small islands."""
_CHIEF = 0.05
"""An island of a state is one of its chief parts from this share of its largest."""
_INSET = (0.42, 0.28)
"""The most width and height of each of three insets, as shares of the frame's height."""


@dataclass(frozen=True)
class Panel:
    """A part of the map, in Lambert's azimuthal equal-area projection around its own `centre`."""

    centre: Points
    box: shapely.Polygon
    """What it shows, on the map."""
    scale: float = 1.0
    shift: tuple[float, float] = (0, 0)

    def project(self, points: Points) -> Points:
        return _azimuthal(points, self.centre) * self.scale + self.shift

    def polygons(self, shape: Any) -> Polygons:
        """The polygons of one or more shapes that lie in the box, on the map."""
        polygons = shapely.transform(shapely.get_parts(shape), self.project)
        return polygons[shapely.intersects(polygons, self.box)]


@dataclass(frozen=True)
class MapLayout:
    main: Panel
    insets: dict[int, Panel]
    """By the state's id."""

    @property
    def pixel(self) -> float:
        """About the width of a pixel, on the map."""
        return _size(self.main.box) / 600

    @property
    def grid(self) -> float:
        """The precision to which shapes are drawn."""
        return self.pixel / 4

    def panel(self, state: int | None) -> Panel:
        return self.insets.get(state or 0, self.main)


def lay_out(land: Polygons, states: Mapping[int, shapely.Geometry]) -> MapLayout:
    """`land` is the country's outline. Shapes are in longitude and latitude."""
    pieces = {state: _by_size(shape) for state, shape in states.items()}
    chief = [one for some in pieces.values() for one in some[shapely.area(some) >= _CHIEF * some[0].area]]
    main = _main_panel(_by_size(land if len(land) else list(states.values())), chief)
    distant = {state: _whole_panel(some) for state, some in pieces.items() if not len(main.polygons(some[0]))}
    return MapLayout(main, _arranged(distant, main.box))


def _arranged(panels: dict[int, Panel], frame: shapely.Polygon) -> dict[int, Panel]:
    """Insets in a row under a wide frame, or in a column to the left of any other."""
    west, south, east, north = frame.bounds
    size, is_wide = _size(frame), east - west > _ASPECT * (north - south)
    room = size * np.array(_INSET) * min(1, 3 / max(1, len(panels)))
    insets, along, gap = {}, 0.0, size / 16
    for state, panel in panels.items():
        left, bottom, right, top = panel.box.bounds
        scale = min(1.0, room[0] / (right - left), room[1] / (top - bottom))
        width, height = (right - left) * scale, (top - bottom) * scale
        x, y = (west + along, south - height - gap / 2) if is_wide else (west - gap - width, south + along)
        along += (width if is_wide else height) + gap
        box, shift = shapely.box(x, y, x + width, y + height), (x - left * scale, y - bottom * scale)
        insets[state] = replace(panel, box=box, scale=scale, shift=shift)
    return insets


def _main_panel(islands: Polygons, chief: list[shapely.Polygon]) -> Panel:
    """The largest land, and whatever else is worth the room that it takes. `chief` are states' parts."""
    projected = _around(_centre(islands[:1]), islands)
    shares = shapely.area(projected) / projected[0].area
    kept = [0]
    for number in np.flatnonzero(shares >= _LARGE)[1:]:
        growth = _size(projected[[*kept, number]]) / _size(projected[kept]) - 1
        if growth <= _SLACK / 2 + 2 * shares[number]:
            kept.append(number)
    centre = _centre(islands[kept])
    core = shapely.box(*shapely.total_bounds(_around(centre, islands[kept])))
    others = _around(centre, [*islands[shares >= _SMALL], *chief])
    near = [one for one in others if _size([core, one]) <= (1 + _SLACK) * _size(core)]
    return Panel(centre, shapely.box(*shapely.total_bounds(near)))


def _whole_panel(islands: Polygons) -> Panel:
    """All but the last specks, which may lie far out."""
    areas = shapely.area(islands)
    kept = islands[areas.cumsum() - areas < 0.999 * areas.sum()]
    centre = _centre(kept)
    return Panel(centre, shapely.box(*shapely.total_bounds(_around(centre, kept))))


def _by_size(shape: Any) -> Polygons:
    polygons = shapely.get_parts(shape)
    squeeze = np.cos(np.radians(shapely.bounds(polygons)[:, 1::2].mean(axis=1)))
    return polygons[np.argsort(-shapely.area(polygons) * squeeze, kind="stable")]


def _size(shapes: Any) -> float:
    """The height of the frame that holds them."""
    west, south, east, north = shapely.total_bounds(shapes)
    return float(max((east - west) / _ASPECT, north - south))


def _centre(polygons: Polygons) -> Points:
    """The middle of their extent, which may cross the date line."""
    corners = shapely.get_coordinates(polygons)
    corners[:, 0] = corners[0, 0] + (corners[:, 0] - corners[0, 0] + 180) % 360 - 180
    return (corners.min(axis=0) + corners.max(axis=0)) / 2


def _around(centre: Points, shapes: Any) -> Any:
    return shapely.transform(shapes, lambda points: _azimuthal(points, centre))


def _azimuthal(points: Points, centre: Points) -> Points:
    """Longitudes and latitudes as x and y, in radii of the Earth."""
    east, north, middle = (
        np.radians(points[:, 0] - centre[0]),
        np.radians(points[:, 1]),
        np.radians(centre[1]),
    )
    towards = np.cos(north) * np.cos(east)
    stretch = np.sqrt(2 / (1 + np.sin(middle) * np.sin(north) + np.cos(middle) * towards))
    x, y = np.cos(north) * np.sin(east), np.cos(middle) * np.sin(north) - np.sin(middle) * towards
    return np.stack([x * stretch, y * stretch], axis=-1)
