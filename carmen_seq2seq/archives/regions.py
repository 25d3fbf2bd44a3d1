"""Records and accounts added up by region, and also by period or by a column of the user's."""

from collections.abc import Callable, Iterable, Iterator
from functools import lru_cache
from operator import attrgetter
from typing import Any

from carmen_seq2seq.archives.records import add_table
from carmen_seq2seq.files.scratch import in_chunks
from carmen_seq2seq.match import FIELD_TYPES, Level
from carmen_seq2seq.places.gazetteer import Entry, gazetteer, members_of_areas
from carmen_seq2seq.reports.collection import Region

PER = 100_000
_PLACE_FIELDS = (
    *("id", "city", "county", "state", "country", "country_code", "country_iso3", "state_id", "state_iso"),
    *("county_id", "county_fips", "county_code", "metro", "metro_code", "continent", "latitude", "longitude"),
)
# A table with the columns latitude and longitude, left in an archive's folder, would be read as records.
_RENAMED = {"latitude": "place_latitude", "longitude": "place_longitude"}
_COUNTS = {
    "records": int,
    "users": int,
    "population": int,
    "users_per_100k": float,
    "records_per_100k": float,
}

PERIODS = {
    "day": "day::VARCHAR",
    "week": "date_trunc('week', day)::DATE::VARCHAR",
    "month": "strftime(day, '%Y-%m')",
    "year": "year::VARCHAR",
}
"""SQL for a record's period. A week is named by its Monday."""
# An account counts once in each period and group in which it has a record, at its home.
_SPLIT_ANSWERS = """
SELECT {names}, coalesce(geotag, profile) AS place, count(*) AS records, 0 AS users
FROM (SELECT {values}, geotag, profile FROM records) GROUP BY ALL
UNION ALL
SELECT {names}, place, 0, count(*)
FROM (SELECT DISTINCT {values}, account FROM records) JOIN (SELECT account, place FROM homes) USING (account)
GROUP BY ALL
"""


def _city_id(entry: Entry) -> int | None:
    return entry.id if entry.level == "city" else None


REGION_OF: dict[str, Callable[[Entry], int | str | None]] = {
    "continent": attrgetter("continent"),
    "country": lambda entry: gazetteer().ids[gazetteer().country_row[entry.row]],
    "state": attrgetter("state_id"),
    "metro": attrgetter("metro_code"),
    "county": lambda entry: entry.county_id or _city_id(entry),
    "city": _city_id,
}
"""For each level, the key of the region that a place is or lies in. None if it is in no one region."""
_MADE_OF: dict[str, Level] = {"continent": "country", "metro": "county"}
"""The levels that are not in the gazetteer. Their keys are texts, and the others' are GeoNames ids."""
_COUNTRY_FIELDS = ("country", "country_code", "country_iso3", "continent")
_AREA_FIELDS = {
    "continent": ("continent",),
    "metro": ("metro", "metro_code", *_COUNTRY_FIELDS, "latitude", "longitude"),
}


def splits(per: str | None, has_groups: bool = False) -> dict[str, str]:
    """The columns that split a region's row, each with its SQL."""
    return ({"period": PERIODS[per]} if per else {}) | ({"group": '"group"'} if has_groups else {})


def columns(split_by: Iterable[str]) -> dict[str, type]:
    place = {_RENAMED.get(name, name): FIELD_TYPES[name] for name in _PLACE_FIELDS}
    return dict.fromkeys(split_by, str) | place | _COUNTS


def add_regions(database: Any) -> None:
    """Make the table `regions`, with the level and the regions of each place in `answers`."""
    places = database.execute("SELECT DISTINCT place FROM answers").fetchall()
    entries = (gazetteer()[place] for (place,) in places)
    rows = ((entry.id, entry.level, *(of(entry) for of in REGION_OF.values())) for entry in entries)
    keys = {by: "VARCHAR" if by in _MADE_OF else "INTEGER" for by in REGION_OF}
    add_table(database, "regions", {"place": "INTEGER", "level": "VARCHAR", **keys}, rows)


def regions(database: Any, by: str, has_users: bool, split_by: dict[str, str]) -> Iterator[list[Region]]:
    """A row for each region with a record or a home, those with the most accounts first, in chunks.

    A row has the values of `columns` in their order, with `latitude` and `longitude` under those names.
    """
    names = [f'"{name}"' for name in split_by]
    values = ", ".join(f'{sql} AS "{name}"' for name, sql in split_by.items())
    answers = f"({_SPLIT_ANSWERS.format(names=', '.join(names), values=values)})" if names else "answers"
    counts = database.execute(
        f"SELECT {', '.join([*names, by])}, sum(records) AS n, if(?, sum(users), NULL) AS homes "
        f"FROM {answers} JOIN regions USING (place) WHERE {by} IS NOT NULL GROUP BY ALL "
        f"ORDER BY {', '.join([*names, 'homes DESC', 'n DESC', by])}",
        [has_users],
    )
    for rows in in_chunks(counts):
        yield [dict(zip(split_by, row, strict=False)) | _region(by, *row[-3:]) for row in rows]


def _region(by: str, key: Any, records: int, users: int | None) -> Region:
    place, population = _described(by, key)
    counts = (records, users, population, _per_head(users, population), _per_head(records, population))
    return place | dict(zip(_COUNTS, counts, strict=True))


@lru_cache(1 << 14)
def _described(by: str, key: Any) -> tuple[Region, int | None]:
    """A region's fields and its people. A metro area has the point of its largest county."""
    members = members_of_areas(_MADE_OF[by])[key] if by in _MADE_OF else [gazetteer()[key]]
    largest, kept = max(members, key=lambda entry: entry.population or 0), _AREA_FIELDS.get(by, _PLACE_FIELDS)
    place = {name: getattr(largest, name) if name in kept else None for name in _PLACE_FIELDS}
    return place, sum(entry.population or 0 for entry in members) or None


def _per_head(count: int | None, population: int | None) -> float | None:
    return None if count is None or not population else float(f"{count * PER / population:.6g}")
