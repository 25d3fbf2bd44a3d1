"""Countries as lists and forms write them, their flags, and the wider regions that follow a name."""

import re
from collections.abc import Iterator

import babel

from carmen_seq2seq.build.gazetteer.sources import countries
from carmen_seq2seq.build.names.draft import Draft
from carmen_seq2seq.build.names.keys import LINK
from carmen_seq2seq.build.names.knowledge import Knowledge, NamedPlace, flag
from carmen_seq2seq.build.names.languages import READERSHIP
from carmen_seq2seq.lookup.names import Role, lookup_key
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

FLAG_USERS, INVERTED_USERS = 3e4, 2e4
SLIP_SHARE = 0.03
WIDER_NAME_USERS = 50
"""Alone, a wider region is no place, so as a word it outweighs the places that it stands for."""
_LEAST_COUNTRIES, _OWN_NAME_USERS = 4, 1e4
"""A name for this many countries is a part of the world, unless one place has it with this many users."""
_SAME_FLAGS = {"US": ["UM"], "ES": ["EA"], "FR": ["CP", "MF"], "NO": ["BV", "SJ"], "AU": ["HM"]}
"""Emoji that look like a greater country's flag, and are picked for it."""
_CONTINENTS = {"AF": "002", "AS": "142", "EU": "150", "NA": "003", "OC": "009", "SA": "005"}
"""CLDR's code for each of GeoNames' continents."""


def add_countries(draft: Draft, knowledge: Knowledge) -> None:
    for nation in (named for named in knowledge.named_places if named.kind == "country"):
        row = gazetteer().row_of(nation.place)
        draft.hold(flag(nation.country), FLAG_USERS, row, Role.OTHER)
        for code in _SAME_FLAGS.get(nation.country, ()):
            draft.hold(flag(code), 30 * FLAG_USERS, row, Role.OTHER)
        for name in nation.main:
            key = lookup_key(name)
            for slip in _slips(key):
                draft.phrases.add(slip)
                draft.hold(slip, draft.users(key) * SLIP_SHARE, row, Role.OTHER)
        own_words = {word for name in nation.main for word in re.split("[ -]", name)}
        variants = [name for name in nation.other if name.isascii() and name.count(" ") == 1]
        for name in (*nation.main, *nation.nick, *variants):
            for inverted in _inversions(name) if name.split()[-1] in own_words else ():
                draft.hold_name(inverted, INVERTED_USERS, row, Role.OTHER)


def _slips(key: str) -> Iterator[str]:
    """Misspellings of a country that `NameIndex.misspelt` cannot find: no final s, and l for a capital I."""
    if len(key) > 8 and key.endswith("s"):
        yield key[:-1]
    if len(key) > 4 and key.startswith("i"):
        yield f"l{key[1:]}"


def _inversions(name: str) -> Iterator[str]:
    """A name with its last words put first, as in "Korea, Republic of" and "Samoa, American"."""
    words = name.removeprefix("the ").split()
    if {"and", "&", "-"} & {*words[:2]} or re.search("[(,]", name):
        return
    for at in range(1, len(words)):
        head, tail = words[:at], words[at:]
        if LINK.fullmatch(tail[0]) or "of" in tail or {"and", "&"} & {*head, tail[0]}:
            continue
        while head:
            yield f"{' '.join(tail)}, {' '.join(head)}"
            if "of" in words:
                yield f"{' '.join(tail)}, the {' '.join(head)}"
            head = head[:-1] if LINK.fullmatch(head[-1]) else []


def add_wider_regions(draft: Draft, knowledge: Knowledge) -> None:
    """Continents and informal regions stand for each country or admin that they may follow."""
    wider: dict[str, set[NamedPlace]] = {}
    for name, region in _wider_names(knowledge):
        wider.setdefault(lookup_key(name), set()).add(region)
    for key, regions in wider.items():
        is_continent = len(regions) >= _LEAST_COUNTRIES and draft.users(key) < _OWN_NAME_USERS
        is_continent &= all(region.kind == "country" for region in regions) and key not in draft.codes
        if is_continent:
            draft.holders[key] = {}
        draft.phrases.add(key)
        draft.count_word(key, WIDER_NAME_USERS)
        for region in regions:
            draft.hold(
                key, 1, gazetteer().row_of(region.place), Role.CONTINENT if is_continent else Role.AREA
            )


def _wider_names(knowledge: Knowledge) -> Iterator[tuple[str, NamedPlace]]:
    regions = {named.country: named for named in knowledge.named_places if named.kind == "country"}
    for code, facts in countries().items():
        if code in regions and (continent := _CONTINENTS.get(facts["continentcode"])):
            for language in READERSHIP:
                yield normalise(babel.Locale(language).territories[continent]), regions[code]
            if continent == "150":
                yield "eu", regions[code]
    admins = [named for named in knowledge.named_places if named.kind == "admin"]
    regions |= {f"{admin.country}/{name}": admin for admin in admins for name in admin.main}
    for areas, names in knowledge.phrases["wider"].items():
        for region in filter(None, map(regions.get, areas.split("|"))):
            # "Newport, England" is a Newport in England, if there is one.
            yield from ((name, region) for name in names if f"{region.country}/{name}" not in regions)
