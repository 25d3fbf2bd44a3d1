"""Countries, admins and great cities in many languages, from Unicode CLDR and ISO 3166."""

import gettext
import re
from collections import Counter, defaultdict
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

import babel
import babel.core
import babel.languages
import babel.localedata
import pycountry

from carmen_seq2seq.build.names.knowledge import NamedPlace
from carmen_seq2seq.build.names.languages import COUNTED, READERSHIP, SCRIPTS, script_of
from carmen_seq2seq.build.names.registry import Registry
from carmen_seq2seq.text import normalise

_DESIGNATOR = re.compile(
    "(?<=..)(特别行政区|특별시|광역시|[市区町村県府都省시군])$|^(จังหวัด|อำเภอ|محافظه |منطقه |ولايه |استان )"
)
_DESIGNATOR_SHARE = 0.3


@cache
def _locales() -> list[babel.Locale]:
    codes = sorted(babel.localedata.locale_identifiers())
    return [babel.Locale.parse(c) for c in codes if ("_" not in c and c != "root") or c == "zh_Hant"]


def add_countries(registry: Registry) -> None:
    for code, nation in registry.nations.items():
        facts, own = registry.facts[code], registry.language[code]
        least = 2e5 if facts["population"] > 1e6 else 3e4
        nation.weight = max(registry.users[code] * (0.1 if code == "US" else 0.22), least)
        nation.short = {code.lower(): 2, facts["iso3"].lower(): 1}
        spoken = {own, *babel.languages.get_official_languages(code, de_facto=True)}
        for locale in _locales():
            if name := normalise(locale.territories.get(code, "")):
                language = locale.language
                pool = (
                    nation.main if language == "en" else nation.local if language in spoken else nation.other
                )
                weight = 5 if language in COUNTED else 0.3 if pool is nation.other else 1
                registry.name(nation, pool, name, pool.get(name, 0) + weight * (3 if language == own else 1))
        _add_official_names(registry, nation, sorted(spoken))


def _add_official_names(registry: Registry, nation: NamedPlace, spoken: list[str]) -> None:
    record = pycountry.countries.get(alpha_2=nation.country)
    if record is None:
        return
    for english in (record.name, getattr(record, "official_name", record.name)):
        for language in ("en", *spoken, *READERSHIP):
            name = _catalogue("iso3166-1", language).gettext(english)
            if language == "en":  # as in "Korea, Republic of" and "Holy See (Vatican City State)"
                in_order = " ".join(name.partition(" (")[0].split(", ")[::-1]) if " of" in name else name
                for spelling in (name, name.partition(" (")[0], in_order):
                    if "," not in spelling and (
                        spelling == name or normalise(spelling) not in registry.country_names
                    ):
                        registry.name(nation, nation.main, spelling, 0.8)
            elif "," in name or name == english:
                continue
            elif language in spoken:
                registry.name(nation, nation.local, name, 0.8)
            else:
                registry.name(nation, nation.other, name, 2)


@cache
def _catalogue(domain: str, language: str) -> gettext.NullTranslations:
    return gettext.translation(domain, pycountry.LOCALES_DIR, [language], fallback=True)


def add_former_countries(registry: Registry) -> None:
    """A withdrawn ISO code ends in its successor's, where it has only one."""
    for record in pycountry.historic_countries:
        if nation := registry.nations.get(record.alpha_4[2:]):
            registry.name(nation, nation.other, record.name.split(",")[0], 8)


def add_zone_cities(registry: Registry) -> None:
    """CLDR names each time zone's city in every language: Roma, Praha, Wien."""
    for zone, country in babel.core.get_global("zone_territories").items():
        city = registry.find(country, [zone.split("/")[-1].replace("_", " ")], ["city"])
        if city is None:
            continue
        for locale in _locales():
            name = normalise(locale.time_zones.get(zone, {}).get("city", ""))
            if locale.language not in COUNTED or not name or name in city.main:
                continue
            if locale.language == registry.language[country]:
                registry.name(city, city.local, name, 3 * max(city.local.values(), default=1))
            else:
                registry.name(city, city.other, name, city.other.get(name, 0) + 8)


def add_subdivisions(registry: Registry, cldr: Path | None) -> None:
    """ISO 3166-2's divisions, under their own names and, with CLDR, their translations."""
    divisions: dict[str, dict[str, str]] = defaultdict(dict)
    for path in sorted((cldr / "subdivisions").glob("*.xml")) if cldr else ():
        for node in ElementTree.parse(path).iter("subdivision"):
            divisions[node.attrib["type"]][path.stem] = re.sub("[¹²³]", "", node.text or "")
    parents = {}
    for record in pycountry.subdivisions:
        if record.parent:
            parents[record.code.replace("-", "").lower()] = record.parent.name
        names = divisions[record.code.replace("-", "").lower()]
        names["iso"] = re.sub(r" ?[\[(*†].*|,.*", "", record.name)
        language = registry.language.get(record.country_code, "en")
        if (translated := _catalogue("iso3166-2", language).gettext(record.name)) != record.name:
            names.setdefault(language, translated)
    for code, names in sorted(divisions.items()):
        country = code[:2].upper()
        if country in registry.nations:
            _add_division(registry, country, code[2:], names, parents.get(code, ""))


def _add_division(registry: Registry, country: str, code: str, names: dict[str, str], parent: str) -> None:
    own = registry.language[country]
    latin = [names[key] for key in ("en", own, "iso") if script_of(names.get(key, "")) == "LATIN"]
    # GeoNames may know it by another language's name: Latium for Lazio.
    region = registry.find_region(country, latin) or registry.find(country, names.values(), ["admin"])
    if region is None:
        # A former or informal division. Its own name is real, and so is its country.
        if not latin or registry.find(country, latin, ["country", "city", "town", "region"], likeness=85):
            return
        if any(normalise(name) in registry.country_names for name in latin) or "SAR" in names.get("iso", ""):
            return  # a territory that has its own code
        around = registry.find(country, [parent], ["admin"], likeness=80) if parent else None
        weight = 500 + min(registry.users[country] / 1000, 3000)
        region = registry.add_within(around or registry.nations[country], "region", latin[0], weight)
    elif region.kind == "county":
        region.weight += 2e4 * registry.reach[country]
    is_admin = region.kind == "admin"
    usual_code = (code.isalpha() and (is_admin or country == "IT")) or (
        country == "FR" and region.kind == "county"
    )
    if usual_code and country != "US":
        region.short[code] = 1
    for language, name in names.items():
        if language == "en":
            registry.name(region, region.main, name, 1)
        elif language == own or (language == "iso" and own not in SCRIPTS and own != "en"):
            registry.name(region, region.local, name, 3)
        elif language == "iso" or (is_admin and language in COUNTED):
            registry.name(region, region.other, name, 1)


def drop_designators(registry: Registry) -> None:
    """横浜市 is also written 横浜. A word that many of a country's regions have, such as জেলা, is one too."""
    regions: dict[tuple[str, str], list[NamedPlace]] = defaultdict(list)
    for named in registry.named_places:
        if named.kind in ("admin", "county") and named.local:
            regions[named.country, named.kind].append(named)
        for name, weight in list(named.local.items()):
            if len(name) > 2 and (bare := _DESIGNATOR.sub("", name)) != name:
                registry.name(named, named.local, bare, weight * (0.2 if name[-1] in "町村" else 1))
    for group in regions.values():
        uses = Counter(
            word for region in group for word in {w for name in region.local for w in name.split()}
        )
        designators = {
            word for word, count in uses.items() if count >= max(4, _DESIGNATOR_SHARE * len(group))
        }
        for region in group:
            for name, weight in list(region.local.items()):
                bare = " ".join(word for word in name.split() if word not in designators)
                if len(bare) > 3 and bare != name and bare not in registry.country_names:
                    registry.name(region, region.local, bare, weight)
