"""Boundaries as the arrays that `places.boundaries` reads."""

import numpy as np
import shapely

from carmen_seq2seq.build.gazetteer.records import Record
from carmen_seq2seq.places.gazetteer import STEPS_PER_DEGREE
from carmen_seq2seq.places.rings import packed

Shapes = dict[Record, shapely.Geometry]


def shape_arrays(shapes: Shapes) -> dict[str, np.ndarray]:
    """Each polygon's place and box, and its rings, of which the first is the outer one."""
    valid = shapely.set_precision(
        shapely.make_valid(list(shapes.values()), method="structure", keep_collapsed=False),
        1 / STEPS_PER_DEGREE,
    )
    polygons, shape = shapely.get_parts(valid, return_index=True)
    rings = [packed(shapely.get_coordinates(ring)) for ring in shapely.get_rings(polygons)]
    columns = {
        "id": np.array([region.id for region in shapes])[shape],
        "boxes": (shapely.bounds(polygons) * STEPS_PER_DEGREE).round(),
        "polygon_starts": np.cumsum([0, *shapely.get_num_interior_rings(polygons) + 1]),
        "ring_starts": np.cumsum([0, *map(len, rings)]),
    }
    arrays = {name: np.ascontiguousarray(values, np.int32) for name, values in columns.items()}
    return arrays | {"rings": np.frombuffer(b"".join(rings), np.uint8)}
