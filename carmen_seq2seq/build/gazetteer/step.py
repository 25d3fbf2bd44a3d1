"""Builds the gazetteer, the boundaries and the countries' outlines."""

import lzma
from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import shapely

from carmen_seq2seq.build.gazetteer import census, codes, former, natural_earth, sources
from carmen_seq2seq.build.gazetteer.centres import place_regions
from carmen_seq2seq.build.gazetteer.checks import faults
from carmen_seq2seq.build.gazetteer.counties import add_counties
from carmen_seq2seq.build.gazetteer.districts import join_districts
from carmen_seq2seq.build.gazetteer.places import joined_places
from carmen_seq2seq.build.gazetteer.populations import add_populations
from carmen_seq2seq.build.gazetteer.records import Records, as_arrays
from carmen_seq2seq.build.gazetteer.shapes import Shapes, shape_arrays
from carmen_seq2seq.build.sources import Source
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.places import boundaries, gazetteer, outlines
from carmen_seq2seq.resources import write_arrays

SOURCES = [source for source in vars(sources).values() if isinstance(source, Source)]


def build(folder: Path) -> None:
    rows, features = sources.carmen_rows(), sources.features()
    records = joined_places(rows, features)
    codes.add_codes(records)
    us_counties = census.add_census(records)
    former.move_towns(records)
    add_counties(records)
    drawn = natural_earth.map_divisions(records)
    former.find_successors(records, drawn)
    add_populations(records)
    join_districts(records, features)
    countries = _country_shapes(rows, records)
    files = {
        boundaries.US_FILE: us_counties,
        boundaries.ADMINS_FILE: natural_earth.admin_shapes(drawn),
        boundaries.COUNTIES_FILE: natural_earth.county_shapes(drawn, records),
    }
    shapes = (
        countries | _states(us_counties) | {r: shape for each in files.values() for r, shape in each.items()}
    )
    place_regions(records, shapes)
    codes.add_time_zones(records)
    if found := list(faults(records, shapes)):
        raise Seq2SeqError("\n".join(["the gazetteer fails its checks:", *found]))

    arrays = as_arrays(list(records.values()))
    write_arrays(folder / gazetteer.FILE, arrays)
    fingerprint = gazetteer.Gazetteer(arrays).fingerprint
    for file, each in files.items():
        write_arrays(folder / file, shape_arrays(each) | {"fingerprint": fingerprint})
    rings = {
        country.code: [np.round(part.exterior.coords, 2).tolist() for part in shapely.get_parts(shape)]
        for country, shape in countries.items()
    }
    (folder / outlines.FILE).write_bytes(lzma.compress(orjson.dumps(rings)))


def _country_shapes(rows: dict[int, dict[str, Any]], records: Records) -> Shapes:
    """GeoNames' simplified borders, which Carmen's rows hold."""
    return {
        records[place]: shapely.from_geojson(row["polygon"])
        for place, row in rows.items()
        if row["polygon"] and orjson.loads(row["polygon"])
    }


def _states(us_counties: Shapes) -> Shapes:
    parts = defaultdict(list)
    for county, shape in us_counties.items():
        if county.level == "county" and county.parent:
            parts[county.parent].append(shape)
    return {state: shapely.union_all(shapes) for state, shapes in parts.items()}
