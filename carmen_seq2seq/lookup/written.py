"""Reads a place as people give one in a table: a GeoNames id, a label, or names from the smallest up."""

import re

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.lookup.names import Role, places_called
from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.places.labels import NO_PLACE, carmen_labels
from carmen_seq2seq.text import name_key, normalise

_NOWHERE = ("", "-", "–", "—", NO_PLACE.lower())
_ID = re.compile(r"(\d{1,3}(?:[,. ']\d{3})+|\d{1,12})(?:[.,]00?)?", re.ASCII)
"""A whole number, also as pandas and spreadsheets write one."""
_EVERYDAY_CODES = {"US": "usa", "GB": "uk", "AE": "uae"}


def place_written(written: str) -> int | None:
    """The id of the place to report, or None for no place. Raises if it is unknown or ambiguous."""
    plain, places = normalise(written), gazetteer()
    if plain in _NOWHERE:
        return None
    if number := _ID.fullmatch(plain):
        if (place := int(re.sub(r"\D", "", number[1]))) not in places:
            raise InputError(f"{place} is not in the gazetteer; for a hamlet, give its county or state")
        return places.reported(places[place]).id
    if labelled := carmen_labels().place_written(written):
        return places.reported(places[labelled]).id
    names = [name for name in plain.split(",") if name_key(name)]
    found = _named(names) if names else []
    if not found:
        raise InputError(
            f"no entry is called {written!r}: write 'City, State, Country' with the gazetteer's names "
            "(as `carmen-seq2seq locate` prints them), a GeoNames id, or - for no place"
        )
    if len(found) > 1:
        rivals = "; ".join(map(describe, found[:6])) + ("; ..." if found[6:] else "")
        raise InputError(f"{written!r} could be {rivals}: add its state and country, or give the id")
    return found[0]


def entries_called(name: str) -> list[Entry]:
    """The entries that have this as their own name, in GeoNames or in Carmen's database."""
    entries = map(gazetteer().entry, places_called(normalise(name), Role.OWN, Role.OTHER, Role.CODE))
    key = name_key(name)
    return [entry for entry in dict.fromkeys(entries) if key in _spellings(entry, codes=False)]


def _named(names: list[str]) -> list[int]:
    places = gazetteer()
    entries = [entry for entry in entries_called(names[0]) if _lies_in(entry, names[1:])]
    # A village does not make a city's name ambiguous, and nor does a county that is named after the city.
    entries = [entry for entry in entries if places.in_carmen[entry.row]] or entries
    cities = {places.admin_row[entry.row] for entry in entries if entry.level == "city"}
    entries = [e for e in entries if e.level != "county" or places.admin_row[e.row] not in cities]
    return sorted({places.reported(entry).id for entry in entries})


def _spellings(entry: Entry, *, codes: bool) -> set[str]:
    names: list[str | None] = [*gazetteer().spellings(entry)]
    if entry.level == "country":
        # A bare two-letter code may as well be a state's, so it counts only after another name.
        names += [_EVERYDAY_CODES.get(entry.country_code), entry.country_code if codes else None]
    elif entry.level == "admin" and codes:
        names.append(entry.state_code)
    return {name_key(name) for name in names if name}


def _lies_in(entry: Entry, names: list[str]) -> bool:
    """Whether each name, in turn, is that of a still larger place around the entry."""
    above = gazetteer().ancestors(entry)
    return all(any(key in _spellings(larger, codes=True) for larger in above) for key in map(name_key, names))


def describe(place: int | None) -> str:
    if place is None:
        return "no place"
    entry = gazetteer()[place]
    return f"{entry.full_name} ({entry.level} {place})"
