"""Build the gazetteer, the boundaries and the countries' outlines."""

import argparse
import lzma
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.natural_earth import admin_shapes
from carmen_seq2seq.build.gazetteer.places import Rings, build_places
from carmen_seq2seq.build.gazetteer.records import as_arrays
from carmen_seq2seq.build.gazetteer.shapes import shape_arrays
from carmen_seq2seq.places import boundaries, gazetteer, outlines
from carmen_seq2seq.resources import write_arrays


def build(cities500: Path, folder: Path, admins: Path | None = None) -> None:
    rows = sources.carmen_rows()
    rings = _outer_rings(rows)
    folder.mkdir(parents=True, exist_ok=True)
    records, counties = build_places(rows, sources.features(cities500), rings)
    write_arrays(folder / gazetteer.FILE, as_arrays(records))
    write_arrays(folder / boundaries.US_FILE, shape_arrays({c.record.id: c.shape for c in counties}))
    if admins:
        write_arrays(folder / boundaries.ADMINS_FILE, shape_arrays(admin_shapes(admins, records)))
    (folder / outlines.FILE).write_bytes(lzma.compress(orjson.dumps(rings)))


def _outer_rings(rows: dict[int, dict[str, Any]]) -> Rings:
    rings = {}
    for row in rows.values():
        if row["polygon"] and (shape := orjson.loads(row["polygon"])):
            polygons = [shape["coordinates"]] if shape["type"] == "Polygon" else shape["coordinates"]
            rings[row["countrycode"]] = [np.round(polygon[0], 2).tolist() for polygon in polygons]
    return rings


if __name__ == "__main__":
    parser = argparse.ArgumentParser(prog="python -m carmen_seq2seq.build.gazetteer", description=__doc__)
    parser.add_argument("cities500", type=Path, help="GeoNames' cities500.txt, which marks districts")
    parser.add_argument("folder", type=Path, help="where to write; the package reads carmen_seq2seq/data")
    parser.add_argument(
        "--admins", type=Path, help="Natural Earth's admin 1 shapefile, to rebuild boundaries"
    )
    args = parser.parse_args()
    build(args.cities500, args.folder, args.admins)
