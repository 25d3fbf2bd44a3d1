"""What is added to a record, and under which names."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, count
from operator import attrgetter
from typing import Any, Literal

import orjson

from carmen_seq2seq.match import FIELD_TYPES, Match
from carmen_seq2seq.places.gazetteer import gazetteer

Method = Literal["geocode", "place", "profile"]
"""Carmen's names for GPS, the tweet's Place and the author's profile."""

_CARMEN_FIELDS = ("id", "city", "county", "state", "country", "country_code", "latitude", "longitude")
_OTHER_FIELDS = tuple(name for name in FIELD_TYPES if name not in _CARMEN_FIELDS)
LOCATION_FIELDS = (*_CARMEN_FIELDS, "resolution_method", *_OTHER_FIELDS)
"""What is written for a record: the fields that Carmen writes, then the rest of the match."""
_carmen_values, _other_values = attrgetter(*_CARMEN_FIELDS), attrgetter(*_OTHER_FIELDS)
SCALE = 10_000
"""Confidences are kept to the four decimal places that outputs have."""
BASE = SCALE + 1
"""Packed confidences are three digits in this base."""
_METHOD_COLUMN = re.compile(r"(geo\d*_)resolution_method")


@dataclass(frozen=True, eq=False)
class Location:
    """A record's place by its GeoNames id, and the evidence for it."""

    place: int
    resolution_method: Method
    confidences: int | None = None
    """As `packed_confidences` gives them. A geotag has none."""

    def cells(self) -> tuple[Any, ...]:
        """The values of `LOCATION_FIELDS`. The coordinates are the place's, not the tweet's."""
        entry = gazetteer()[self.place]
        match: Match = entry
        if self.confidences is not None:
            rest, admin = divmod(self.confidences, BASE)
            own, country = divmod(rest, BASE)
            match = entry.match(own / SCALE, country / SCALE, admin / SCALE)
        return (*_carmen_values(match), self.resolution_method, *_other_values(match))


def packed_confidences(match: Match) -> int:
    """A match's three confidences as one number, which sorts by the match's own."""
    own, country = round(match.confidence * SCALE), round(match.country_confidence * SCALE)
    return (own * BASE + country) * BASE + round((match.admin_confidence or 0) * SCALE)


@lru_cache(maxsize=1 << 15)
def last_member(field: str, location: Location | None) -> bytes:
    """The JSON that adds a location to an object, in place of its closing brace."""
    fields = location and dict(zip(LOCATION_FIELDS, location.cells(), strict=True))
    return b',"%b":%b}' % (field.encode(), orjson.dumps(fields))


def free_field(taken: Collection[str], *, own_location: bool) -> str:
    """The key for an object's location. One that is a user keeps `location` for its profile text."""
    if not own_location and "location" not in taken:
        return "location"
    names = chain(["geo_location"], (f"geo{number}_location" for number in count(2)))
    return next(name for name in names if name not in taken)


def added_columns(names: Collection[str]) -> list[str]:
    """Those of a table's columns that an earlier `resolve` added."""
    prefixes = [found[1] for name in names if (found := _METHOD_COLUMN.fullmatch(name))]
    ours = {prefix + field for prefix in prefixes for field in LOCATION_FIELDS}
    return [name for name in names if name in ours]


def free_columns(taken: Collection[str]) -> list[str]:
    """Names for a table's new columns, all with the first prefix that clashes with nothing."""
    taken = {name.strip().lower() for name in taken}
    prefixes = chain(["geo"], (f"geo{number}" for number in count(2)))
    choices = ([f"{prefix}_{field}" for field in LOCATION_FIELDS] for prefix in prefixes)
    return next(names for names in choices if taken.isdisjoint(names))


LOCATION_COLUMNS = {
    name: FIELD_TYPES.get(field, str) for name, field in zip(free_columns([]), LOCATION_FIELDS, strict=True)
}
"""The columns of a location in a table that we lay out ourselves."""
_NOWHERE = (None,) * len(LOCATION_FIELDS)


@lru_cache(1 << 15)
def location_cells(location: Location | None) -> tuple[Any, ...]:
    return location.cells() if location else _NOWHERE
