"""Boundaries as the arrays that `places.boundaries` reads."""

import numpy as np
import shapely

from carmen_seq2seq.build.gazetteer.records import Record
from carmen_seq2seq.places.gazetteer import STEPS_PER_DEGREE

Shapes = dict[Record, shapely.Geometry]


def shape_arrays(shapes: Shapes) -> dict[str, np.ndarray]:
    """Each point is stored as the step from the one before, which is small and so compresses well."""
    valid = shapely.set_precision(
        shapely.make_valid(list(shapes.values()), method="structure", keep_collapsed=False),
        1 / STEPS_PER_DEGREE,
    )
    multipolygons = [shapely.MultiPolygon(list(shapely.get_parts(shape))) for shape in valid]
    _, points, (rings, polygons, starts) = shapely.to_ragged_array(multipolygons)
    steps = np.diff((points * STEPS_PER_DEGREE).round(), axis=0, prepend=0)
    columns = {
        "id": [region.id for region in shapes],
        "steps": steps,
        "ring_starts": rings,
        "polygon_starts": polygons,
        "shape_starts": starts,
    }
    return {name: np.ascontiguousarray(values, np.int32) for name, values in columns.items()}
