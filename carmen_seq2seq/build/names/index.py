"""The look-up's index of names, made from what the generator knows, so that the two agree."""

import re
from collections import defaultdict
from collections.abc import Iterator
from itertools import islice, product

import numpy as np

from carmen_seq2seq.build.names.abbreviations import ABBREVIATIONS
from carmen_seq2seq.build.names.knowledge import Knowledge, NamedPlace, flag
from carmen_seq2seq.build.names.namesakes import Namesakes, code_rate
from carmen_seq2seq.build.names.postcodes import tells_country
from carmen_seq2seq.lookup.names import (
    ACCENTED,
    BREAK,
    CLIPPED,
    POSTAL,
    Holder,
    Role,
    clippings,
    index_arrays,
    is_well_known,
    lookup_key,
)
from carmen_seq2seq.lookup.readings import kilometres_between
from carmen_seq2seq.places.gazetteer import CITY, gazetteer
from carmen_seq2seq.text import UNSPACED, name_key

VARIANT_SHARE = 0.3
"""How often a name is abbreviated or respelt, for each time that it is written in full."""
SEAT_SHARE = 0.1
"""An admin that is answered as its city, such as Tokyo, still holds its names, to qualify its other towns."""
SLIP_SHARE = 0.03
OTHER_ACCENTS_SHARE = 0.1
"""How often a name is written with accents that it does not have."""
BARE_COUNTY_SHARE = 0.1
"""Americans seldom leave out the word County."""
WIDER_NAME_USERS = 50
"""Alone, a continent is no place, so as a word it outweighs the countries that it stands for."""
MOST_VARIANTS = 12
TWIN_KM = 5
FLAG_USERS, ZIP_CODE_USERS, POSTCODE_USERS, ONE_CHARACTER_USERS = 3e4, 200, 2000, 1e6
_EVERYDAY_CODES = {"US": ["usa", "us"], "GB": ["uk"], "ZA": ["sa", "rsa"]}
_ROLES = {"admin": Role.OTHER, "county": Role.OTHER, "region": Role.AREA}
_DIGRAPHS = str.maketrans({"ä": "ae", "ö": "oe", "ü": "ue", "å": "aa", "ø": "oe"})
_LINK = re.compile("of|the|de|del|della|di|do|da|dos|das|am|an|im|in|der|den|on|upon|sur|en|y|e")


def build_index(knowledge: Knowledge) -> dict[str, np.ndarray]:
    namesakes = Namesakes(knowledge)
    holders: dict[str, dict[int, Holder]] = defaultdict(dict)
    codes: dict[str, dict[int, Holder]] = defaultdict(dict)
    words: dict[str, float] = {}
    phrases = {lookup_key(phrase) for phrase in knowledge.everyday if not phrase.isalnum()}
    standing = {named: _standing(named) for named in knowledge.named_places}
    _join_twins(standing)

    def hold(key: str, users: float, row: int, role: Role) -> None:
        known = holders[key].get(row)
        holders[key][row] = (
            Holder(max(users, known.users), row, min(role, known.role)) if known else Holder(users, row, role)
        )

    for name in namesakes.holders:
        key, *variants = keys = _keys(name)
        phrases.update(() if name.isalnum() else keys)
        for named, users in namesakes.ranked_holders(name).items():
            if "," in name and (named.kind == "admin" or name not in named.main | named.nick):
                continue  # "Astana, Kazakhstan" or "Washington, D.C." would hide a city and its qualifier.
            row, own_key, role = standing[named]
            if named.kind == "county" and named.country == "US" and key != own_key:
                users *= BARE_COUNTY_SHARE
            hold(key, users, row, Role.OWN if key == own_key else role)
            for variant in variants:
                hold(variant, users * VARIANT_SHARE, row, role)
            if named.kind == "admin" and (admin := gazetteer().admin_row[row]) != row:
                hold(key, users * SEAT_SHARE, admin, Role.OTHER)
            for slip in _slips(key) if named.kind == "country" and name in named.main else ():
                phrases.add(slip)
                hold(slip, users * SLIP_SHARE, row, Role.OTHER)
    for named, (row, _, _) in standing.items():
        for code in [*named.short, *_EVERYDAY_CODES.get(named.country, []) * (named.kind == "country")]:
            codes[lookup_key(code)][row] = Holder(named.weight * code_rate(named) + 1, row, Role.CODE)
        if named.kind == "country":
            hold(flag(named.country), FLAG_USERS, row, Role.OTHER)
        for code in named.postcodes:
            if named.country == "US":
                hold(code, ZIP_CODE_USERS, row, Role.POSTCODE)
            elif tells_country(code):
                phrases.add(key := POSTAL + code.replace(" ", ""))
                hold(key, POSTCODE_USERS + named.weight / 100, row, Role.POSTCODE)
    for name, row in _wider_names(knowledge):
        phrases.add(key := lookup_key(name))
        hold(key, 1, row, Role.AREA)
        words[key] = WIDER_NAME_USERS
    for name in [*knowledge.everyday, *holders, *codes]:
        key = lookup_key(name)
        if users := ONE_CHARACTER_USERS if _is_too_short(key) else namesakes.word_users(name):
            words[key] = max(words.get(key, 0), users)
    _add_misspellings(holders, words, knowledge)
    for name, group in namesakes.holders.items():
        if not name.isascii() and (key := lookup_key(name)).isascii() and len(holders.get(key, ())) > 1:
            rows, rivals = {standing[named][0] for named in group}, holders[key].values()
            if max(rivals).row not in rows:
                holders[ACCENTED + name] = {
                    row: Holder(users * (1 if row in rows else OTHER_ACCENTS_SHARE), row, role)
                    for users, row, role in rivals
                }
                words[ACCENTED + name] = words.get(key, 0)
    merged = {
        key: [*holders.get(key, {}).values(), *codes.get(key, {}).values()]
        for key in {*holders, *codes}
        if key
    }
    return index_arrays(merged, {key: users for key, users in words.items() if key}, phrases)


def _wider_names(knowledge: Knowledge) -> Iterator[tuple[str, int]]:
    """Continents and informal regions, with the row of each country or admin that they may follow."""
    regions = {s.country: s for s in knowledge.named_places if s.kind == "country"}
    admins = [named for named in knowledge.named_places if named.kind == "admin"]
    regions |= {f"{admin.country}/{name}": admin for admin in admins for name in admin.main}
    for areas, names in knowledge.phrases["wider"].items():
        for region in filter(None, map(regions.get, areas.split("|"))):
            # "Newport, England" is a Newport in England, if there is one.
            yield from (
                (name, gazetteer().row_of(region.place))
                for name in names
                if f"{region.country}/{name}" not in regions
            )


def _add_misspellings(
    holders: dict[str, dict[int, Holder]], words: dict[str, float], knowledge: Knowledge
) -> None:
    """Add the clipped keys of well-known names, and the real words that those would otherwise catch."""
    clipped: dict[str, tuple[float, str]] = {}
    for key, group in holders.items():
        users = max((holder.users for holder in group.values()), default=0)
        if (
            is_well_known(users, len(key))
            and key.isalpha()
            and key < UNSPACED[0]
            and users > words.get(key, 0)
        ):
            for each in (key, *clippings(key)):
                clipped[each] = max(clipped.get(each, (0, "")), (users, key))
    for each, (users, key) in clipped.items():
        if each != key:
            holders[CLIPPED + each] = {row: h for row, h in holders[key].items() if h.users > users / 100}
    for key in {lookup_key(word) for listed in knowledge.words.values() for word in listed} - holders.keys():
        if len(key) > 5 and not clipped.keys().isdisjoint([key, *clippings(key)]):
            words.setdefault(key, 1)


def _standing(named: NamedPlace) -> tuple[int, str, Role]:
    """A subject's row, the key of its own name if it is that entry, and the role of its other names."""
    entry = gazetteer()[named.place]
    if name_key(entry.name) == name_key(next(iter(named.main))):
        return entry.row, lookup_key(next(iter(named.main))), Role.OTHER
    return entry.row, "", _ROLES.get(named.kind, Role.PART)


def _join_twins(standing: dict[NamedPlace, tuple[int, str, Role]]) -> None:
    """GeoNames lists some towns twice. The names of both then stand for the greater entry."""
    places, namesakes = gazetteer(), defaultdict[tuple[int, str], list[int]](list)
    for named in sorted(standing, key=lambda named: -named.weight):
        row, key, role = standing[named]
        if key and places.level[row] == CITY:
            greater = namesakes[places.admin_row[row], key]
            twin = next((other for other in greater if kilometres_between(places, row, other) < TWIN_KM), row)
            standing[named] = twin, key, role
            greater.append(twin)


def _is_too_short(key: str) -> bool:
    """One character of a script without spaces, or two of a syllabary, occur in any sentence."""
    return (len(key) == 1 and key >= "\u0e00") or (len(key) == 2 and "\u0e00" <= max(key) < "\u3400")


def _slips(key: str) -> Iterator[str]:
    """Misspellings of a country that `NameIndex.misspelt` cannot find: no final s, and l for a capital I."""
    if len(key) > 8 and key.endswith("s"):
        yield key[:-1]
    if len(key) > 4 and key.startswith("i"):
        yield f"l{key[1:]}"


def _keys(name: str) -> list[str]:
    """The key of a name, then those of its abbreviated and respelt forms."""
    return list(dict.fromkeys([lookup_key(name), *filter(None, _variant_keys(name))]))


def _variant_keys(name: str) -> Iterator[str]:
    if not name.isascii():
        yield lookup_key(name.translate(_DIGRAPHS))
    words = re.split("[ -]", name)
    if len(words) == 1:
        return
    yield lookup_key(name).replace(BREAK, "")
    forms = [words] + [[word for word in words if not _LINK.fullmatch(word)]] * (len(words) > 2)
    for form in forms:
        choices = [[word, *ABBREVIATIONS.get(word, ())] for word in form]
        # The shortest forms come first, since a name that is clipped is mostly clipped throughout.
        for spelling in islice(product(*(choice[::-1] for choice in choices)), MOST_VARIANTS):
            # After a town, "co" is Colorado.
            if spelling[-1:] not in [("co",), ("co.",)] and len(key := lookup_key(" ".join(spelling))) > 4:
                yield key
