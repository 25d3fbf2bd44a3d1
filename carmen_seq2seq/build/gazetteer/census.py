"""The US Census Bureau's states and counties: today's codes, people, metro areas and boundaries."""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np
import orjson
import shapefile
import shapely
from shapely.geometry import shape

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level
from carmen_seq2seq.build.gazetteer.shapes import Shapes

TERRITORIES = ("AS", "GU", "MP", "PR", "VI")
"""GeoNames has these as countries, and what the Census counts as their counties as their admins."""
NEW_YORK_CITY = 5128581
BOROUGHS = ("36005", "36047", "36061", "36081", "36085")
"""The city is made of these five counties, so it lies in none."""
_SLIVER_DEGREES = (0, 0.005, 0.02, 0.1, 0.5, 2)
"""A coarse shape is widened by each in turn, to claim what it misses of the finer land that it divides."""


def add_census(records: Records) -> Shapes:
    """Give US states and counties their codes and people, and each town a county. Gives their boundaries."""
    states = {row.STUSPS: row.STATEFP for row in _reader("state").records()}
    metros = {row["fips"]: (row["title"], row["cbsa"]) for row in sources.table("us_metro_areas.csv")}
    by_fips = {}
    for record in records.values():
        if record.country_code == "US" and record.level == "admin":
            record.counted = _populations()[states[record.code] + "000"]
        elif record.country_code == "US" and record.level == "country":
            record.counted = sum(people for fips, people in _populations().items() if fips.endswith("000"))
        elif fips := _fips(record, states):
            by_fips[fips] = record
            if not record.is_former:
                record.fips, record.counted = fips, _populations().get(fips, record.counted)
                record.metro, record.metro_code = metros.get(fips, ("", ""))
    records[NEW_YORK_CITY].metro, records[NEW_YORK_CITY].metro_code = metros[BOROUGHS[0]]
    counties = {by_fips[fips]: outline for fips, outline in county_shapes().items()}
    _place_towns(records, counties)
    for fips, outline in _shapes_of_2016().items():
        if (former := by_fips[fips]).is_former:
            holders = (new for new in counties if new.parent is former.parent)
            covering = (new for new in holders if (counties[new] & outline).area > 0.95 * outline.area)
            former.parent, former.point = next(covering, former.parent), outline.centroid.coords[0][::-1]
    return counties


def _place_towns(records: Records, counties: Shapes) -> None:
    tree, listed = shapely.STRtree(list(counties.values())), list(counties)
    for town in at_level(records, "city"):
        if town.country_code != "US" or town.id == NEW_YORK_CITY or not (town.parent and town.point):
            continue
        if not town.parent.fips:
            around = (listed[at] for at in tree.query(shapely.Point(town.point[::-1]), "intersects"))
            town.parent = next((c for c in around if c.parent is town.above("admin")), town.parent)


def _fips(record: Record, states: dict[str, str]) -> str | None:
    if record.country_code == "US" and record.level == "county" and record.parent:
        return states[record.parent.code] + record.code
    if record.country_code == "GU":  # All of Guam is one county.
        return states["GU"] + "010" if record.level == "country" else None
    if record.country_code in TERRITORIES and record.level == "admin":
        return states[record.country_code] + record.code
    return None


@cache
def county_shapes() -> dict[str, shapely.Geometry]:
    """Today's counties by FIPS code. Those made since 2016 share out the land of those that they replaced."""
    shapes, freed = dict(_shapes_of_2016()), defaultdict[str, shapely.Geometry](shapely.Polygon)
    for fips in sorted(shapes.keys() - _populations().keys()):
        if fips[:2] + "000" in _populations():
            freed[fips[:2]] |= shapes.pop(fips)
    new = dict(_shapes_of_2023(_populations().keys() - shapes.keys()))
    for margin in _SLIVER_DEGREES:
        for fips, outline in sorted(new.items()):
            claimed = (freed[fips[:2]] & outline.buffer(margin)).buffer(0)
            shapes[fips] = (shapes.get(fips, shapely.Polygon()) | claimed).buffer(0)
            freed[fips[:2]] -= claimed
    return dict(sorted(shapes.items()))


@cache
def _shapes_of_2016() -> dict[str, shapely.Geometry]:
    return {row.record.GEOID: shape(row.shape) for row in _reader("county").iterShapeRecords()}


def _shapes_of_2023(wanted: set[str]) -> Iterator[tuple[str, shapely.Geometry]]:
    """Counties at 1:10,000,000. In TopoJSON a ring is a list of arcs, and ~n is arc n backwards."""
    topology = orjson.loads(sources.CENSUS_2023.file().read_bytes())
    scale, origin = topology["transform"]["scale"], topology["transform"]["translate"]
    arcs = [np.cumsum(steps, axis=0) * scale + origin for steps in topology["arcs"]]
    for county in (each for each in topology["objects"]["counties"]["geometries"] if each["id"] in wanted):
        polygons = [county["arcs"]] if county["type"] == "Polygon" else county["arcs"]
        shells = (np.concatenate([arcs[n] if n >= 0 else arcs[~n][::-1] for n in p[0]]) for p in polygons)
        yield county["id"], shapely.MultiPolygon(list(map(shapely.Polygon, shells)))


def _reader(level: str) -> shapefile.Reader:
    return shapefile.Reader(str(sources.CENSUS_2016.file(f"{level}_500k.shp")))


@cache
def _populations() -> dict[str, int]:
    """The Bureau's estimates for 1 July 2025, by FIPS code. A state's code ends in 000."""
    return {row["fips"]: int(row["population"]) for row in sources.table("us_populations.csv")}
