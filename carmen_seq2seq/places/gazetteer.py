"""The places that can be answers: GeoNames' countries, admins, counties and towns.

They are stored as columns, sorted by GeoNames id. Code that runs for every text refers to a place by
its *row* in those columns, and builds an `Entry` only for the answer.
"""

import math
import zlib
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, fields, make_dataclass
from functools import cache, cached_property, lru_cache
from numbers import Integral
from operator import attrgetter
from typing import Any, cast

import numpy as np

from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.match import FIELD_TYPES, Level, Match
from carmen_seq2seq.places.sphere import RADIUS_KM
from carmen_seq2seq.resources import read_arrays

FILE = "gazetteer.safetensors"
LEVELS: tuple[Level, ...] = ("country", "admin", "county", "city")
COUNTRY, ADMIN, COUNTY, CITY = range(len(LEVELS))
STEPS_PER_DEGREE = 100_000
KM_PER_STEP = math.radians(RADIUS_KM) / STEPS_PER_DEGREE
NO_COORDINATE = np.iinfo(np.int32).min
NO_ROW = -1
CACHED_ENTRIES = 1 << 14

_FIELDS = list(FIELD_TYPES)
_match_values = attrgetter(*_FIELDS)
_CONFIDENCES = slice(_FIELDS.index("confidence"), _FIELDS.index("admin_confidence") + 1)


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry(Match):
    """A place as the gazetteer holds it: a match that is certain, and what only the package needs."""

    row: int
    state_code: str | None
    """GeoNames' code for its admin."""
    parent_id: int | None

    @property
    def name(self) -> str:
        return (self.country, self.state, self.county, self.city)[LEVELS.index(self.level)] or ""

    def match(self, own: float = 1.0, country: float = 1.0, admin: float = 1.0) -> Match:
        """This entry as an answer, with the confidence in itself, in its country and in its admin."""
        values = list(_match_values(self))
        values[_CONFIDENCES] = own, country, admin if self.state else None
        match = _DraftMatch(*values)
        match.__class__ = Match
        return cast(Match, match)


def _draft_of(frozen: type[Match]) -> Any:
    """A subclass whose fields can be set, which is several times quicker. Fill one, then change its class."""
    plain = make_dataclass("Plain", [field.name for field in fields(frozen)])
    methods = {name: getattr(plain, name) for name in ("__init__", "__setattr__", "__delattr__")}
    return type("Draft", (frozen,), {"__slots__": (), **methods})


_DraftMatch, _DraftEntry = _draft_of(Match), _draft_of(Entry)


class Gazetteer(Mapping[int, Entry]):
    """Entries by GeoNames id. The attributes are columns, by row; memoryviews index faster than arrays."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self.arrays = arrays
        self.ids, self.level = arrays["id"].data, arrays["level"].data
        self.parent = arrays["parent"].data
        """The row of the smallest place that contains it. A district's is its city; a country's, its own."""
        self.in_carmen = arrays["in_carmen"].data
        self.population = arrays["population"].data
        """For ranking towns. It is 0 for a region, and a stand-in for a city that has no count."""
        self.latitude, self.longitude = arrays["latitude"].data, arrays["longitude"].data
        """`NO_COORDINATE` for a region that no source places. Its entry has the coordinates of its parent."""
        self._counted, self._zone = arrays["counted"].data, arrays["zone"].data
        self._zone_names = str(arrays["zone_names"].data, "ascii").split("\t")
        self._text, self._text_starts = arrays["text"].data, arrays["text_starts"].data
        region, parent = arrays["region"], arrays["parent"]
        admin = np.where(arrays["level"][region] == COUNTY, parent[region], region)
        self.county_row, self.admin_row = region.data, admin.data
        """The row of today's county or admin that it lies in. Where it has none, that of the next above."""
        self.country_row = parent[admin].data
        self._only_county = {self.parent[row]: row for row in arrays["whole_admins"].tolist()}
        self.entry = lru_cache(CACHED_ENTRIES)(self._entry)

    def __getitem__(self, place: int) -> Entry:
        return self.entry(self.row_of(place))

    def __iter__(self) -> Iterator[int]:
        return iter(self.ids)

    def __len__(self) -> int:
        return len(self.ids)

    def row_of(self, place: int) -> int:
        row = bisect_left(self.ids, place) if isinstance(place, (int, Integral)) else len(self)
        if row == len(self) or self.ids[row] != place:
            raise KeyError(place)
        return row

    def rows_of(self, places: list[int]) -> list[int]:
        rows = self.arrays["id"].searchsorted(places).clip(max=len(self) - 1)
        if len(unknown := np.flatnonzero(self.arrays["id"][rows] != places)):
            raise KeyError(places[unknown[0]])
        return rows.tolist()

    def texts(self, row: int) -> list[str]:
        """A place's name, its code if it is a country or an admin, and Carmen's name if that differs."""
        return self._cells(row)[:3]

    def _cells(self, row: int) -> list[str]:
        """Its `texts`, then its ISO code, FIPS code, continent, metro area and metro code."""
        return str(self._text[self._text_starts[row] : self._text_starts[row + 1]], "utf-8").split("\t")

    def spellings(self, entry: Entry) -> list[str]:
        """The entry's name, then Carmen's if that differs."""
        name, _, carmen_name = self.texts(entry.row)
        return [name, carmen_name] if carmen_name else [name]

    def _entry(self, row: int) -> Entry:
        name, code, _, iso, fips, continent, metro, metro_code = self._cells(row)
        level, place = self.level[row], self.ids[row]
        # A district's county need not be its city's, so a town takes its codes from its own region.
        around = self.county_row[row] if level == CITY else self.parent[row]
        above = None if level == COUNTRY else self.entry(around)
        county: str | None = None
        county_id = county_code = None
        if (own := row if level == COUNTY else self._only_county.get(row)) is not None:
            county, _, _, county_code, fips, _, metro, metro_code = self._cells(own)
            county_id = self.ids[own]
        elif above and level == CITY:
            county, county_id, county_code = above.county, above.county_id, above.county_code
        latitude, longitude = (above.latitude, above.longitude) if above else (None, None)
        if self.latitude[row] != NO_COORDINATE:
            latitude, longitude = (
                self.latitude[row] / STEPS_PER_DEGREE,
                self.longitude[row] / STEPS_PER_DEGREE,
            )
        state = name if level == ADMIN else above.state if above else None
        entry = object.__new__(_DraftEntry)
        entry.id, entry.row, entry.level = place, row, LEVELS[level]
        entry.city = name if level == CITY else None
        entry.county = county
        entry.state = state
        entry.country = above.country if above else name
        entry.country_code = above.country_code if above else code
        entry.latitude, entry.longitude = latitude, longitude
        entry.confidence = entry.country_confidence = 1.0
        entry.admin_confidence = 1.0 if state else None
        entry.country_iso3 = above.country_iso3 if above else iso
        entry.state_iso = (iso or None) if level == ADMIN else above.state_iso if above else None
        entry.state_id = place if level == ADMIN else above.state_id if above else None
        entry.county_id = county_id
        entry.county_fips = fips or (above.county_fips if above else None)
        entry.timezone = self._zone_names[self._zone[row]] or None
        entry.population = self._counted[row] or None
        entry.continent = above.continent if above else continent
        entry.county_code = county_code or None
        entry.metro = metro or (above.metro if above else None)
        entry.metro_code = metro_code or (above.metro_code if above else None)
        entry.state_code = code if level == ADMIN else above.state_code if above else None
        entry.parent_id = self.ids[self.parent[row]] if above else None
        entry.__class__ = Entry
        return cast(Entry, entry)

    def ancestors(self, entry: Entry) -> Iterator[Entry]:
        """The entries that contain `entry`, smallest first."""
        while entry.parent_id is not None:
            entry = self.entry(self.parent[entry.row])
            yield entry

    def reported_row(self, row: int, min_population: int = 0) -> int:
        """The place to report for a place: a district's city, or the nearest above that has enough people."""
        row = self.current_row(row)
        if self.level[self.parent[row]] == CITY:
            row = self.parent[row]
        while min_population and self._least_people[row] < min_population and self.level[row] != COUNTRY:
            row = self.parent[row]
        return row

    def current_row(self, row: int) -> int:
        """For a region that has been abolished, today's region that holds it. Any other place is itself."""
        return row if self.level[row] == CITY else self.county_row[row]

    @cached_property
    def _least_people(self) -> memoryview:
        """How many people an answer is sure to stand for.

        A region without a count has at least those of the largest place in it. One whose coordinates are a
        town's would point to that town, so it counts for no more.
        """
        level, parent, counted = (self.arrays[name] for name in ("level", "parent", "counted"))
        people = counted.copy()
        for inner in (CITY, COUNTY, ADMIN):
            around = self.arrays["region"] if inner == CITY else parent
            rows = np.flatnonzero((level == inner) & (counted[around] == 0))
            np.maximum.at(people, around[rows], people[rows])
        spots = (self.arrays["latitude"].astype(np.int64) << 32) + self.arrays["longitude"]
        for inner in (ADMIN, COUNTY):
            rows = np.flatnonzero((level == inner) & (self.arrays["latitude"] == NO_COORDINATE))
            spots[rows] = spots[parent[rows]]
        _, spot = np.unique(spots, return_inverse=True)
        town_at = np.full(len(spot), -1)
        np.maximum.at(town_at, spot[level == CITY], people[level == CITY])
        return np.where(town_at[spot] < 0, people, np.minimum(people, town_at[spot])).data

    def reported(self, entry: Entry, min_population: int = 0) -> Entry:
        return self.entry(self.reported_row(entry.row, min_population))

    def reported_id(self, place: int, min_population: int = 0) -> int:
        return self.ids[self.reported_row(self.row_of(place), min_population)]

    def at_level(self, level: Level, country_code: str | None = None) -> list[Entry]:
        """Today's places at a level, in the world or in one country."""
        is_wanted = self.arrays["level"] == LEVELS.index(level)
        if country_code:
            is_wanted &= np.asarray(self.country_row) == self._countries[country_code].row
        rows = np.flatnonzero(is_wanted).tolist()
        return [self.entry(row) for row in rows if self.current_row(row) == row]

    def country(self, country_code: str) -> Entry | None:
        return self._countries.get(country_code)

    def admin(self, country_code: str, state_code: str) -> Entry | None:
        return self._admins.get((country_code, state_code))

    @cached_property
    def fingerprint(self) -> np.ndarray:
        """Changes with the set of places. A file that refers to them stores it under "fingerprint"."""
        return np.array([zlib.crc32(self.ids)], np.uint32)

    @cached_property
    def _countries(self) -> dict[str, Entry]:
        return {entry.country_code: entry for entry in self.at_level("country")}

    @cached_property
    def _admins(self) -> dict[tuple[str, str | None], Entry]:
        return {(entry.country_code, entry.state_code): entry for entry in self.at_level("admin")}


@cache
def gazetteer() -> Gazetteer:
    return Gazetteer(read_arrays(FILE))


@cache
def members_of_areas(level: Level) -> dict[str | None, list[Entry]]:
    """The countries of each continent by its name, or the counties of each metro area by its code."""
    members = defaultdict(list)
    for entry in gazetteer().at_level(level):
        members[entry.continent if level == "country" else entry.metro_code].append(entry)
    return dict(members)


def read_matching(file: str) -> dict[str, np.ndarray]:
    """The arrays of a data file that refers to places, and so must have been built with this gazetteer."""
    arrays = read_arrays(file)
    if not np.array_equal(arrays.get("fingerprint", ()), gazetteer().fingerprint):
        raise mismatch(file)
    return arrays


def mismatch(file: str) -> Seq2SeqError:
    return Seq2SeqError(
        f"{file} was built for another gazetteer: reinstall carmen-seq2seq, "
        "or rebuild its data with `python -m carmen_seq2seq.build`"
    )
