"""Reads a place that someone states outright: in an option, a table's cell, a Twitter Place or a database.

Nothing here guesses. A text is a code, an id, a label, or whole names from the smallest up.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, lru_cache
from itertools import chain

import numpy as np
from carmen.location import Location

from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.lookup.names import Role, lookup_key, name_index
from carmen_seq2seq.match import Level
from carmen_seq2seq.places.gazetteer import (
    ADMIN,
    CITY,
    COUNTRY,
    COUNTY,
    LEVELS,
    STEPS_PER_DEGREE,
    Entry,
    gazetteer,
)
from carmen_seq2seq.places.labels import NO_PLACE, carmen_labels
from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.text import core_name, name_key, normalise

NOWHERE = ("-", "–", "—")
"""What people write in a table for "no place"."""
RIVAL_SHARE = 0.1
"""A state shares its name with another that this share of as many people mean by it."""
SAME_CITY_MILES = 25
"""Two sources that put a city of one name this near each other mean the same city."""
MARGIN_DEGREES = 0.15
"""A namesake this near a box is the place in it. Twitter and GeoNames draw cities differently."""
_NAMES = frozenset({Role.OWN, Role.OTHER})
"""The roles of a name for the whole place, and not for a part of it."""
_ID = re.compile(r"(\d{1,3}(?:[,. ']\d{3})+|\d{1,12})(?:[.,]00?)?", re.ASCII)
"""A whole number, also as pandas and spreadsheets write one."""
_LABEL = re.compile(r"\w\w ?,[^,]+,[^,]+|[^,]+,[^,]+, ?\w\w")
"""The shape of a label, in either order. The labels are slow to load."""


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
        if region_called(value) and all(several) and not are_countries:  # such as "Michigan, USA"
            several = [value]
    codes = set()
    for written in several:
        regions = _regions_called(written) if isinstance(written, str) else []
        if not regions:
            raise OptionError(
                f"{option} takes countries and states, such as 'GB', 'US-MI' or ['GB', 'IE'], not {written!r}"
            )
        if regions[1:]:
            rivals = " or ".join(f"{region_code(region)} ({region.country})" for region in regions[:6])
            raise OptionError(f"{option}: {written!r} could be {rivals}: give the code")
        codes.add(region_code(regions[0]))
    return tuple(sorted(codes))


def state_called(written: str, country_code: str) -> Entry | None:
    """The state of a country that has this name, abbreviation, GeoNames code or ISO code."""
    plain, places = normalise(written), gazetteer()
    code = plain.removesuffix(".0")  # A spreadsheet saves the code 06 as 6, and pandas as 6.0.
    codes = (plain, *(f"{country_code.lower()}.{code.zfill(digits)}" for digits in (1, 2, 3)))
    states = chain(
        (places.entry(_coded()[code]) for code in codes if code in _coded()),
        _spelt_like(plain, "admin", country_code),
        map(places.entry, _users(plain, codes=ADMIN)),
    )
    return next((e for e in states if e.level == "admin" and e.country_code == country_code), None)


@lru_cache(maxsize=4096)
def _regions_called(written: str) -> list[Entry]:
    plain, places = normalise(written), gazetteer()
    if (row := _coded().get(plain)) is not None:
        return [places.entry(row)]
    for name, *around in ([plain], plain.split(",")):
        deepest = COUNTRY if not around and name.isascii() and len(name_key(name)) == 2 else ADMIN
        users = {
            row: users
            for row, users in _users(name, codes=COUNTRY).items()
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
        return places.reported_id(place)
    if _LABEL.fullmatch(plain) and (labelled := carmen_labels().place_written(written)):
        return places.reported_id(labelled)
    found = _ids_named(plain)
    if not found:
        raise InputError(
            f"no entry is called {written!r}: write 'City, State, Country' with the gazetteer's names "
            "(as `carmen-seq2seq locate` prints them), a GeoNames id, or - for no place"
        )
    if len(found) > 1:
        rivals = "; ".join(map(describe, found[:6])) + ("; ..." if found[6:] else "")
        raise InputError(f"{written!r} could be {rivals}: add its state and country, or give the id")
    return found[0]


def may_mean(written: str, entry: Entry) -> bool:
    """Whether names from the smallest up fit a place, though they may fit others too."""
    names = normalise(written).split(",")
    fits = _rows_called(names[0], names[1:])
    return written == entry.full_name or entry.row in chain(*fits, _rows_once_called(names))


def describe(place: int | None) -> str:
    if place is None:
        return "no place"
    entry = gazetteer()[place]
    return f"{entry.full_name} ({entry.level} {place})"


def entries_called(name: str, level: Level, country_code: str | None = None) -> list[Entry]:
    """The entries of a level that go by a name: first those whose own name it is, and the greatest first."""
    places, rows = gazetteer(), chain(*_rows_called(normalise(name), country_code=country_code))
    return [places.entry(row) for row in rows if LEVELS[places.level[row]] == level]


def entry_in_box(name: str, box: tuple[float, float, float, float], country_code: str | None) -> Entry | None:
    """The city or county of this name in a box of west, south, east and north. An own name counts most."""
    places, (west, south, east, north), ranked = gazetteer(), box, []
    for row, role in name_index().rows(lookup_key(normalise(name))):
        up = abs(places.latitude[row] / STEPS_PER_DEGREE - (south + north) / 2)
        if up > (north - south) / 2 + MARGIN_DEGREES or role not in _NAMES:
            continue
        across = abs(places.longitude[row] / STEPS_PER_DEGREE - (west + east) / 2)
        if across <= (east - west) / 2 + MARGIN_DEGREES and places.level[row] >= (CITY if role else COUNTY):
            ranked.append((role, -places.level[row], -places.population[row], up + across, row))
    for _, _, _, _, row in sorted(ranked):
        if country_code in (None, (entry := places.entry(row)).country_code):
            return entry
    return None


def region_of_location(location: Location) -> Entry | None:
    """What the country field of one of Carmen's locations names. Its code may be missing or wrong."""
    return region_called(location.country or "") or region_called(location.countrycode or "")


def entry_of_location(location: Location) -> Entry | None:
    """The entry that a location of any database stands for, or else its state or its country."""
    if (region := region_of_location(location)) is None:
        return None
    country, name = region.country_code, location.city or location.county or ""
    admin = state_called(location.state, country) if location.state else None
    for entry in _spelt_like(name, "city" if location.city else "county", country) if name else ():
        if location.city and location.latitude:
            apart = miles(location.latitude, location.longitude, entry.latitude or 0, entry.longitude or 0)
            if apart < SAME_CITY_MILES:
                return entry
        elif not location.state or entry.state_id in (admin and admin.id, None):
            return entry
    return admin or region


def _spelt_like(name: str, level: Level, country_code: str) -> Iterator[Entry]:
    """The entries called so, then those whose names differ only in words such as "province"."""
    yield from entries_called(name, level, country_code)
    yield from map(gazetteer().entry, _by_core_name(level, country_code).get(core_name(name), ()))


@cache
def _by_core_name(level: Level, country_code: str) -> dict[str, list[int]]:
    """A country's rows by the gazetteer's own names. Unlike the name index, it has abolished regions."""
    places, named, country = gazetteer(), defaultdict(list), _coded()[country_code.lower()]
    is_kind = (places.arrays["level"] == LEVELS.index(level)) & np.equal(places.country_row, country)
    for row in np.flatnonzero(is_kind).tolist():
        for name in _spellings(row):
            named[core_name(name)].append(row)
    return named


def _ids_named(plain: str) -> list[int]:
    """What names from the smallest up can mean. Own names count first, then regions' codes, then others."""
    places, names = gazetteer(), [name for name in plain.split(",") if name_key(name)]
    if not names:
        return []
    own, other = _rows_called(names[0], names[1:])
    own = own or _rows_once_called(names)
    # Two letters may as well be a state's code as a country's.
    regions = [region.row for region in _regions_called(plain) if len(plain) > 2 or region.row in other]
    # A village does not make a city's name ambiguous, and nor does a region that is named after the city.
    rows = [row for row in own if places.in_carmen[row]] or regions or own or other
    cities = {places.admin_row[row] for row in rows if places.level[row] == CITY}
    rows = [r for r in rows if places.level[r] in (COUNTRY, CITY) or places.admin_row[r] not in cities]
    if names[1:]:
        rows = [row for row in rows if normalise(places.entry(row).full_name) == plain] or rows
    return sorted({places.ids[places.reported_row(row)] for row in rows})


def _rows_once_called(names: list[str]) -> list[int]:
    """For tables from before a reform: abolished regions, and places that have lost the state named."""
    if not (names[1:] and (country := region_called(names[-1]))):
        return []
    places = gazetteer()

    def spelt(name: str, *levels: Level) -> list[int]:
        rows = (
            row for at in levels for row in _by_core_name(at, country.country_code).get(core_name(name), ())
        )
        return [row for row in rows if _is_spelt(row, name)]

    around = [
        name for name in names[1:] if all(places.current_row(row) == row for row in spelt(name, "admin"))
    ]
    rows = spelt(names[0], "admin", "county", "city")
    return [row for row in rows if _lies_in(row, around) or (around[1:] and not places.entry(row).state)]


def _spellings(row: int) -> Iterator[str]:
    """The names under which GeoNames and Carmen's database show a place."""
    return filter(None, gazetteer().texts(row)[::2])


def _is_spelt(row: int, name: str) -> bool:
    return name_key(name) in map(name_key, _spellings(row))


def _rows_called(
    name: str, around: Sequence[str] = (), country_code: str | None = None
) -> tuple[list[int], list[int]]:
    """The rows that have a name as their own, and the others that go by it."""
    rows = [row for row in _users(name) if _lies_in(row, around, country_code)]
    own = [row for row in rows if _is_spelt(row, name)]
    return own, [row for row in rows if row not in own]


def _users(name: str, *, codes: int = -1) -> dict[int, float]:
    """How many people mean each row by a name, most first. Abbreviations count down to the level `codes`."""
    found, level = name_index().get(lookup_key(name)), gazetteer().level
    users: dict[int, float] = {}
    for count, row, role in (found.as_code or found).holders if found else ():
        if role in _NAMES or (role == Role.CODE and level[row] <= codes):
            users.setdefault(row, count)
    return users


def _lies_in(row: int, names: Sequence[str], country_code: str | None = None) -> bool:
    """Whether a row is in the country, and each name in turn is that of a still larger place around it."""
    places = gazetteer()
    if country_code and places.entry(places.country_row[row]).country_code != country_code:
        return False
    above = _rows_above(row)
    return all(any(_goes_by(larger, name) for larger in above) for name in names)


def _rows_above(row: int) -> Iterator[int]:
    """A district's city, then the place's own regions, which may not be that city's."""
    places = gazetteer()
    if places.level[places.parent[row]] == CITY:
        yield places.parent[row]
    while places.level[row] != COUNTRY:
        yield (row := places.county_row[row] if places.level[row] == CITY else places.parent[row])


@lru_cache(maxsize=1 << 14)
def _goes_by(row: int, name: str) -> bool:
    plain, spellings = normalise(name), map(name_key, filter(None, gazetteer().texts(row)))
    return row in _users(plain, codes=ADMIN) or row == _coded().get(plain) or name_key(plain) in spellings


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
