"""Reads a place that someone states outright: in an option, a table's cell, a Twitter Place or a database.

Nothing here guesses. A text is a code, an id, a label, or whole names from the smallest up.
"""

import re
from collections.abc import Iterable, Sequence
from functools import cache, lru_cache

from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.lookup.names import Role, lookup_key, name_index
from carmen_seq2seq.places.gazetteer import ADMIN, COUNTRY, Entry, gazetteer
from carmen_seq2seq.places.labels import NO_PLACE, carmen_labels
from carmen_seq2seq.text import name_key, normalise

NOWHERE = ("-", "–", "—")
"""What people write in a table for "no place"."""
RIVAL_SHARE = 0.1
"""A state shares its name with another that this share of as many people mean by it."""
_ID = re.compile(r"(\d{1,3}(?:[,. ']\d{3})+|\d{1,12})(?:[.,]00?)?", re.ASCII)
"""A whole number, also as pandas and spreadsheets write one."""
_LABEL = re.compile(r"(?:\w\w,[^,]+,[^,]+|[^,]+,[^,]+,\w\w)")


def region_called(written: str) -> Entry | None:
    """The country or state with this code or name, such as GB, GBR, US-MI, Türkiye or "Punjab, India".

    Two letters, and a name that a country and a state share, mean the country. A name that several
    states share means none.
    """
    regions = _regions_called(written)
    return regions[0] if len(regions) == 1 else None


def region_code(region: Entry) -> str:
    """A country's or a state's ISO code. Where a state has none of its own, GeoNames' code, such as KE.05."""
    if region.level == "country":
        return region.country_code
    is_own = region.state_iso and _coded().get(region.state_iso.lower()) == region.row
    return region.state_iso if region.state_iso and is_own else f"{region.country_code}.{region.state_code}"


def region_codes(option: str, value: object) -> tuple[str, ...]:
    """The codes of one country or state, of several parted by commas, or of a collection."""
    several = value if isinstance(value, Iterable) else [value]
    if isinstance(value, str):
        several = re.split("[,;]", value)
        are_countries = all((part := region_called(name)) and part.level == "country" for name in several)
        several = [value] if region_called(value) and not are_countries else several
    codes = set()
    for written in several:
        regions = _regions_called(written) if isinstance(written, str) else []
        if not regions:
            raise OptionError(
                f"{option} takes countries and states, such as 'GB', 'US-MI' or ['GB', 'IE'], not {written!r}"
            )
        if regions[1:]:
            rivals = " or ".join(f"{region_code(region)} ({region.country})" for region in regions[:6])
            raise OptionError(f"{option}: {written.strip()!r} could be {rivals}: give the code")
        codes.add(region_code(regions[0]))
    return tuple(sorted(codes))


@lru_cache(maxsize=4096)
def _regions_called(written: str) -> list[Entry]:
    plain, places = normalise(written), gazetteer()
    if (row := _coded().get(plain.replace("_", "-"))) is not None:
        return [places.entry(row)]
    for name, *around in ([plain], plain.split(",")):
        deepest = ADMIN if around or len(name_key(name)) != 2 or not name.isascii() else COUNTRY
        users = {
            row: users
            for row, users in _users(name, codes=ADMIN if around and len(name) > 2 else COUNTRY).items()
            if places.level[row] <= deepest and _lies_in(row, around)
        }
        if likely := [row for row in users if users[row] >= RIVAL_SHARE * max(users.values())]:
            countries = [row for row in likely if places.level[row] == COUNTRY]
            return list(map(places.entry, countries[:1] or likely))
    return []


def place_written(written: str) -> int | None:
    """The id of the place to report, or None for no place. Raises if it is unknown or ambiguous."""
    plain, places = normalise(written), gazetteer()
    if plain in ("", *NOWHERE, NO_PLACE.lower()):
        return None
    if number := _ID.fullmatch(plain):
        if (place := int(re.sub(r"\D", "", number[1]))) not in places:
            raise InputError(f"{place} is not in the gazetteer; for a hamlet, give its county or state")
        return places.reported(places[place]).id
    if len(plain) > 2 and (row := _coded().get(plain)) is not None and not rows_called(plain)[0]:
        return places.ids[row]
    names = [name for name in plain.split(",") if name_key(name)]
    found = _named(names) if names else []
    if len(found) != 1 and _LABEL.fullmatch(plain.replace(", ", ",")):
        labelled = carmen_labels().place_written(written)
        found = [places.reported(places[labelled]).id] if labelled else found
    if not found:
        raise InputError(
            f"no entry is called {written!r}: write 'City, State, Country' with the gazetteer's names "
            "(as `carmen-seq2seq locate` prints them), a GeoNames id, or - for no place"
        )
    if len(found) > 1:
        rivals = "; ".join(map(describe, found[:6])) + ("; ..." if found[6:] else "")
        raise InputError(f"{written!r} could be {rivals}: add its state and country, or give the id")
    return found[0]


def describe(place: int | None) -> str:
    if place is None:
        return "no place"
    entry = gazetteer()[place]
    return f"{entry.full_name} ({entry.level} {place})"


def rows_called(name: str) -> tuple[list[int], list[int]]:
    """The rows that have a normalised name as their own, and those that go by it at all. Greatest first."""
    every, key, texts = list(_users(name)), name_key(name), gazetteer().texts
    return [row for row in every if key in map(name_key, texts(row)[::2])], every


def entries_called(name: str) -> list[Entry]:
    return list(map(gazetteer().entry, rows_called(normalise(name))[0]))


def _named(names: list[str]) -> list[int]:
    places = gazetteer()
    own, every = ([row for row in rows if _lies_in(row, names[1:])] for rows in rows_called(names[0]))
    # A village does not make a city's name ambiguous, and nor does a county that is named after the city.
    rows = [row for row in own if places.in_carmen[row]] or own
    if (region := region_called(names[0])) and not (names[1:] or any(map(places.in_carmen.__getitem__, own))):
        rows = [region.row] if len(name_key(names[0])) > 2 or region.row in every else []
    entries = list(map(places.entry, rows or every))
    cities = {places.admin_row[entry.row] for entry in entries if entry.level == "city"}
    entries = [e for e in entries if e.level != "county" or places.admin_row[e.row] not in cities]
    return sorted({places.reported(entry).id for entry in entries})


def _users(name: str, codes: int = -1) -> dict[int, float]:
    """How many people mean each row by a name, most first. Abbreviations count down to the level `codes`."""
    found, level, users = name_index().get(lookup_key(name)), gazetteer().level, dict[int, float]()
    for count, row, role in (found.as_code or found).holders if found else ():
        if role <= Role.OTHER or (role == Role.CODE and level[row] <= codes):
            users.setdefault(row, count)
    return users


def _lies_in(row: int, names: Sequence[str]) -> bool:
    """Whether each name, in turn, is that of a still larger place around the one in this row."""
    above = gazetteer().ancestors(gazetteer().entry(row))
    return all(any(_goes_by(larger, name.strip()) for larger in above) for name in names)


def _goes_by(entry: Entry, name: str) -> bool:
    written = (*gazetteer().texts(entry.row), entry.state_iso if entry.level == "admin" else None)
    return name_key(name) in map(name_key, filter(None, written)) or entry.row in _users(name, codes=ADMIN)


@cache
def _coded() -> dict[str, int]:
    """Rows by ISO's codes for countries and states, and by GeoNames' for states, in lower case."""
    places, coded = gazetteer(), dict[str | None, int]()
    for country in places.at_level("country"):
        coded[country.country_code] = coded[country.country_iso3] = country.row
    for state in places.at_level("admin"):
        coded[f"{state.country_code}.{state.state_code}"] = state.row
        coded.setdefault(state.state_iso, state.row)
    return {code.lower(): row for code, row in coded.items() if code}
