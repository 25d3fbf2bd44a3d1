"""The name that each place is shown under."""

import re
import unicodedata
from typing import Any

from rapidfuzz import fuzz

from carmen_seq2seq.build.gazetteer.records import Record
from carmen_seq2seq.build.gazetteer.sources import geonames_towns
from carmen_seq2seq.text import core_name, name_key

# GeoNames romanises these countries' names with scholars' marks (Bīsalpur, Ōsaka) that nobody types.
_ROMANISED = re.compile(
    "AE|AF|AM|BD|BH|BT|CN|DZ|EG|ER|ET|GE|IL|IN|IQ|IR|JO|JP|KH|KP|KR|KW|LB|LK|LY|MA|MM|NP|OM|PK|PS|QA|SA|SD|SY|TJ|TN|YE"
)
_SCHOLARS_MARKS = re.compile("[\u0304\u0306\u0307\u0323\u0326\u0327\u0331\u0332\u035f]")
_GERMAN_TITLE = re.compile("^(Universitäts- und )?Hansestadt ")
_LEAST_PEOPLE = {"JP": 30_000, "CN": 250_000}
"""A smaller town may well be one of several in its municipality."""
_TOWN_CENTRE = "honcho"
"""Japanese for the main quarter of a town. GeoNames has it as the name of several whole towns."""


def spelled(name: str, country_code: str) -> str:
    name = re.sub("[’‘ʼ`]", "'", " ".join(name.split()))
    name = _GERMAN_TITLE.sub("", name) if country_code == "DE" else name
    if _ROMANISED.fullmatch(country_code):
        name = _SCHOLARS_MARKS.sub("", unicodedata.normalize("NFD", name))
    return unicodedata.normalize("NFC", name)


def with_accents(name: str, row: dict[str, Any], accented_towns: dict[tuple[str, str, str], str]) -> str:
    """The name in one of Carmen's rows, which has lost its accents: Goelcuek for Gölcük."""
    if row["city"]:
        folded = _without_digraphs(name)
        same = (a for a in sorted(row["aliases"]) if not a.isascii() and _without_digraphs(a) == folded)
        return next(same, name)
    if not (row["state"] or row["county"]):
        return name
    name = row["aliases"][0] if row["aliases"] else name  # A region's one alias is its real name.
    key = row["countrycode"], row["statecode"], name_key(name)
    return accented_towns.get(key, name) if name.isascii() else name


def accented_town_names() -> dict[tuple[str, str, str], str]:
    return {
        (town["countrycode"], town["admin1code"], name_key(town["name"])): town["name"]
        for town in geonames_towns().values()
        if not town["name"].isascii()
    }


def _without_digraphs(name: str) -> str:
    return re.sub("(?<=[aou])e", "", name_key(name))


def corrected_name(town: Record) -> str:
    """GeoNames calls some Japanese and Chinese cities after the quarter of their town hall.

    Funabashi is "Honchō". Such a city holds its municipality's name among its other names.
    """
    record = geonames_towns().get(town.id)
    if record is None or town.country_code not in _LEAST_PEOPLE:
        return town.name
    own = name_key(town.name)
    others = [n for n in record["alternatenames"] if n.isascii() and n.istitle() and name_key(n) != own]
    county = town.above("county")
    if (
        county
        and town.population > _LEAST_PEOPLE[town.country_code]
        and not county.name.lower().endswith("gun")
    ):
        municipality = core_name(county.name.removesuffix(" Diqu"))
        if fuzz.ratio(own, municipality) < 70 and municipality not in own:
            return next((name for name in others if name_key(name) == municipality), town.name)
    return others[0] if others and own == _TOWN_CENTRE else town.name
