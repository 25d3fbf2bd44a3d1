"""What must hold of the gazetteer. The build stops, and writes nothing, if any of it does not."""

from collections import Counter
from collections.abc import Iterator

import shapely

from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level
from carmen_seq2seq.build.gazetteer.shapes import Shapes


def faults(records: Records, shapes: Shapes) -> Iterator[str]:
    for field in ("iso", "fips"):
        uses = Counter(getattr(record, field) for record in records.values())
        yield from (
            f"{count} places have the code {code}" for code, count in uses.items() if code and count > 1
        )
    for region, shape in shapes.items():
        if not (region.point and shapely.intersects_xy(shape, *region.point[::-1])):
            yield f"{_named(region)} lies outside its shape"
    for record in records.values():
        if not record.is_former and any(region.is_former for region in record.regions()):
            yield f"{_named(record)} lies in a region that has been abolished"
        if any(region.country_code != record.country_code for region in record.regions()):
            yield f"{_named(record)} lies in a region of another country"
    for county in at_level(records, "county"):
        if county.country_code == "US" and not (county.counted and county in shapes):
            yield f"{_named(county)} is not in the Census's tables"


def _named(record: Record) -> str:
    return f"{record.name} ({record.id})"
