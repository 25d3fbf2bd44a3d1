"""Joins Carmen's entries and GeoNames' divisions and towns into one tree of places."""

from typing import Any

from carmen_seq2seq.build.gazetteer import sources, spelling
from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level
from carmen_seq2seq.match import Level
from carmen_seq2seq.places.gazetteer import LEVELS

CARMEN_POPULATION = 15_000
"""Carmen lists cities from this size. It stands in for those that GeoNames no longer lists."""
_NAME_FIELDS: dict[Level, str] = {"city": "city", "county": "county", "admin": "state", "country": "country"}
_CODE_FIELDS = {"country": "countrycode", "admin": "statecode", "county": "countycode"}
_UNLISTED_COUNTIES = {
    # GeoNames has it as Washington County, which ended in 1871.
    4140987: ("District of Columbia", ["US", "DC", "001"]),
    2641429: ("Northamptonshire", ["GB", "ENG", "J1"]),  # It lost its council, but is still a county.
}
"""Counties that exist, though GeoNames no longer lists them."""


def joined_places(rows: dict[int, dict[str, Any]], features: dict[int, sources.Feature]) -> Records:
    records = _carmen_records(rows)
    regions = _add_divisions(records)
    _add_towns(records, regions, features)
    for town in at_level(records, "city"):
        town.name = spelling.corrected_name(town)
    return records


def _carmen_records(rows: dict[int, dict[str, Any]]) -> Records:
    accented, records = spelling.accented_town_names(), {}
    for place, row in rows.items():
        level = next(level for level, field in _NAME_FIELDS.items() if row[field])
        written, country = row[_NAME_FIELDS[level]].strip(), row["countrycode"]
        name = spelling.spelled(spelling.with_accents(written, row, accented), country)
        record = records[place] = Record(place, level, name, country, carmen_name=written)
        if level == "city":
            record.point = float(row["latitude"]), float(row["longitude"])
            record.population = CARMEN_POPULATION
        else:
            record.code = row[_CODE_FIELDS[level]]
    for place, row in rows.items():
        records[place].parent = records.get(int(row["parent_id"] or 0))
    return records


def _add_divisions(records: Records) -> dict[tuple[str, ...], Record]:
    """Bring admins and counties up to GeoNames' present list. Gives today's regions by their codes."""
    regions: dict[tuple[str, ...], Record] = {(r.code,): r for r in at_level(records, "country")}
    divisions = sources.divisions()
    for place, (name, code) in _UNLISTED_COUNTIES.items():
        records[place].name = name
        divisions.append(sources.Division(place, name, code, []))
    for division in sorted(divisions, key=lambda division: len(division.code)):
        country, level = division.code[0], LEVELS[len(division.code) - 1]
        if parent := regions.get(tuple(division.code[:-1])) or regions.get((country,)):
            name = spelling.spelled(division.name, country)
            record = records.setdefault(division.id, Record(division.id, level, name, country))
            if record.level == level:
                record.code, record.parent = division.code[-1], parent
                regions[tuple(division.code)] = record
    today = set(regions.values())
    for record in records.values():
        record.is_former = record.level != "city" and record not in today
    return regions


def _add_towns(
    records: Records, regions: dict[tuple[str, ...], Record], features: dict[int, sources.Feature]
) -> None:
    county_ids = sources.town_counties()
    for place, town in sources.geonames_towns().items():
        country, known = town["countrycode"], records.get(place)
        if (country,) not in regions or (known and known.level != "city"):
            continue
        record = records[place] = known or Record(place, "city", "", country)
        record.name, record.country_code = spelling.spelled(town["name"], country), country
        record.point, record.population = (town["latitude"], town["longitude"]), town["population"]
        record.counted, record.timezone = town["population"], town["timezone"]
        admin = regions.get((country, town["admin1code"]))
        older = features[place].county_code if place in features else ""
        by_code = regions.get((country, town["admin1code"], older))
        counties = (records.get(county_ids.get(place, 0)), by_code, record.above("county"))
        today = (c for c in counties if c and c.level == "county" and not c.is_former and c.parent is admin)
        stays = record.parent and record.parent.country_code == country
        record.parent = next(today, None) or admin or (record.parent if stays else regions[country,])
