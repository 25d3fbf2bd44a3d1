"""The Research Organization Registry's institutions, each with the town that is its seat."""

import csv
import lzma
import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from carmen_seq2seq.build.names.draft import VARIANT_SHARE, Draft
from carmen_seq2seq.lookup.names import Role, lookup_key
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.resources import data_path
from carmen_seq2seq.text import UNSPACED, normalise

FILE = "wordlists/ror_organisations.csv.xz"
SCHOOL_USERS, OTHER_USERS, ACRONYM_USERS = 2000, 300, 40
COMMON_USES = 50
"""A word that the names of this many organisations have says what kind they are, and not which."""
_LONG_NAME, _SHORTEST_ACRONYM = 5, 5
_BRANCH = re.compile(r" \([^()]+\)$")
"""The registry lists a company once for each country, which it adds in brackets."""
_WORDS = re.compile(rf"[{UNSPACED}]{{2}}$|[^\W{UNSPACED}]{{3,}}")
"""A name without spaces says its kind in its last characters, as with 大学."""
_LINKS = frozenset(
    ["the", "and", "for", "des", "der", "del", "für", "und", "los", "las", "van", "new", "all", "one"]
)


class Organisation(NamedTuple):
    name: str
    users: float
    place: int


def organisations() -> Iterator[Organisation]:
    """Each name that says what kind of thing it is, and which: not Apple, nor Institute of Physics."""
    places = gazetteer()
    with lzma.open(data_path(FILE), "rt", encoding="utf-8", newline="") as lines:
        rows = list(csv.DictReader(lines))
    names = [
        [normalise(_BRANCH.sub("", name)) for name in (row["name"], *row["other_names"].split("|")) if name]
        for row in rows
    ]
    uses = Counter(word for group in names for word in {*_WORDS.findall(" ".join(group)), *_ends(group)})
    seats = Counter(name for group in names for name in set(group))
    for row, group in zip(rows, names, strict=True):
        if not row["geonames_id"] or (place := int(row["geonames_id"])) not in places:
            continue
        town = places[place]
        around = set(_WORDS.findall(normalise(f"{town.name} {town.state or ''} {town.country}")))
        is_school = "education" in row["types"]
        for name in dict.fromkeys(group):
            words = [word for word in _WORDS.findall(name) if word not in _LINKS]
            common = [word for word in words if uses[word] >= COMMON_USES and word not in around]
            is_distinct = (
                len(common) < len(words)
                or len(words) >= _LONG_NAME
                or (name[-1] >= UNSPACED[0] and len(name) > 3)
            )
            is_chain = "company" in row["types"] and seats[name] > 1
            if common and is_distinct and not is_chain and "," not in name:
                yield Organisation(name, SCHOOL_USERS if is_school else OTHER_USERS, place)
        for acronym in row["acronyms"].split("|") if is_school else ():
            if len(acronym) >= _SHORTEST_ACRONYM and acronym.isalpha() and acronym.isascii():
                yield Organisation(acronym.lower(), ACRONYM_USERS, place)


def _ends(names: list[str]) -> list[str]:
    return [name[-2:] for name in names if name >= UNSPACED[0]]


def add_organisations(draft: Draft, word_users: dict[str, float]) -> None:
    """A name that a place has is left to that place."""
    for name, users, place in organisations():
        key, row = lookup_key(name), gazetteer().row_of(place)
        is_taken = any(holder.role != Role.ORGANISATION for holder in draft.holders.get(key, {}).values())
        if name.isalpha() and name.isascii() and (is_taken or key in word_users):
            continue
        if is_taken and draft.users(key) > users / 10:
            continue
        if users == SCHOOL_USERS and name.isascii() and name.count(" ") < 5:
            draft.hold_name(name, users, row, Role.ORGANISATION)
            continue
        for share, spelling in ((1, key), (VARIANT_SHARE, lookup_key(name.removeprefix("the ")))):
            draft.phrases.update(() if name.isalnum() else [spelling])
            draft.hold(spelling, users * share, row, Role.ORGANISATION)
