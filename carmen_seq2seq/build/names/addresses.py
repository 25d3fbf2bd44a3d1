"""Google's address metadata: the shapes of postal codes, their prefixes, and local names of divisions."""

import random
import re
from collections import Counter
from itertools import product

import i18naddress
from rstr.xeger import Xeger

from carmen_seq2seq.build.names.knowledge import Country, NamedPlace
from carmen_seq2seq.build.names.languages import script_of
from carmen_seq2seq.build.names.postcodes import tells_country, templates_for
from carmen_seq2seq.build.names.registry import SETTLEMENTS, Registry

Record = dict[str, str]
_AUTONOMOUS = re.compile("(.{2,})自治([县州旗])")
_PREFIX_SAMPLES = 30
_OWN_SHAPE_SHARE = 0.9
"""A shape tells a country only if that has this share of the users in all countries with the shape."""
_MORE_SHAPES = {"IE": [f"@## @{''.join(rest)}" for rest in product("@#", repeat=3)]}
"""The metadata's one example does not show that an Eircode mixes letters and digits freely."""


def add_addresses(registry: Registry) -> dict[str, Country]:
    """Add names and codes to the subjects, and return each country's conventions."""
    countries = {}
    for code in registry.nations:
        try:
            records = i18naddress.load_validation_data(code)
        except ValueError:  # a country that is newer than the metadata, or gone
            records = {code: {}}
        country = countries[code] = _conventions(registry, code, records[code])
        if code not in ("US", "JP"):  # their own tables say more
            _add_divisions(registry, code, country, records)
    users: Counter[str] = Counter()
    for code, country in countries.items():
        users.update(dict.fromkeys(country.postcodes, round(registry.users[code])))
    for code, country in countries.items():
        own = [s for s in country.postcodes if registry.users[code] > _OWN_SHAPE_SHARE * users[s]]
        if code not in ("US", "JP"):
            registry.nations[code].postcodes = [shape for shape in own if tells_country(shape)]
    return countries


def _conventions(registry: Registry, code: str, record: Record) -> Country:
    facts, layout = registry.facts[code], record.get("fmt", "")
    examples = record.get("zipex", "").lower().split(",")
    shapes = [re.sub(r"\d", "#", re.sub("[a-z]", "@", example)) for example in examples if example]
    shapes = [shape for shape in dict.fromkeys(shapes) if not shape.startswith("@@@")]
    shapes += _MORE_SHAPES.get(code, [])
    calling_code = facts["phone"].lstrip("+")
    return Country(
        language=registry.language[code],
        calling_code=f"+{calling_code}" if len(calling_code) in (2, 3) else "",
        neighbours=[other for other in facts["neighbours"].split(",") if other in registry.nations],
        postcodes=shapes,
        postcode_first=code == "JP" or 0 <= layout.find("%Z") < layout.find("%C"),
    )


def _add_divisions(registry: Registry, code: str, country: Country, records: dict[str, Record]) -> None:
    found: dict[str, NamedPlace | None] = {}
    for path, record in sorted(records.items()):
        path = re.sub(r"--\w+", "", path)  # the same division in another language
        parent_path, depth = path.rpartition("/")[0], path.count("/")
        names = [record[key] for key in ("lname", "name", "key") if key in record]
        if depth == 1:
            named = found.get(path) or registry.find_region(code, names)
            named = found[path] = named or registry.find(code, names, ["city"])
        elif depth == 2 and (parent := found.get(parent_path)):
            named = found[path] = _locality(registry, parent, names)
        elif depth == 3 and code == "CN" and (parent := found.get(parent_path)):
            named = _chinese_county(registry, parent, names)
        else:
            continue
        if named is None:
            continue
        for name in names:
            if script_of(name) not in ("LATIN", ""):
                for spelling in (name, *_short_forms(name)):
                    registry.name(named, named.local, spelling, max(named.local.values(), default=1))
            elif name.isupper():
                named.short[name.lower()] = 1
            elif script_of(name):
                registry.name(named, named.main, name, 0.3)
        if "zip" in record:
            sampler = Xeger(random.Random(0))
            for prefix in sorted({sampler.xeger(record["zip"]) for _ in range(_PREFIX_SAMPLES)}):
                named.postcodes += templates_for(prefix, country.postcodes)


def _short_forms(name: str) -> list[str]:
    """An autonomous county or prefecture of China is called by its first characters, without its peoples."""
    if not (found := _AUTONOMOUS.fullmatch(name)):
        return []
    return [start + found[2] for start in (found[1][:2], found[1][:3]) if not start.endswith("族")]


def _chinese_county(registry: Registry, prefecture: NamedPlace, names: list[str]) -> NamedPlace:
    """An urban district is a part of its prefecture's city. A county is not."""
    admin = prefecture.admin or prefecture
    known = registry.find("CN", names[-1:], SETTLEMENTS, admin)
    if known and names[-1] in known.local:
        return known
    is_urban = names[-1].endswith("区") or prefecture.kind not in SETTLEMENTS
    return registry.add_within(prefecture if is_urban else prefecture.county or admin, "town", names[0], 400)


def _locality(registry: Registry, parent: NamedPlace, names: list[str]) -> NamedPlace:
    code, admin = parent.country, parent if parent.kind == "admin" else parent.admin
    known = registry.find(code, names, [*SETTLEMENTS, "county"], admin)
    if known:
        return known
    city = registry.find(code, parent.main, ["city"], admin) if code in ("KR", "TW", "HK") else None
    return registry.add_within(city or parent, "town", names[0], 2e4 * registry.reach[code])
