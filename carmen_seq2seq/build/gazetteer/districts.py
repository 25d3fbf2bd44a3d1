"""Which towns are districts of a city."""

import re
from collections.abc import Iterator

import numpy as np
from scipy.spatial import cKDTree

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.census import BOROUGHS, NEW_YORK_CITY
from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level, members, positions_of
from carmen_seq2seq.places.sphere import city_radius_km
from carmen_seq2seq.text import core_name

DISTRICTED_POPULATION = 500_000
"""Only a city of this size has districts. A smaller one's are mostly villages with names of their own."""
OUTSKIRTS_KM = 5
"""A district lies at most this far beyond its city's radius."""
UNCODED_POPULATION = 15_000
"""A larger town may be a municipality, so the hierarchy counts for it only if we have its codes to check."""
SAME_PEOPLE = 0.9
"""A city is all of its namesake region if it has this share of the region's people."""
TOKYO, HONG_KONG = 1850147, 1819729
_TOKYO_WARD = re.compile(r"[ -][Kk]u$")
_HONG_KONG_PARTS = (1819609, 1931681, 12747063, 12747064)
"""Kowloon, Victoria, the New Territories and Hong Kong Island. Like the city, each spans several admins."""

Link = tuple[Record, Record]
"""A district and its city."""


def join_districts(records: Records, features: dict[int, sources.Feature]) -> None:
    for place in (HONG_KONG, *_HONG_KONG_PARTS):
        records[place].parent = records[place].above("country")
    # Australia's suburbs are the towns of its addresses, and have councils of their own.
    towns = [town for town in at_level(records, "city") if town.country_code != "AU"]
    cities = [town for town in towns if town.population >= DISTRICTED_POPULATION]
    likely = (
        *_sections(towns, cities, features),
        *_in_hierarchy(records, features),
        *_in_city_regions(towns, cities),
    )
    links = [link for link in likely if _is_plausible(*link, features)]
    for district, city in sorted(links, key=lambda link: link[1].population):
        district.city = city
    for district, city in _known(records, towns):
        district.city = city
    for town in towns:
        while town.city and town.city.city:
            town.city = town.city.city
        if town.city and town.parent in town.city.regions():
            town.parent = town.city.parent


def _known(records: Records, towns: list[Record]) -> Iterator[Link]:
    """Cities that are made of several counties or admins, but are no region themselves."""
    yield from ((records[part], records[HONG_KONG]) for part in _HONG_KONG_PARTS)
    for town in towns:
        if county := town.above("county"):
            if county.fips in BOROUGHS:
                yield town, records[NEW_YORK_CITY]
            elif county.parent is records[TOKYO].parent and _TOKYO_WARD.search(county.name):
                yield town, records[TOKYO]


def _sections(
    towns: list[Record], cities: list[Record], features: dict[int, sources.Feature]
) -> Iterator[Link]:
    """GeoNames marks some towns as sections, without saying of what."""
    sections = [town for town in towns if town.id in features and features[town.id].kind == "PPLX"]
    for section, distances, nearest in zip(
        sections, *cKDTree(positions_of(cities)).query(positions_of(sections), 4), strict=True
    ):
        for kilometres, city in zip(distances, map(cities.__getitem__, nearest), strict=True):
            if city.parent is section.parent and kilometres < city_radius_km(city.population):
                yield section, city


def _in_hierarchy(records: Records, features: dict[int, sources.Feature]) -> Iterator[Link]:
    parents = {int(row["id"]): int(row["parent"]) for row in sources.table("town_parents.csv")}
    for place, parent in parents.items():
        town = records.get(place)
        if town and town.level == "city" and (place in features or town.population < UNCODED_POPULATION):
            yield from ((town, records[city]) for city in (parent, parents.get(parent)) if city in records)


def _in_city_regions(towns: list[Record], cities: list[Record]) -> Iterator[Link]:
    """The towns of a region that is one city, as Berlin is. London's boroughs have councils of their own."""
    inside = members(towns)
    for city in (city for city in cities if city.country_code != "GB"):
        for region in city.regions():
            is_namesake = core_name(city.name) in core_name(region.name)
            if is_namesake and 0 < SAME_PEOPLE * region.counted <= city.population:
                yield from ((town, city) for town in inside[region] if town.parent is city.parent)


def _is_plausible(district: Record, city: Record, features: dict[int, sources.Feature]) -> bool:
    """It is smaller, lies near, and is neither in another county or municipality nor a county itself."""
    if not district.population < DISTRICTED_POPULATION <= city.population or city.country_code == "AU":
        return False
    if core_name(city.name) == core_name(district.name):
        return False
    if city.parent not in district.regions() and district.parent is not city.above("admin"):
        return False
    county = district.above("county")
    if county and county is not city.parent and core_name(county.name) == core_name(district.name):
        return False
    if district.id in features and city.id in features:
        codes = zip(features[district.id].municipality, features[city.id].municipality, strict=True)
        if any(own and other and own != other for own, other in codes):
            return False
    kilometres = np.linalg.norm(positions_of([district]) - positions_of([city]))
    return bool(kilometres < city_radius_km(city.population) + OUTSKIRTS_KM)
