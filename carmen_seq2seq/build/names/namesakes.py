"""Which of the places that share a name a reader would take it for."""

import re

from carmen_seq2seq.build.names.knowledge import Knowledge, NamedPlace
from carmen_seq2seq.text import fold, unaccent

_USUAL_BARE_RATE = 0.42
_ROMANISED_IN_JAPAN = 0.2
CHANCE_USERS = {1: 1e5, 2: 3000, 3: 400, 4: 120, 5: 25, 6: 6}
"""By a name's length, how many users write those letters for something that no source lists."""
_GENERIC_REGION = re.compile(
    r"(?:(?:north|south|east|west|nord|sud|est|ouest|norte|sur|sul|este|oeste|central|centre|centro|upper|lower|far"
    r"|middle|islands?|federal|territory|region|district|province)(?:ern)?[ -]?)+"
)
_GENERIC_REGION_USERS = 3e5
"""Many countries have a Western or a North-West, so alone such a name says nothing."""
_PLACE_WORD_USERS = 8e4
"""Words such as "metro" and "airport" are far commoner in a location than in other text."""
_ADMIN_CODE_ALONE = {"US": 0.16} | dict.fromkeys(["CA", "AU", "BR"], 0.05)
_MAINLY_ADMINS = ("washington", "quebec", "québec")


def bare_rate(named: NamedPlace) -> float:
    """How often a place is named with nothing after it."""
    if named.kind in ("country", "admin", "region"):
        return 0.6
    if named.kind in ("part", "organisation"):
        return 0.5
    if named.weight > 6e4:
        return _USUAL_BARE_RATE
    return 0.2 if named.country == "US" else 0.33


def code_rate(named: NamedPlace) -> float:
    """How often a place is named by its code alone."""
    if named.kind == "admin":
        return _ADMIN_CODE_ALONE.get(named.country, 0.004)
    return 0.012 if named.kind == "country" else 0.002


class Namesakes:
    def __init__(self, knowledge: Knowledge) -> None:
        self.holders: dict[str, dict[NamedPlace, float]] = {}
        """For each name, how many users mean each subject by it."""
        self._everyday = knowledge.everyday
        purposes = ("around", "university", "venue", "street")
        phrases = (
            phrase for p in purposes for group in knowledge.phrases.get(p, {}).values() for phrase in group
        )
        self._place_words = {fold(word) for phrase in phrases for word in phrase.split() if word.isalpha()}
        for named in knowledge.named_places:
            self._add(named)

    def _add(self, named: NamedPlace) -> None:
        nick = named.nick_odds / (1 + named.nick_odds)
        users = named.weight * bare_rate(named) / _USUAL_BARE_RATE
        proper = (1 - nick) * (_ROMANISED_IN_JAPAN if named.country == "JP" else 1)
        pools = (named.main, proper), (named.local, 0.8), (named.other, 0.08), (named.nick, nick)
        for pool, share in pools:
            if not pool:
                continue
            scale = users * share / sum(pool.values())
            for name, weight in pool.items():
                masses = self.holders.setdefault(name, {})
                masses[named] = masses.get(named, 0) + scale * weight
                if not name.isascii() and (plain := unaccent(name)) != name:
                    masses = self.holders.setdefault(plain, {})
                    masses[named] = masses.get(named, 0) + 0.6 * scale * weight

    def strength(self, name: str) -> float:
        """How many users mean the greatest place of this name."""
        return max(self.holders[name].values()) if name in self.holders else 0

    def word_users(self, name: str) -> float:
        """How many users write a name and mean no place. A short one may be any acronym or handle."""
        by_chance = CHANCE_USERS.get(len(name), 0) if name.isascii() and name.isalpha() else 0
        if len(name) == 2 and "\u3400" <= name <= "\u9fff":  # as many given names are
            by_chance = CHANCE_USERS[3]
        if _GENERIC_REGION.fullmatch(name):
            return _GENERIC_REGION_USERS
        if name.isdigit() and len(name) < 3:
            by_chance = CHANCE_USERS[2]
        return self._everyday.get(name, 0) + by_chance + _PLACE_WORD_USERS * (fold(name) in self._place_words)

    def ranked_holders(self, name: str) -> dict[NamedPlace, float]:
        """A name's holders, with a town put above the admin and the county that are named after it."""
        masses = dict(self.holders[name])
        for city, mass in self.holders[name].items():
            if city.kind not in ("city", "town") or mass < 0.01 * city.weight or name in _MAINLY_ADMINS:
                continue
            if next(iter(city.main)).startswith(f"{name} ") and name not in city.main | city.nick:
                continue  # Oklahoma is not Oklahoma City, whatever GeoNames lists
            for parent in (city.admin, city.county):
                if parent and name in parent.main and name not in city.main | city.local | city.nick:
                    continue  # a capital that is loosely called by its state's name
                if (
                    parent
                    and parent in masses
                    and (parent is city.county or city.weight > 0.07 * parent.weight)
                ):
                    masses[parent] = min(masses[parent], mass * (0.6 if city.country == "JP" else 0.2))
        return masses
