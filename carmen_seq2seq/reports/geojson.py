"""A table of regions with their shapes, as GeoJSON (RFC 7946)."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import orjson
import shapely

from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.places.boundaries import shapes
from carmen_seq2seq.places.gazetteer import Entry, gazetteer, members_of_areas
from carmen_seq2seq.places.outlines import country_shape
from carmen_seq2seq.reports.collection import Region, region_key
from carmen_seq2seq.tweets.own_outputs import earlier

_START = b'{"type":"FeatureCollection","generator":"carmen-seq2seq","features":['
"""`tweets.own_outputs` knows the file by this."""
_GRID_DEGREES = 1e-5


@contextmanager
def open_geojson(
    path: Path, columns: Iterable[str], *, force: bool = False
) -> Iterator[Callable[[Sequence[Sequence[Any]]], None]]:
    """A function that writes rows of `stats --by` as features, as `open_table` writes them as lines."""
    geometries: dict[Any, Any] = {}
    with atomic_write(path, earlier("map", force=force)) as file:
        separator = b"\n"

        def write(values: Sequence[Sequence[Any]]) -> None:
            nonlocal separator
            for row in (dict(zip(columns, cells, strict=True)) for cells in values):
                if (key := region_key(row)) not in geometries:  # With --per, many rows have one region.
                    geometries[key] = _geometry(row)
                feature = {"type": "Feature", "properties": row, "geometry": geometries[key]}
                file.write(separator + orjson.dumps(feature))
                separator = b",\n"

        file.write(_START)
        yield write
        file.write(b"\n]}\n")


def _members(row: Region) -> list[Entry]:
    if row["id"]:
        return [gazetteer()[row["id"]]]
    return members_of_areas("county" if row["metro_code"] else "country")[region_key(row)]


def _geometry(row: Region) -> Any:
    """A region as a MultiPolygon with its outer rings anticlockwise, or else its point."""
    members = _members(row)
    parts = [
        *shapes(place.id for place in members if place.level in ("admin", "county")).values(),
        *(country_shape(place.country_code) for place in members if place.level == "country"),
    ]
    pieces = shapely.get_parts(shapely.union_all(parts, grid_size=_GRID_DEGREES))
    if len(polygons := pieces[shapely.area(pieces) > 0]):
        return orjson.Fragment(shapely.to_geojson(shapely.orient_polygons(shapely.multipolygons(polygons))))
    if row["place_latitude"] is None:
        return None
    return {"type": "Point", "coordinates": [row["place_longitude"], row["place_latitude"]]}
