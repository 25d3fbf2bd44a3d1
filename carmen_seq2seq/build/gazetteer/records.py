"""A place while the gazetteer is being built, and the columns that all of them become."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field

import numpy as np

from carmen_seq2seq.match import Level
from carmen_seq2seq.places.gazetteer import LEVELS, NO_COORDINATE, STEPS_PER_DEGREE
from carmen_seq2seq.places.sphere import positions


@dataclass(eq=False, slots=True)
class Record:
    id: int
    level: Level
    name: str
    country_code: str
    parent: "Record | None" = field(default=None, repr=False)
    """The smallest region that contains it."""
    code: str = ""
    """GeoNames' code for a country, an admin or a county."""
    point: tuple[float, float] | None = None
    population: int = 0
    carmen_name: str | None = None
    """None for a place that Carmen's database lacks."""
    counted: int = 0
    """Its people as a source counts them, or 0. `population` may be a stand-in."""
    iso: str = ""
    """ISO 3166's code, or for a British county the GSS code."""
    fips: str = ""
    timezone: str = ""
    continent: str = ""
    metro: str = ""
    metro_code: str = ""
    city: "Record | None" = field(default=None, repr=False)
    """The city that a district is part of."""
    is_former: bool = False
    """Whether the region has been abolished. Its parent is then today's region that holds all of it."""
    is_whole_admin: bool = False
    """Whether the county is all of its admin."""

    def current(self) -> "Record":
        return self.parent.current() if self.is_former and self.parent else self

    def above(self, level: Level) -> "Record | None":
        """The place at `level` that contains this one."""
        parent = self.parent
        return parent if parent is None or parent.level == level else parent.above(level)

    def regions(self) -> "list[Record]":
        """The county, the admin and the country that contain it, as far as it has them."""
        return list(filter(None, (self.above("county"), self.above("admin"), self.above("country"))))


Records = dict[int, Record]


def at_level(records: Records, level: Level) -> list[Record]:
    """Today's places at a level."""
    return [record for record in records.values() if record.level == level and not record.is_former]


def members(places: Iterable[Record]) -> defaultdict[Record, list[Record]]:
    """For each region, those of the places that lie in it."""
    inside = defaultdict(list)
    for place in places:
        for region in place.regions():
            inside[region].append(place)
    return inside


def positions_of(places: Iterable[Record]) -> np.ndarray:
    """Their points in space, in kilometres."""
    return positions(*np.array([place.point for place in places]).T)


def as_arrays(records: list[Record]) -> dict[str, np.ndarray]:
    records = sorted(records, key=lambda record: record.id)
    rows = {record: row for row, record in enumerate(records)}
    texts = [_text(record).encode() for record in records]
    points = np.array([record.point or (np.nan, np.nan) for record in records]) * STEPS_PER_DEGREE
    latitude, longitude = np.nan_to_num(points.round(), nan=NO_COORDINATE).astype(np.int32).T.copy()
    zone_names, zones = np.unique([record.timezone for record in records], return_inverse=True)
    return {
        "id": np.array([record.id for record in records], np.int32),
        "level": np.array([LEVELS.index(record.level) for record in records], np.uint8),
        "parent": np.array([rows[record.city or record.parent or record] for record in records], np.int32),
        "region": np.array([rows[_region(record)] for record in records], np.int32),
        "whole_admins": np.flatnonzero([record.is_whole_admin for record in records]).astype(np.int32),
        "latitude": latitude,
        "longitude": longitude,
        "population": np.array([record.population for record in records], np.int32),
        "counted": np.array([record.counted for record in records], np.int32),
        "zone": zones.astype(np.uint16),
        "zone_names": np.frombuffer("\t".join(zone_names).encode(), np.uint8),
        "in_carmen": np.array([record.carmen_name is not None for record in records]),
        "text": np.frombuffer(b"".join(texts), np.uint8),
        "text_starts": np.cumsum([0, *map(len, texts)], dtype=np.int32),
    }


def _region(record: Record) -> Record:
    return record.parent if record.level == "city" and record.parent else record.current()


def _text(record: Record) -> str:
    code = record.code if record.level in ("country", "admin") else ""
    carmen_name = "" if record.carmen_name == record.name else record.carmen_name or ""
    codes = [record.iso, record.fips, record.continent, record.metro, record.metro_code]
    return "\t".join([record.name, code, carmen_name, *codes])
