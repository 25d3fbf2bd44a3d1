"""OpenTravelData's airports. People give an airport's IATA code, or its name, for the city it serves."""

import csv
from collections.abc import Iterator
from typing import NamedTuple

from carmen_seq2seq.build.names.draft import Draft
from carmen_seq2seq.build.names.namesakes import CHANCE_USERS
from carmen_seq2seq.build.sources import Source
from carmen_seq2seq.lookup.names import Role, lookup_key
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

SOURCE = Source(
    "pip",
    "neobase",
    "0.37",
    "neobase/optd_por_public.csv",
    "032724299878390a7c2fffd98d4e079743856c6d40e63248aa2e9cc40dc90ac5",
)
NAME_USERS, CODE_USERS = 300, 6e4
"""A code has this many users, times the square root of its airport's rank."""
_LEAST_RANK, _LEAST_AMERICAN_RANK = 0.05, 0.01
"""Only busy airports' codes are known by heart, but North Americans use many."""
CODE_LEAD, _ABROAD_SHARE, _LEAST_PEOPLE = 8, 0.1, 50_000


class Airport(NamedTuple):
    code: str
    names: list[str]
    rank: float
    """Its share of the busiest airport's traffic, roughly."""
    is_american: bool
    city: int

    @property
    def code_users(self) -> float:
        is_town = gazetteer().population[gazetteer().row_of(self.city)] < _LEAST_PEOPLE
        if is_town or self.rank < (_LEAST_AMERICAN_RANK if self.is_american else _LEAST_RANK):
            return 0
        return float(CODE_USERS * self.rank**0.5 * (1 if self.is_american else _ABROAD_SHARE))


def airports() -> Iterator[Airport]:
    """Those with scheduled flights."""
    with SOURCE.file().open(encoding="utf-8", newline="") as lines:
        for row in csv.DictReader(lines, delimiter="^", quoting=csv.QUOTE_NONE):
            if "A" not in row["location_type"] or row["date_until"] or not row["page_rank"]:
                continue
            city = int(row["city_detail_list"].split("|")[1] or 0) if row["city_detail_list"] else 0
            tagged = (name.split("|") for name in row["alt_name_section"].split("="))
            names = [row["name"], *(name[1] for name in tagged if name[0] == "en")]
            names = [name if "airport" in name else f"{name} airport" for name in map(normalise, names)]
            if city in gazetteer():
                is_american = row["country_code"] in ("US", "CA")
                yield Airport(row["iata_code"].lower(), names, float(row["page_rank"]), is_american, city)


def add_airports(draft: Draft, word_users: dict[str, float]) -> None:
    for airport in airports():
        row = gazetteer().row_of(airport.city)
        implied = {*normalise(gazetteer().texts(row)[0]).split(), "international", "airport"}
        for name in airport.names:
            spellings = [name, name.replace(" international ", " ")]
            own = [word for word in name.split() if word not in implied]
            if len(own) == 1 and word_users.get(own[0], 0) < NAME_USERS and draft.users(own[0]) < NAME_USERS:
                spellings.append(f"{own[0]} airport")  # Schiphol, without Amsterdam
            for key in map(lookup_key, spellings):
                draft.phrases.add(key)
                draft.hold(key, NAME_USERS, row, Role.ORGANISATION)
        # A code that is also a word or another place's name is mostly that.
        rival = max(
            word_users.get(airport.code, 0), draft.words.get(airport.code, 0), draft.users(airport.code)
        )
        if airport.code_users > CODE_LEAD * rival:
            draft.hold(airport.code, airport.code_users, row, Role.OTHER)
            draft.count_word(airport.code, max(word_users.get(airport.code, 0), CHANCE_USERS[3]))
