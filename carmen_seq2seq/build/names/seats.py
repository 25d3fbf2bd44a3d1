"""Regions that are in effect one city are answered with that city."""

import re
from collections import defaultdict

from rapidfuzz import fuzz

from carmen_seq2seq.build.names.knowledge import NamedPlace
from carmen_seq2seq.build.names.registry import SETTLEMENTS, WIDE_COUNTIES, Registry
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.sphere import city_radius_km, positions
from carmen_seq2seq.text import core_name, name_key

_MUNICIPAL_COUNTRIES = ("BR", "MX", "CO", "PT", "TR")
"""Where every county is one municipality."""
_MUNICIPALITY = re.compile(
    r"[ -](shi|si|kommune?|ilçesi|city)$|^(city of|kota|gemeente|partido|municipio|municipiul) "
)
_MAIN_TOWN_SHARE = 0.7
"""A municipality is its main town, whatever their names, when that has this share of its people."""
_OUTSKIRTS_KM = 12
_CITY_STATE_SHARE = 0.93
"""An admin is its city when this much of its urban population lives in the city or its outskirts."""


def join_regions(registry: Registry) -> None:
    members: dict[NamedPlace, list[NamedPlace]] = defaultdict(list)
    for town in registry.population:
        for region in filter(None, (town.county, town.admin)):
            members[region].append(town)
    for region, towns in members.items():
        if region.kind == "admin" and region.country != "US":
            _join_admin(registry, region, towns)
        elif region.kind == "county" and region.country not in WIDE_COUNTIES:
            _join_county(registry, region, towns)
    _join_wards(registry, members)


def _join_wards(registry: Registry, members: dict[NamedPlace, list[NamedPlace]]) -> None:
    """Tokyo's wards are counties, and some are towns too. They are the districts of one city."""
    for ward in registry.entries.values():
        if (
            ward.country == "JP"
            and ward.kind == "county"
            and ward.admin
            and re.search("[ -]ku$", next(iter(ward.main)))
        ):
            city = max(members[ward.admin], key=registry.population.__getitem__)
            for part in (ward, *members.get(ward, ())):
                part.place = city.place


def _join_county(registry: Registry, county: NamedPlace, towns: list[NamedPlace]) -> None:
    """A municipality is its town. A province stays itself, though it is named after one."""
    name, people = next(iter(county.main)), sum(map(registry.population.__getitem__, towns))
    is_municipal = county.country in _MUNICIPAL_COUNTRIES or _MUNICIPALITY.search(name)
    largest = max(towns, key=registry.population.__getitem__)
    fills_it = registry.population[largest] > _MAIN_TOWN_SHARE * people
    is_bare = name_key(core_name(name)) == name_key(name)
    is_named_alike = is_bare and fuzz.ratio(name, next(iter(largest.main))) > 70
    seat = registry.find(county.country, county.main, SETTLEMENTS, county.admin)
    if is_municipal and seat and seat.county in (county, None):
        county.place = seat.place
    elif fills_it and (is_named_alike or (is_municipal and largest.kind == "city")):
        county.place = largest.place


def _join_admin(registry: Registry, admin: NamedPlace, towns: list[NamedPlace]) -> None:
    """A city takes the spelling of the admin named after it, and the whole admin if it fills it."""
    city = registry.find(admin.country, admin.main, ["city"], admin)
    if city is None:
        return
    admin_key, city_key = (core_name(next(iter(named.main))) for named in (admin, city))
    if fuzz.ratio(admin_key, city_key) < 60 or city_key.startswith(f"{admin_key} "):  # Johor Bahru
        return
    registry.name(city, city.main, min(admin.main, key=len), 1)  # Nizhny for Nizhniy Novgorod
    people = registry.population[city]
    if people > 2e5:
        entries = [gazetteer()[town.place] for town in (city, *towns)]
        spots = positions([e.latitude or 0 for e in entries], [e.longitude or 0 for e in entries])
        near = ((spots[1:] - spots[0]) ** 2).sum(axis=1) ** 0.5 < city_radius_km(people) + _OUTSKIRTS_KM
        sizes = [registry.population[town] for town in towns]
        if near.mean() > 0.85 and near @ sizes > _CITY_STATE_SHARE * sum(sizes):
            admin.place = city.place


def share_county_names(registry: Registry) -> None:
    """A town that a county is named after also gets that county's translations, without their designators."""
    for town in registry.population:
        county = town.county
        if (
            county
            and county.place != town.place
            and name_key(next(iter(town.main))) in map(name_key, county.main)
        ):
            for name, weight in county.local.items():
                if len(name.split()) <= len(next(iter(town.main)).split()) and name not in town.main:
                    registry.name(town, town.local, name, min(weight, 1))
