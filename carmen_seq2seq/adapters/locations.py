"""Between our entries and the locations of whichever database Carmen has loaded."""

from collections import defaultdict
from functools import cache, cached_property
from typing import Any

from carmen.location import Location

from carmen_seq2seq.lookup.written import entry_of_location, region_of_location
from carmen_seq2seq.match import Level
from carmen_seq2seq.places.database import carmen_fields, carmen_ids
from carmen_seq2seq.places.gazetteer import ADMIN, Entry, gazetteer
from carmen_seq2seq.text import core_name


class Translation(dict[int, tuple[Level, dict[str, Any] | None]]):
    """For each GeoNames id asked about: the level that the database knows it at, and its Location's fields.

    The GeoNames-combined entries, ours or Carmen's, are matched by id. So they are when none are loaded.
    """

    def __init__(self, loaded: dict[int, Location]) -> None:
        self._loaded = loaded
        self._has_our_ids = not loaded or loaded.keys() == carmen_ids()
        self._counterparts: dict[int, list[Location]] = defaultdict(list)

    def __missing__(self, place: int) -> tuple[Level, dict[str, Any] | None]:
        entry = gazetteer()[place]
        found: tuple[Level, dict[str, Any] | None] = "country", None
        for candidate in (entry, *gazetteer().ancestors(entry)):
            if location := self._own_copy(candidate) if self._has_our_ids else self._counterpart(candidate):
                fields = vars(location) | {"aliases": list(location.aliases)}
                if not (location.latitude or location.longitude):  # Carmen's (0, 0) means unknown
                    fields.update(latitude=candidate.latitude, longitude=candidate.longitude)
                found = candidate.level, fields
                break
        self[place] = found
        return found

    def entry(self, location: Location) -> Entry | None:
        """The entry that one of Carmen's results stands for, or a region around it."""
        is_ours = self._has_our_ids and location.known
        return gazetteer().get(location.id) if is_ours else entry_of_location(location)

    def _own_copy(self, entry: Entry) -> Location | None:
        """Under our spelling, and at the database's coordinates."""
        places = gazetteer()
        if not places.in_carmen[entry.row]:
            # A merged province has a new id. Carmen has the one that it is named after.
            if (forerunner := _forerunners().get((entry.row, core_name(entry.name)))) is None:
                return None
            entry = forerunner
        theirs = self._loaded.get(entry.id) or Location()
        point = {"latitude": theirs.latitude, "longitude": theirs.longitude}
        return Location(known=True, aliases=places.spellings(entry)[1:], **carmen_fields(entry), **point)

    def _counterpart(self, entry: Entry) -> Location | None:
        """Of the locations that stand for an entry, the one with its id, else one with its name."""
        for location in self._unread.get(entry.country_code, ()):
            same = entry_of_location(location)
            if same and same.level == _level(location):
                self._counterparts[same.id].append(location)
        self._unread.pop(entry.country_code, None)
        return max(
            self._counterparts.get(entry.id, ()),
            key=lambda location: (location.id == entry.id, entry.name in location.name()),
            default=None,
        )

    @cached_property
    def _unread(self) -> dict[str, list[Location]]:
        """A country's locations are read when the first answer falls in it."""
        groups = defaultdict(list)
        for location in self._loaded.values():
            if region := region_of_location(location):
                groups[region.country_code].append(location)
        return groups


@cache
def _forerunners() -> dict[tuple[int, str], Entry]:
    """Carmen's abolished admins, by their successor's row and their own name."""
    places = gazetteer()
    rows = (places.arrays["in_carmen"] & (places.arrays["level"] == ADMIN)).nonzero()[0].tolist()
    abolished = (places.entry(row) for row in rows if places.current_row(row) != row)
    return {(places.current_row(entry.row), core_name(entry.name)): entry for entry in abolished}


def _level(location: Location) -> Level:
    return (
        "city" if location.city else "county" if location.county else "admin" if location.state else "country"
    )
