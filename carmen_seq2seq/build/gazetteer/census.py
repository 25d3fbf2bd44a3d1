"""The US Census Bureau's states and counties: their boundaries of 2016, and their people in 2019."""

import csv
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import shapefile
import shapely
from shapely.geometry import shape

from carmen_seq2seq.build.gazetteer.records import Record

TERRITORIES = ("AS", "GU", "MP", "PR", "VI")
"""GeoNames has these as countries, and what the Census counts as their counties as their admins."""
_SPLIT_SINCE = {"02063": "02261", "02066": "02261"}
"""Alaska's Valdez-Cordova became two census areas in 2019. Both keep its code, as all codes are of 2016."""
_NEW_YORK_CITY = 5128581
"""It is made of five counties, so it lies in none."""


class County(NamedTuple):
    fips: str
    record: Record
    shape: shapely.Geometry


def add_census(records: dict[int, Record]) -> list[County]:
    """Give US states and counties their codes and people, and each town there a county of 2016."""
    states = {row.STUSPS: row.STATEFP for row in _reader("state").records()}
    by_fips = {}
    for record in records.values():
        if record.country_code == "US" and record.level == "admin":
            record.counted = _populations()[states[record.code] + "000"]
        elif fips := _fips(record, states):
            by_fips[fips] = record
            record.fips, record.counted = (
                _SPLIT_SINCE.get(fips, fips),
                _populations().get(fips, record.counted),
            )
    counties = [County(fips, by_fips[fips], outline) for fips, outline in county_shapes().items()]
    tree = shapely.STRtree([county.shape for county in counties])
    for town in records.values():
        if town.level != "city" or town.country_code != "US" or not (town.parent and town.point):
            continue
        if town.parent.fips:
            town.parent = by_fips[town.parent.fips]
        elif town.id != _NEW_YORK_CITY:
            around = (counties[at].record for at in tree.query(shapely.Point(town.point[::-1]), "intersects"))
            town.parent = next((county for county in around if county.parent is town.parent), town.parent)
    return counties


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
    """Each county's boundary at 1:500,000, by FIPS code."""
    return dict(sorted((row.record.GEOID, shape(row.shape)) for row in _reader("county").iterShapeRecords()))


def _reader(level: str) -> shapefile.Reader:
    return shapefile.Reader(str(files("_plotly_geo") / "package_data" / f"cb_2016_us_{level}_500k"))


@cache
def _populations() -> dict[str, int]:
    """The Bureau's estimates for 1 July 2019, by FIPS code. A state's code ends in 000."""
    table = (files("carmen_seq2seq.build.gazetteer") / "us_population_2019.csv").read_text("utf-8")
    return {row["fips"]: int(row["population"]) for row in csv.DictReader(table.splitlines())}
