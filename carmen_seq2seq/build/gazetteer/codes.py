"""What studies join on: ISO codes, time zones and the populations of countries."""

from collections import Counter, defaultdict
from functools import cache

import tzfpy

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.records import Record
from carmen_seq2seq.places.zones import zone_countries
from carmen_seq2seq.text import core_name

ONE_ZONE_SHARE = 0.9995
"""A region has a zone if this share of its townspeople live in it. Germany has one, despite Büsingen."""


def add_iso_codes(records: dict[int, Record]) -> None:
    countries, divisions = sources.countries(), sources.iso_divisions()
    by_id = {division.id: division.iso for division in divisions}
    by_name = defaultdict(list)
    for division in divisions:
        by_name[division.iso[:2], core_name(division.name)].append(division.iso)
    for record in records.values():
        if record.level == "country":
            record.iso, record.counted = countries[record.code]["iso3"], countries[record.code]["population"]
        elif record.level == "admin":
            namesakes = by_name[record.country_code, core_name(record.name)]
            record.iso = by_id.get(record.id) or (namesakes[0] if len(namesakes) == 1 else "")


def add_time_zones(records: dict[int, Record]) -> None:
    """A town has GeoNames' zone, and a region the one that its towns share, or else that of its parent."""
    people: dict[Record, Counter[str]] = defaultdict(Counter)
    for town in records.values():
        if town.level != "city" or not town.point:
            continue
        town.timezone = town.timezone or tzfpy.get_tz(*town.point[::-1])
        # GeoNames gives a few towns on a border the zone of the neighbouring country.
        if town.timezone in (_zones_of(town.country_code) or [town.timezone]):
            for region in town.regions():
                people[region][town.timezone] += max(town.population, 500)
    for level in ("country", "admin", "county"):
        for region in (record for record in records.values() if record.level == level):
            region.timezone = _zone(region, people[region])


@cache
def _zones_of(country_code: str) -> list[str]:
    return [zone for zone, code in zone_countries().items() if code == country_code]


def _zone(region: Record, people: Counter[str]) -> str:
    if people:
        [(zone, count)] = people.most_common(1)
        return zone if count >= ONE_ZONE_SHARE * people.total() else ""
    if region.parent is None:
        zones = _zones_of(region.code)
        return zones[0] if len(zones) == 1 else ""
    if region.fips and region.point:
        return tzfpy.get_tz(*region.point[::-1])
    return region.parent.timezone
