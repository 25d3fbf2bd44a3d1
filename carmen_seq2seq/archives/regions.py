"""Records and accounts added up by country, state, county or city."""

from collections.abc import Callable
from operator import attrgetter
from typing import Any

from carmen_seq2seq.archives.records import add_table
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


def add_regions(database: Any) -> None:
    """Make the table `regions`, with the level and the regions of each place in `answers`."""
    places = database.execute("SELECT DISTINCT place FROM answers").fetchall()
    entries = (gazetteer()[place] for (place,) in places)
    rows = ((entry.id, entry.level, *(of(entry) for of in REGION_OF.values())) for entry in entries)
    types = {"place": "INTEGER", "level": "VARCHAR"} | dict.fromkeys(REGION_OF, "INTEGER")
    add_table(database, "regions", types, rows)


def regions(database: Any, by: str, has_users: bool) -> list[Region]:
    """A row for each region with a record or a home, those with the most accounts first."""
    counts = database.execute(
        f"SELECT {by}, sum(records), if(?, sum(users), NULL) FROM answers JOIN regions USING (place) "
        f"WHERE {by} IS NOT NULL GROUP BY 1 ORDER BY 3 DESC, 2 DESC, 1",
        [has_users],
    )
    rows = []
    for place, records, users in counts.fetchall():
        entry = gazetteer()[place]
        rows.append(
            {name: getattr(entry, name) for name in _PLACE_FIELDS}
            | {
                "records": records,
                "users": users,
                "population": entry.population,
                "users_per_100k": _per_head(users, entry.population),
                "records_per_100k": _per_head(records, entry.population),
            }
        )
    return rows


def _per_head(count: int | None, population: int | None) -> float | None:
    return None if count is None or not population else float(f"{count * PER / population:.6g}")
