"""Records and accounts added up by country, state, county or city."""

from collections import Counter
from collections.abc import Callable, Mapping
from operator import attrgetter
from typing import Any

from carmen_seq2seq.match import FIELD_TYPES
from carmen_seq2seq.places.gazetteer import Entry, gazetteer

Region = dict[str, Any]
"""A value for each of `COLUMNS` in their order, with `latitude` and `longitude` under those names."""
PER = 100_000
_PLACE_FIELDS = (
    *("id", "city", "county", "state", "country", "country_code", "country_iso3"),
    *("state_id", "state_iso", "county_id", "county_fips", "latitude", "longitude"),
)
# A table with the columns latitude and longitude, left in an archive's folder, would be read as records.
_RENAMED = {"latitude": "place_latitude", "longitude": "place_longitude"}
COLUMNS = {_RENAMED.get(name, name): FIELD_TYPES[name] for name in _PLACE_FIELDS} | {
    "records": int,
    "users": int,
    "population": int,
    "users_per_100k": float,
    "records_per_100k": float,
}


def _country_id(entry: Entry) -> int:
    places = gazetteer()
    return places.ids[places.country_row[entry.row]]


REGION_OF: dict[str, Callable[[Entry], int | None]] = {
    "country": _country_id,
    "state": attrgetter("state_id"),
    "county": attrgetter("county_id"),
    "city": lambda entry: entry.id if entry.level == "city" else None,
}
"""For each level, the id of the region that a place is or lies in. None if it is in no one region."""


def regions(by: str, records: Mapping[int, int], homes: Mapping[int, int] | None) -> list[Region]:
    """A row for each region with a record or a home, those with the most accounts first.

    `records` and `homes` count by GeoNames id. `homes` is None if the collection has no user ids.
    """
    in_region, living = _added_up(by, records), _added_up(by, homes or {})
    rows = []
    for place in sorted(in_region | living, key=lambda place: (-living[place], -in_region[place], place)):
        entry, users = gazetteer()[place], None if homes is None else living[place]
        rows.append(
            {name: getattr(entry, name) for name in _PLACE_FIELDS}
            | {
                "records": in_region[place],
                "users": users,
                "population": entry.population,
                "users_per_100k": _per_head(users, entry.population),
                "records_per_100k": _per_head(in_region[place], entry.population),
            }
        )
    return rows


def _added_up(by: str, counts: Mapping[int, int]) -> Counter[int]:
    totals: Counter[int] = Counter()
    for place, count in counts.items():
        if region := REGION_OF[by](gazetteer()[place]):
            totals[region] += count
    return totals


def _per_head(count: int | None, population: int | None) -> float | None:
    return None if count is None or not population else float(f"{count * PER / population:.6g}")
