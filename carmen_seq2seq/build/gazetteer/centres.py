"""The coordinates of regions."""

import math
from collections import defaultdict

import numpy as np
import shapely

from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level, members
from carmen_seq2seq.build.gazetteer.shapes import Shapes
from carmen_seq2seq.text import core_name

MARGIN_DEGREES = 0.002
"""A centre lies this far inside its shape, so that rounding leaves it there."""


def place_regions(records: Records, shapes: Shapes) -> None:
    """A region lies at the centre of its shape. Without one, it lies among its towns, or at its namesake."""
    towns, namesakes = members(at_level(records, "city")), defaultdict(list)
    for region, inside in towns.items():
        for town in inside if region.level != "county" else ():
            namesakes[region, core_name(town.name)].append(town)
    for region in (record for record in records.values() if record.level != "city"):
        if region in shapes:
            region.point = _centre(shapes[region], towns[region])
        elif towns[region] and region.level == "county":
            region.point = max(towns[region], key=lambda town: town.population).point
        elif towns[region]:
            latitude, longitude = np.median(np.array([town.point for town in towns[region]]), axis=0).tolist()
            region.point = latitude, longitude
        elif region.parent and len(found := namesakes[region.parent, core_name(region.name)]) == 1:
            region.point = region.point or found[0].point
    for county in at_level(records, "county"):
        if county.is_whole_admin and county.parent:
            county.point = county.parent.point


def _centre(shape: shapely.Geometry, towns: list[Record]) -> tuple[float, float]:
    """The centroid of the mainland, which is large and well peopled. If that is outside, a point inside."""
    north, east = np.array([town.point for town in towns]).reshape(-1, 2).T
    people = np.array([town.population for town in towns])

    def weight(part: shapely.Geometry) -> float:
        area = part.area * math.cos(math.radians(part.centroid.y))
        return float(area * (1 + people[shapely.contains_xy(part, east, north)].sum()))

    mainland = max(sorted(shapely.get_parts(shape), key=lambda part: -part.area)[:8], key=weight)
    centre = mainland.centroid
    if not mainland.contains(centre.buffer(MARGIN_DEGREES)):
        centre = mainland.point_on_surface()
    return centre.y, centre.x
