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
            rows = [dict(zip(columns, row, strict=True)) for row in values]
            # With --per, many rows have one region.
            geometries.update(_geometries([row for row in rows if region_key(row) not in geometries]))
            for row in rows:
                feature = {"type": "Feature", "properties": row, "geometry": geometries[region_key(row)]}
                file.write(separator + orjson.dumps(feature))
                separator = b",\n"

        file.write(_START)
        yield write
        file.write(b"\n]}\n")


def _geometries(rows: list[Region]) -> dict[Any, Any]:
    regions = {region_key(row): row for row in rows}
    members = {key: _members(row) for key, row in regions.items()}
    places = [place for some in members.values() for place in some]
    drawn = shapes(place.id for place in places if place.level in ("admin", "county"))
    drawn |= {place.id: country_shape(place.country_code) for place in places if place.level == "country"}
    return {
        key: _geometry([drawn[place.id] for place in members[key] if place.id in drawn], row)
        for key, row in regions.items()
    }


def _members(row: Region) -> list[Entry]:
    if row["id"]:
        return [gazetteer()[row["id"]]]
    return members_of_areas("county" if row["metro_code"] else "country")[region_key(row)]


def _geometry(parts: list[shapely.Geometry], row: Region) -> Any:
    """The union of `parts` as a MultiPolygon with its outer rings anticlockwise, or else the row's point."""
    pieces = shapely.get_parts(shapely.union_all(parts, grid_size=_GRID_DEGREES))
    if len(polygons := pieces[shapely.area(pieces) > 0]):
        return orjson.Fragment(shapely.to_geojson(shapely.orient_polygons(shapely.multipolygons(polygons))))
    if row["place_latitude"] is None:
        return None
    return {"type": "Point", "coordinates": [row["place_longitude"], row["place_latitude"]]}
