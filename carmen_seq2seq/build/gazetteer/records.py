"""A place while the gazetteer is being built, and the columns that all of them become."""

from dataclasses import dataclass, field

import numpy as np

from carmen_seq2seq.match import Level
from carmen_seq2seq.places.gazetteer import LEVELS, NO_COORDINATE, STEPS_PER_DEGREE


@dataclass(eq=False, slots=True)
class Record:
    id: int
    level: Level
    name: str
    country_code: str
    parent: "Record | None" = field(default=None, repr=False)
    code: str = ""
    """GeoNames' code for a country, an admin or a county."""
    point: tuple[float, float] | None = None
    population: int = 0
    carmen_name: str | None = None
    """None for a place that Carmen's database lacks."""
    counted: int = 0
    """Its people as a source counts them, or 0. `population` may be a stand-in."""
    iso: str = ""
    fips: str = ""
    timezone: str = ""

    def above(self, level: Level) -> "Record | None":
        """The place at `level` that contains this one."""
        parent = self.parent
        return parent if parent is None or parent.level == level else parent.above(level)

    def regions(self) -> "list[Record]":
        """The county, the admin and the country that contain it, as far as it has them."""
        return list(filter(None, (self.above("county"), self.above("admin"), self.above("country"))))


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
        "parent": np.array([rows[record.parent or record] for record in records], np.int32),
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


def _text(record: Record) -> str:
    code = record.code if record.level in ("country", "admin") else ""
    carmen_name = "" if record.carmen_name == record.name else record.carmen_name or ""
    return "\t".join([record.name, code, carmen_name, record.iso, record.fips])
