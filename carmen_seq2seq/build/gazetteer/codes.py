"""What studies join on: ISO and GSS codes, continents and time zones."""

import re
from collections import Counter, defaultdict
from functools import cache

import tzfpy

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level
from carmen_seq2seq.places.zones import zone_countries
from carmen_seq2seq.text import core_name, name_key

ONE_ZONE_SHARE = 0.9995
"""A region has a zone if this share of its townspeople live in it. Germany has one, despite Büsingen."""
_COUNCIL_WORDS = re.compile(
    r"(?i)\b(and|authority|borough|city|comhairle nan|council|county"
    r"|district|isle|metropolitan|of|royal|sir|the)\b"
)


def add_codes(records: Records) -> None:
    countries, continents = sources.countries(), sources.continents()
    for country in at_level(records, "country"):
        facts = countries[country.code]
        country.iso, country.counted = facts["iso3"], facts["population"]
        country.continent = continents[facts["continentcode"]]
    _add_division_codes(records)
    _add_british_codes(records)


def _add_division_codes(records: Records) -> None:
    """A division has the ISO code that is linked to its id. An admin may also take a free one by name."""
    regions = {region.id: region for level in ("admin", "county") for region in at_level(records, level)}
    free = defaultdict(list)
    for division in sources.iso_divisions():
        if division.id in regions:
            regions[division.id].iso = division.iso
        else:
            free[division.iso[:2], core_name(division.name)].append(division.iso)
    for admin in at_level(records, "admin"):
        if not admin.iso and len(namesakes := free[admin.country_code, core_name(admin.name)]) == 1:
            admin.iso = namesakes.pop()


def _add_british_codes(records: Records) -> None:
    """GSS codes and populations, by name. Of two councils with one name, the later has the lower code."""
    councils: dict[str, dict[str, str]] = {}
    for row in sorted(sources.table("uk_authorities.csv"), key=lambda r: (not r["population"], r["gss"])):
        for name in (row["name"], row["official_name"]):
            councils.setdefault(_council_key(name), row)
    for county in at_level(records, "county"):
        if county.country_code == "GB":
            row = councils.get(_council_key(county.name), {})
            if row.get("population"):  # A council without one has been abolished.
                county.iso, county.counted = row["gss"], int(row["population"])


def _council_key(name: str) -> str:
    return name_key(_COUNCIL_WORDS.sub("", name))


def add_time_zones(records: Records) -> None:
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
        for region in at_level(records, level):
            region.timezone = _zone(region, people[region])
    for record in records.values():
        record.timezone = record.current().timezone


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
