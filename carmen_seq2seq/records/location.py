"""What is added to a record, and under which names."""

from collections.abc import Collection
from itertools import chain, count
from typing import Literal, NamedTuple

from carmen_seq2seq.match import Level

Method = Literal["geocode", "place", "profile"]
"""Carmen's names for GPS, the tweet's Place and the author's profile."""


class Location(NamedTuple):
    """The fields that Carmen writes, then ours. The coordinates are the entry's, not the tweet's."""

    id: int
    city: str | None
    county: str | None
    state: str | None
    country: str
    country_code: str
    latitude: float | None
    longitude: float | None
    resolution_method: Method
    level: Level
    confidence: float


def free_field(taken: Collection[str], *, own_location: bool) -> str:
    """The key for an object's location. One that is a user keeps `location` for its profile text."""
    if not own_location and "location" not in taken:
        return "location"
    names = chain(["geo_location"], (f"geo{number}_location" for number in count(2)))
    return next(name for name in names if name not in taken)


def free_columns(taken: Collection[str]) -> list[str]:
    """Names for a table's new columns, all with the first prefix that clashes with nothing."""
    taken = {name.strip().lower() for name in taken}
    prefixes = chain(["geo"], (f"geo{number}" for number in count(2)))
    choices = ([f"{prefix}_{field}" for field in Location._fields] for prefix in prefixes)
    return next(names for names in choices if taken.isdisjoint(names))
