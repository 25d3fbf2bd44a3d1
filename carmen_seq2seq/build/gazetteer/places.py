"""Joins Carmen's entries and GeoNames' towns into one tree of places."""

from collections import defaultdict
from typing import Any

import numpy as np
from scipy.spatial import cKDTree

from carmen_seq2seq.build.gazetteer import codes, sources, spelling
from carmen_seq2seq.build.gazetteer.census import County, add_census
from carmen_seq2seq.build.gazetteer.records import Record
from carmen_seq2seq.match import Level
from carmen_seq2seq.places.sphere import city_radius_km, positions
from carmen_seq2seq.text import core_name

CARMEN_POPULATION = 15_000
"""Carmen lists cities from this size. It stands in for those that GeoNames no longer lists."""
DISTRICTED_POPULATION = 500_000
"""Only a city of this size is taken to contain the districts that lie near its centre."""
_NAME_FIELDS: dict[Level, str] = {"city": "city", "county": "county", "admin": "state", "country": "country"}
_CODE_FIELDS = {"country": "countrycode", "admin": "statecode", "county": "countycode"}

Rings = dict[str, list[list[list[float]]]]


def build_places(
    rows: dict[int, dict[str, Any]], features: dict[int, sources.Feature], rings: Rings
) -> tuple[list[Record], list[County]]:
    records = _carmen_records(rows)
    _add_divisions(records)
    _add_towns(records, features)
    towns = [record for record in records.values() if record.level == "city" and record.point]
    for town in towns:
        town.name = spelling.corrected_name(town)
    codes.add_iso_codes(records)
    counties = add_census(records)
    _join_districts(towns, features)
    _place_regions(records, towns, rings)
    _place_townless(records, towns, counties)
    codes.add_time_zones(records)
    return list(records.values()), counties


def _carmen_records(rows: dict[int, dict[str, Any]]) -> dict[int, Record]:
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


def _regions(records: dict[int, Record]) -> dict[tuple[str, ...], Record]:
    """Countries and admins by their codes. Of two admins with one code, the newer."""
    return {
        (record.code,) if record.level == "country" else (record.country_code, record.code): record
        for record in records.values()
        if record.level in ("country", "admin")
    }


def _add_divisions(records: dict[int, Record]) -> None:
    """Add the admins and counties that are newer than Carmen's database, and move counties between them."""
    kinds: tuple[tuple[Level, int], ...] = (("admin", 2), ("county", 3))
    for level, depth in kinds:
        regions = _regions(records) | (_renumbered_admins(records) if level == "county" else {})
        for division in sources.divisions():
            code = tuple(division.code)
            # Connecticut replaced its counties in 2022. People, and most statistics, still use them.
            if len(code) != depth or code[:1] not in regions or code[:-1] == ("US", "CT"):
                continue
            if division.id not in records and code not in regions:
                name = spelling.spelled(division.name, code[0])
                records[division.id] = Record(division.id, level, name, code[0], regions[code[:1]])
            if (record := records.get(division.id)) and record.level == level:
                record.code, record.parent = code[-1], regions.get(code[:-1], record.parent)


def _renumbered_admins(records: dict[int, Record]) -> dict[tuple[str, ...], Record]:
    """The admin that each of today's codes means. Vietnam's codes of 2025 were other provinces' before."""
    admins = {(r.country_code, core_name(r.name)): r for r in records.values() if r.level == "admin"}
    meant = {}
    for division in sources.divisions():
        if len(division.code) == 2:
            names = (core_name(name) for name in (division.name, *division.aliases))
            namesakes = (admins.get((division.code[0], name)) for name in names)
            admin = records.get(division.id) or next(filter(None, namesakes), None)
            if admin and admin.level == "admin":
                admin.code, meant[tuple(division.code)] = division.code[1], admin
    return meant


def _add_towns(records: dict[int, Record], features: dict[int, sources.Feature]) -> None:
    regions, county_ids = _regions(records) | _renumbered_admins(records), sources.town_counties()
    by_code = {(r.parent, r.code): r for r in records.values() if r.level == "county"}
    for place, town in sources.geonames_towns().items():
        country, known = town["countrycode"], records.get(place)
        if (country,) not in regions or (known and known.level != "city"):
            continue
        record = records[place] = known or Record(place, "city", "", country)
        record.name, record.country_code = spelling.spelled(town["name"], country), country
        record.point, record.population = (town["latitude"], town["longitude"]), town["population"]
        record.counted, record.timezone = town["population"], town["timezone"]
        admin = regions.get((country, town["admin1code"]))
        older = by_code.get((admin, features[place].county_code)) if place in features else None
        counties = (records.get(county_ids.get(place, 0)), older, record.above("county"))
        county = next((c for c in counties if c and c.level == "county" and c.parent is admin), None)
        stays = record.parent and record.parent.country_code == country
        record.parent = county or admin or (record.parent if stays else regions[country,])


def _join_districts(towns: list[Record], features: dict[int, sources.Feature]) -> None:
    """Make a city the parent of its districts. GeoNames does not say which city a district is part of.

    So a district must share a county with the city, and lie within its reach. Others remain towns.
    """
    flagged = [town for town in towns if town.id in features and features[town.id].is_district]
    # Australia's are its suburbs, which are the towns of its addresses and reach far beyond any city.
    districts = [t for t in flagged if t.population < DISTRICTED_POPULATION and t.country_code != "AU"]
    cities = [town for town in towns if town.population >= DISTRICTED_POPULATION]
    distances, nearest = cKDTree(_positions(cities)).query(_positions(districts), 4)
    for district, kilometres, near in zip(districts, distances, nearest, strict=True):
        around = [
            city
            for km, city in zip(kilometres, map(cities.__getitem__, near), strict=True)
            if city.parent is district.parent
            and km < city_radius_km(city.population)
            and core_name(city.name) != core_name(district.name)
        ]
        if around:
            district.parent = max(around, key=lambda city: city.population)


def _place_regions(records: dict[int, Record], towns: list[Record], rings: Rings) -> None:
    """Put each region at the one of its towns that is nearest their middle, which is always on land."""
    members: dict[Record, set[tuple[float, float]]] = defaultdict(set)
    for town in towns:
        for region in town.regions():
            members[region].add(town.point or (0, 0))
    for record in records.values():
        if record.level == "country" and record not in members and record.code in rings:  # uninhabited
            members[record] = {(north, east) for ring in rings[record.code] for east, north in ring}
    for region, group in members.items():
        points = sorted(group)
        spots = positions(*np.array(points).T)
        region.point = points[np.linalg.norm(spots - spots.mean(0), axis=1).argmin()]


def _place_townless(records: dict[int, Record], towns: list[Record], counties: list[County]) -> None:
    """Put a region that has no towns within its boundary, or else at the only namesake town in its parent."""
    for county in counties:
        inside = county.shape.representative_point()
        county.record.point = county.record.point or (inside.y, inside.x)
    namesakes = defaultdict(list)
    for town in towns:
        for region in town.regions():
            namesakes[region, core_name(town.name)].append(town)
    for record in records.values():
        if record.point is None and record.parent:
            found = namesakes.get((record.parent, core_name(record.name)), [])
            record.point = found[0].point if len(found) == 1 else None


def _positions(towns: list[Record]) -> np.ndarray:
    return positions(*np.array([town.point for town in towns]).T)
