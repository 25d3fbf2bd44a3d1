"""The boundaries that the package ships: US counties, and the admins of other countries."""

from collections import defaultdict
from typing import Literal

import shapely

from carmen_seq2seq.places.gazetteer import STEPS_PER_DEGREE, gazetteer
from carmen_seq2seq.resources import read_arrays

US_FILE = "us_counties.safetensors"


def us_shapes(level: Literal["admin", "county"]) -> dict[int, shapely.Geometry]:
    """The Census Bureau's boundaries of the 50 states and DC, or of their counties, by GeoNames id.

    x is the longitude and y the latitude. The western Aleutians lie beyond the date line, at x > 0.
    """
    places, members = gazetteer(), defaultdict(list)
    for place, shape in read_shapes(US_FILE).items():
        if (county := places[place]).country_code == "US":
            members[county.state_id if level == "admin" else place].append(shape)
    return {place: shapely.union_all(shapes) for place, shapes in members.items() if place}


def read_shapes(name: str) -> dict[int, shapely.Geometry]:
    """The multipolygons of a data file, by GeoNames id."""
    arrays = read_arrays(name)
    points = arrays["steps"].cumsum(axis=0) / STEPS_PER_DEGREE
    offsets = arrays["ring_starts"], arrays["polygon_starts"], arrays["shape_starts"]
    shapes = shapely.from_ragged_array(shapely.GeometryType.MULTIPOLYGON, points, offsets)
    return dict(zip(arrays["id"].tolist(), shapes, strict=True))
