"""The project's own word lists of places, their other names and their postal prefixes."""

import re
from collections import Counter

from carmen_seq2seq.build.names import wordlists
from carmen_seq2seq.build.names.knowledge import Country, Kind, NamedPlace
from carmen_seq2seq.build.names.postcodes import templates_for
from carmen_seq2seq.build.names.registry import SETTLEMENTS, Registry
from carmen_seq2seq.text import normalise

_FAME = {"1": 2e3, "2": 1.4e4, "3": 5e4}
"""The weight of a listed name in a country of 20 million users."""
_OUTER_DISTRICT = re.compile("[a-z]+##")
"""A British postal area is called after a city, but its higher districts are the towns around it."""
_LISTS: dict[str, Kind] = {
    "districts": "part",
    "universities": "organisation",
    "towns": "town",
    "regions": "region",
}


def add_nicknames(registry: Registry) -> None:
    """Each row's share is its nicknames' uses for each use of the proper name."""
    for row in wordlists.table("nicknames"):
        where = {
            "country": row["country"],
            "admin": "",
            "city": "",
            row["level"]: row["name"] or row["country"],
        }
        if named := _target(registry, where):
            names = row["nicknames"].split("|")
            for name, count in Counter(names).items():
                _nickname(registry, named, name, float(row["share"]) * count / len(names))
    for named in registry.named_places:
        named.weight *= 1 + min(named.nick_odds, 2) / 2


def add_aliases(registry: Registry) -> None:
    """An alias brings its own users, and leaves the proper name's as they were."""
    for row in wordlists.table("aliases"):
        if named := _target(registry, row):
            proper = named.weight / (1 + named.nick_odds)
            users = max(_weight(registry, row), 0.004 * int(row["fame"]) * proper)
            for name in row["names"].split("|"):
                _nickname(registry, named, name, users / proper)
                named.weight += users


def add_parts(registry: Registry) -> None:
    """A row lists several places, so each name is a subject of its own."""
    for name_of_list, kind in _LISTS.items():
        for row in wordlists.table(name_of_list):
            if parent := _target(registry, row):
                for name in row["names"].split("|"):
                    _add_part(registry, parent, kind, name, _weight(registry, row))


def add_postcodes(registry: Registry, countries: dict[str, Country]) -> None:
    for row in wordlists.table("postcodes"):
        if named := _target(registry, row):
            for prefix in row["names"].split("|"):
                for template in templates_for(prefix, countries[named.country].postcodes):
                    is_outlying = (
                        named.country == "GB" and _OUTER_DISTRICT.match(template) and row["city"] != "London"
                    )
                    (named.admin if is_outlying and named.admin else named).postcodes.append(template)


def _add_part(registry: Registry, parent: NamedPlace, kind: Kind, name: str, weight: float) -> None:
    if normalise(name) in registry.nations[parent.country].names():
        return
    admin = parent if parent.kind == "admin" else parent.admin
    kinds: list[Kind] = (
        [*SETTLEMENTS, "county", "part", "organisation"]
        if kind != "region"
        else ["admin", "county", "city", "region"]
    )
    known = registry.find(parent.country, [name], kinds, admin)
    if known is None or normalise(name) not in known.names():
        registry.add_within(parent, kind, name, weight)
        return
    known.weight = max(known.weight, weight)
    if known.kind == "region" and not known.admin:
        known.place, known.admin = parent.place, admin
    if parent.kind in SETTLEMENTS and known is not parent:
        known.city = parent
        if registry.entries[known.place].kind not in SETTLEMENTS:  # a borough, or an unlisted quarter
            known.place = parent.place


def _nickname(registry: Registry, named: NamedPlace, name: str, odds: float) -> None:
    registry.name(named, named.nick, name, max(named.nick.get(normalise(name), 0) + odds, 0.001))
    named.nick_odds += odds


def _weight(registry: Registry, row: dict[str, str]) -> float:
    audience = (registry.users[row["country"]] / 2e7) ** 0.3
    return float(_FAME[row["fame"]] * min(max(audience, 0.4), 1.3))


def _target(registry: Registry, row: dict[str, str]) -> NamedPlace | None:
    """The smallest place that a row names and the gazetteer has."""
    country = row["country"]
    if country not in registry.nations:
        return None
    region = registry.find_region(country, [row["admin"]]) if row["admin"] else None
    city = None
    if row["city"]:
        admin = region if region and region.kind == "admin" else None
        city = (
            registry.find(country, [row["city"]], SETTLEMENTS, admin)
            or registry.find(country, [row["city"]], SETTLEMENTS, admin, likeness=85)
            or registry.find(country, [row["city"]], ["county"], admin)
            or region
            or registry.find(country, [row["city"]], ["admin"])
        )
    elif row["admin"] and region is None:
        region = registry.find(country, [row["admin"]], ["city", "region"])
    if (row["city"] and not city) or (row["admin"] and not region and not city):
        registry.unmatched.append((country, row["admin"], row["city"]))
    return city or region or registry.nations[country]
