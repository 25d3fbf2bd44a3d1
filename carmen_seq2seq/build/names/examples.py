"""Examples for the generator of what only the index holds in full: ZIP codes, villages, organisations."""

import zlib

from carmen_seq2seq.build.names.knowledge import Kind, Knowledge, NamedPlace
from carmen_seq2seq.build.names.organisations import SCHOOL_USERS, organisations
from carmen_seq2seq.lookup.names import ZIP_CODE_USERS, Role, lookup_key, name_index
from carmen_seq2seq.places.gazetteer import gazetteer

VILLAGES_ONE_IN, ORGANISATIONS_ONE_IN = 12, 3


def add_examples(knowledge: Knowledge) -> None:
    places, index = gazetteer(), name_index()
    entries: dict[int, NamedPlace] = {}
    for named in knowledge.named_places:
        if (named.kind if named.kind != "town" else "city") == places[named.place].level:
            entries.setdefault(places.row_of(named.place), named)
    known = {lookup_key(name) for named in knowledge.named_places for name in named.main}

    def add(row: int, kind: Kind, name: str, users: float) -> None:
        if parent := entries.get(row):
            knowledge.named_places.append(parent.holding(kind, name, round(users, 1)))

    for key in sorted(index.keys()):
        if len(key) == 5 and key.isdigit() and (name := index.get(key)) and name.holders:
            users, row, _ = name.holders[0]
            if users >= ZIP_CODE_USERS and row in entries:
                entries[row].postcodes.append(key)
        elif key.isalpha() and _is_drawn(key, VILLAGES_ONE_IN) and key not in known:
            name = index.get(key)
            if (
                name
                and not (name.is_word or name.is_phrase)
                and name.holders[0].role in (Role.AREA, Role.PART)
            ):
                add(name.holders[0].row, "town", key, name.holders[0].users)
    for each in organisations():
        if lookup_key(each.name) not in known and _is_drawn(each.name, ORGANISATIONS_ONE_IN):
            add(places.row_of(each.place), "organisation", each.name, min(each.users, SCHOOL_USERS / 2))


def _is_drawn(name: str, one_in: int) -> bool:
    return zlib.crc32(name.encode()) % one_in == 0
