"""From our matches to the entries of whichever database Carmen has loaded."""

from collections import defaultdict
from dataclasses import asdict
from functools import cached_property
from typing import Any

from carmen.location import Location

from carmen_seq2seq.lookup.names import Role, places_called
from carmen_seq2seq.match import Level
from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.text import core_name, normalise

SAME_CITY_MILES = 25


class Translation(dict[int, tuple[Level, dict[str, Any] | None]]):
    """For each GeoNames id asked about: the level that the database knows it at, and its Location's fields.

    With Carmen's default database, or none, answers come from our corrected copy of it.
    """

    def __init__(self, loaded: dict[int, Location]) -> None:
        self._loaded = loaded
        places = gazetteer().arrays
        self._is_default = not loaded or loaded.keys() == set(places["id"][places["in_carmen"]].tolist())
        self._by_name: dict[str, dict[str | int, list[Location]]] = {}

    def __missing__(self, place: int) -> tuple[Level, dict[str, Any] | None]:
        entry = gazetteer()[place]
        found: tuple[Level, dict[str, Any] | None] = "country", None
        for candidate in (entry, *gazetteer().ancestors(entry)):
            if location := self._own_copy(candidate) if self._is_default else self._counterpart(candidate):
                fields = vars(location) | {"aliases": list(location.aliases)}
                if not (location.latitude or location.longitude):  # Carmen's (0, 0) means unknown
                    fields.update(latitude=candidate.latitude, longitude=candidate.longitude)
                found = candidate.level, fields
                break
        self[place] = found
        return found

    def _own_copy(self, entry: Entry) -> Location | None:
        """An entry of Carmen's default database, under our spelling and at Carmen's own coordinates."""
        places = gazetteer()
        if not places.in_carmen[entry.row]:
            return None
        parent = next((above.id for above in places.ancestors(entry) if places.in_carmen[above.row]), None)
        fields = asdict(entry) | {"parent_id": parent, "aliases": places.spellings(entry)[1:]}
        if (theirs := self._loaded.get(entry.id)) and (theirs.latitude or theirs.longitude):
            fields.update(latitude=theirs.latitude, longitude=theirs.longitude)
        return Location(known=True, countrycode=entry.country_code, **fields)

    def _counterpart(self, entry: Entry) -> Location | None:
        index = self._index(entry.country_code)
        keys: list[str | int] = [*map(core_name, gazetteer().spellings(entry)), entry.id]
        if entry.level == "country":
            keys = [""]
        same = [found for key in keys for found in index.get(key, ()) if self._is_same(entry, found)]
        return next((found for found in same if found.id == entry.id), same[0] if same else None)

    def _is_same(self, entry: Entry, location: Location) -> bool:
        """Whether a location with the entry's name is that entry, and no namesake."""
        if _level(location) != entry.level:
            return False
        if entry.level in ("country", "admin"):
            return True
        if entry.level == "city" and entry.latitude and entry.longitude and location.latitude:
            return bool(
                miles(entry.latitude, entry.longitude, location.latitude, location.longitude)
                < SAME_CITY_MILES
            )
        admin = gazetteer().admin(entry.country_code, entry.state_code or "")
        if admin is None or not location.state:
            return True
        written = {admin.id, *map(core_name, (admin.state_code or "", *gazetteer().spellings(admin)))}
        return not written.isdisjoint(self._keys(location.state, entry.country_code))

    def _index(self, code: str) -> dict[str | int, list[Location]]:
        """A country's locations, by their name and by the entries known to go by that name."""
        if code not in self._by_name:
            index = defaultdict(list)
            for location in self._by_country.get(code, ()):
                name = location.city or location.county or location.state
                for key in self._keys(name, code) if name else [""]:
                    index[key].append(location)
            self._by_name[code] = index
        return self._by_name[code]

    def _keys(self, name: str, code: str) -> list[str | int]:
        entries = map(gazetteer().entry, places_called(normalise(name), Role.OWN, Role.OTHER))
        return [core_name(name), *(entry.id for entry in entries if entry.country_code == code)]

    @cached_property
    def _by_country(self) -> dict[str, list[Location]]:
        # Codes may be missing or wrong, so a country's name comes first.
        codes = {country.name.lower(): country.country_code for country in gazetteer().at_level("country")}
        for location in self._loaded.values():
            if location.countrycode:
                codes.setdefault(location.country.lower(), location.countrycode.upper())
        groups = defaultdict(list)
        for location in self._loaded.values():
            groups[codes.get(location.country.lower(), location.country.upper())].append(location)
        return groups


def _level(location: Location) -> Level:
    return (
        "city" if location.city else "county" if location.county else "admin" if location.state else "country"
    )
