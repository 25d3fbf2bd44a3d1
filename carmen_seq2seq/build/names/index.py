"""The look-up's index of names, made from what the generator knows, so that the two agree."""

from collections import defaultdict
from itertools import chain

import numpy as np

from carmen_seq2seq.build.gazetteer.sources import countries
from carmen_seq2seq.build.names import world
from carmen_seq2seq.build.names.draft import VARIANT_SHARE, Draft
from carmen_seq2seq.build.names.geonames import CITY_POPULATION
from carmen_seq2seq.build.names.keys import keys_of, with_other_articles
from carmen_seq2seq.build.names.knowledge import Knowledge, NamedPlace
from carmen_seq2seq.build.names.namesakes import Namesakes, code_rate
from carmen_seq2seq.build.names.postcodes import tells_country
from carmen_seq2seq.build.names.slips import add_slips
from carmen_seq2seq.lookup.names import ACCENTED, POSTAL, Holder, Role, lookup_key
from carmen_seq2seq.lookup.support import kilometres_between
from carmen_seq2seq.places.gazetteer import ADMIN, CITY, COUNTY, gazetteer
from carmen_seq2seq.text import core_name, name_key

SEAT_SHARE = 0.1
"""An admin that is answered as its city, such as Tokyo, still holds its names, to qualify its other towns."""
OTHER_ACCENTS_SHARE = 0.1
"""How often a name is written with accents that it does not have."""
PLAIN_WORD_SHARE = 0.3
"""How often a word is written without its accents."""
BARE_COUNTY_SHARE = 0.1
"""Americans seldom leave out the word County."""
ARTICLE_SHARE = 0.05
LEAST_ADMIN_USERS = 40
LARGE_TOWN, RARE_WORD_USERS, LARGE_TOWN_WORDINESS = 50_000, 1000, 0.08
"""A capital or a town this large is not doubted for a word that fewer users write than this."""
WEAK_NAME_USERS, TRANSLATION_LEAD = 5000, 10
USERS_PER_MENTION, TRANSLATION_SHARE = 50, 0.3
TWIN_KM = 5
POSTCODE_USERS, ONE_CHARACTER_USERS = 2000, 1e6
_EVERYDAY_CODES = {"US": ["usa", "us"], "GB": ["uk"], "ZA": ["sa", "rsa"]}
_ROLES = {"admin": Role.OTHER, "county": Role.OTHER, "region": Role.AREA, "organisation": Role.ORGANISATION}

Standing = dict[NamedPlace, tuple[int, str, Role]]
"""Each named place's row, the key of its own name if it is that entry, and the role of its other names."""


def draft_of(knowledge: Knowledge) -> Draft:
    draft, namesakes = Draft(), Namesakes(knowledge)
    standing = {named: _standing(named) for named in knowledge.named_places}
    _join_twins(standing)
    _add_names(draft, namesakes, standing, knowledge)
    _add_region_words(draft, standing)
    _add_codes(draft, standing)
    _add_words(draft, namesakes, knowledge)
    _trust_large_towns(draft, standing)
    world.add_countries(draft, knowledge)
    world.add_wider_regions(draft, knowledge)
    _add_accented(draft, namesakes, standing, knowledge)
    return draft


def finished(draft: Draft, knowledge: Knowledge) -> dict[str, np.ndarray]:
    add_slips(draft, set(chain(*knowledge.words.values())))
    return draft.arrays()


def _add_names(draft: Draft, namesakes: Namesakes, standing: Standing, knowledge: Knowledge) -> None:
    arabic = {code for code, country in knowledge.countries.items() if country.language == "ar"}
    translations: set[tuple[str, int]] = set()
    usual: set[tuple[str, int]] = set()
    for name in namesakes.holders:
        key, *variants = keys = keys_of(name)
        draft.phrases.update(() if name.isalnum() else keys)
        for named, users in namesakes.ranked_holders(name).items():
            if "," in name and (named.kind == "admin" or name not in named.main | named.nick):
                continue  # "Astana, Kazakhstan" or "Washington, D.C." would hide a city and its qualifier.
            row, own_key, role = standing[named]
            if named.kind == "county" and named.country == "US" and key != own_key:
                users *= BARE_COUNTY_SHARE
            elif named.kind == "admin" and len(key) > 4:
                users = max(users, LEAST_ADMIN_USERS)
            draft.hold(key, users, row, Role.OWN if key == own_key else role)
            (translations if name in named.other else usual).add((key, row))
            for variant in variants:
                draft.hold(variant, users * VARIANT_SHARE, row, role)
            if named.kind == "admin" and (admin := gazetteer().admin_row[row]) != row:
                draft.hold(key, users * SEAT_SHARE, admin, Role.OTHER)
            if named.country in arabic and named.kind in ("admin", "city"):
                for variant in with_other_articles(name):
                    draft.phrases.add(variant)
                    draft.hold(variant, users * ARTICLE_SHARE, row, role)
    for key in [key for key in draft.phrases if key.startswith("the") and key[3:] in draft.phrases]:
        for bare in list(draft.holders.get(key[3:], {}).values()) if key in draft.holders else ():
            if bare.role == Role.OTHER:  # A nickname is the same with an article.
                draft.hold(key, bare.users * ARTICLE_SHARE, bare.row, bare.role)
    _put_own_names_first(draft, translations - usual)


def _put_own_names_first(draft: Draft, translations: set[tuple[str, int]]) -> None:
    """A city's own name outranks a translation of another's, unless far more users write that."""
    places = gazetteer()
    for key, group in draft.holders.items():
        if len(group) < 2 or (top := max(group.values())).role != Role.OTHER or places.level[top.row] != CITY:
            continue
        if key in name_key(places.texts(top.row)[0]):
            continue  # It is no translation, but a short form, as Halle is of Halle (Saale).
        for users, row, role in sorted(group.values(), reverse=True):
            if (
                role == Role.OWN
                and places.population[row] >= CITY_POPULATION
                and places.reported_row(row) == row
            ):
                is_translation = (key, top.row) in translations and top.users < TRANSLATION_LEAD * users
                if is_translation or top.users < WEAK_NAME_USERS:
                    group[top.row] = top._replace(users=users / 3)
                break


def _add_region_words(draft: Draft, standing: Standing) -> None:
    """English calls any admin a region, as in "Tula Region", or a province, unless a county is that."""
    places, taken = gazetteer(), set(draft.holders)
    for named, (row, _, _) in standing.items():
        if named.kind != "admin" or places.level[row] != ADMIN:
            continue
        for name in (*named.main, *named.other):
            key = lookup_key(name)
            holders = draft.holders.get(key, {})
            if row not in holders or not key.isascii() or len(key) < 4 or lookup_key(core_name(name)) != key:
                continue
            has_county = any(
                places.level[each] == COUNTY and places.admin_row[each] == row for each in holders
            )
            for word in ("region",) if has_county else ("region", "province"):
                if key + word not in taken:
                    draft.phrases.add(key + word)
                    draft.hold(key + word, holders[row].users * VARIANT_SHARE, row, Role.OTHER)


def _add_codes(draft: Draft, standing: Standing) -> None:
    for named, (row, _, _) in standing.items():
        for code in [*named.short, *_EVERYDAY_CODES.get(named.country, []) * (named.kind == "country")]:
            draft.codes[lookup_key(code)][row] = Holder(named.weight * code_rate(named) + 1, row, Role.CODE)
        for code in filter(tells_country, named.postcodes):
            draft.phrases.add(key := POSTAL + code.replace(" ", ""))
            draft.hold(key, POSTCODE_USERS + named.weight / 100, row, Role.POSTCODE)


def _add_words(draft: Draft, namesakes: Namesakes, knowledge: Knowledge) -> None:
    for key in {*draft.holders, *draft.codes}:
        draft.count_word(key, ONE_CHARACTER_USERS if _is_too_short(key) else namesakes.word_users(key))
    for word in knowledge.everyday:
        key = lookup_key(word)
        draft.phrases.update(() if word.isalnum() else [key])
        users = namesakes.word_users(word) * (PLAIN_WORD_SHARE if _loses_accents(word, key) else 1)
        draft.count_word(key, ONE_CHARACTER_USERS if _is_too_short(key) else users)


def _trust_large_towns(draft: Draft, standing: Standing) -> None:
    """Word counts include a town's own mentions, so a low count says nothing against a large town."""
    capitals = {(code, lookup_key(facts["capital"].lower())) for code, facts in countries().items()}
    for named, (row, key, _) in standing.items():
        is_large = gazetteer().population[row] >= LARGE_TOWN or (named.country, key) in capitals
        for each in map(lookup_key, (*named.main, *named.local, *named.other)) if is_large else ():
            word, group = draft.words.get(each, 0), sorted(draft.holders.get(each, {}).values(), reverse=True)
            if not (len(each) > 3 and 0 < word < RARE_WORD_USERS and group and group[0].row == row):
                continue
            users = group[0].users
            is_sole = all(rival.users < users / 5 for rival in group[1:])
            if each != key and len(each) > 5 and word < users and is_sole:
                users = max(users, min(USERS_PER_MENTION * word, TRANSLATION_SHARE * named.weight))
                draft.hold(each, users, row, group[0].role)
            if each == key or (len(each) > 5 and word < users):
                draft.words[each] = min(word, users * LARGE_TOWN_WORDINESS)


def _add_accented(draft: Draft, namesakes: Namesakes, standing: Standing, knowledge: Knowledge) -> None:
    """Give a spelling a key of its own where its accents tell it from a greater name, or from a word."""
    for name in {*namesakes.holders, *knowledge.everyday}:
        if name.isascii() or not _loses_accents(name, key := lookup_key(name)) or key not in draft.holders:
            continue
        rows = {standing[named][0] for named in namesakes.holders.get(name, ())}
        holders = {
            row: Holder(users * (1 if row in rows else OTHER_ACCENTS_SHARE), row, role)
            for users, row, role in draft.holders[key].values()
        }
        plain_word = draft.words.get(key, 0)
        word = max(knowledge.everyday.get(name, 0), plain_word * OTHER_ACCENTS_SHARE**2)
        is_other_word = max(word, plain_word) > 0.1 * max(holders.values()).users
        if is_other_word or max(draft.holders[key].values()).row not in rows:
            draft.holders[ACCENTED + name], draft.words[ACCENTED + name] = holders, word


def _loses_accents(name: str, key: str) -> bool:
    return key.isascii() and not name.isascii()


def _standing(named: NamedPlace) -> tuple[int, str, Role]:
    places, name = gazetteer(), next(iter(named.main))
    row = places.row_of(named.place)
    if name_key(places.texts(row)[0]) == name_key(name):
        return row, lookup_key(name), Role.OTHER
    return row, "", _ROLES.get(named.kind, Role.PART)


def _join_twins(standing: Standing) -> None:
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
