"""A location as the `geo_` columns of a table that we lay out ourselves."""

from functools import lru_cache
from typing import Any

from carmen_seq2seq.match import FIELD_TYPES
from carmen_seq2seq.tweets.location import LOCATION_FIELDS, Location, free_columns

LOCATION_COLUMNS = {
    name: FIELD_TYPES.get(field, str) for name, field in zip(free_columns([]), LOCATION_FIELDS, strict=True)
}
_NOWHERE = (None,) * len(LOCATION_FIELDS)


@lru_cache(1 << 15)
def location_cells(location: Location | None) -> tuple[Any, ...]:
    return tuple(location.fields.values()) if location else _NOWHERE
