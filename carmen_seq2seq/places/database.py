"""The JSON database for Carmen: its GeoNames-combined entries, under the gazetteer's names.

docs/reference/carmen.md describes a row. Locating never reads this file.
"""

import gzip
from collections.abc import Iterator
from typing import Any

import orjson

from carmen_seq2seq.places.gazetteer import Entry, gazetteer, mismatch
from carmen_seq2seq.resources import data_path

FILE = "carmen_locations.jsonl.gz"


def database_path() -> str:
    """The file for Carmen's ``load_locations``, which takes a string and no `Path`."""
    return str(data_path(FILE))


def read_rows() -> Iterator[dict[str, Any]]:
    """Each row. Raises after the last if they are not the entries that the gazetteer has as Carmen's."""
    ids = set()
    with gzip.open(database_path()) as lines:
        for row in map(orjson.loads, lines):
            ids.add(row["id"])
            yield row
    if ids != carmen_ids():
        raise mismatch(FILE)


def carmen_ids() -> set[int]:
    columns = gazetteer().arrays
    return set(columns["id"][columns["in_carmen"]].tolist())


def carmen_fields(entry: Entry) -> dict[str, Any]:
    """An entry under the keys of Carmen's rows, without coordinates and aliases."""
    places = gazetteer()
    return {
        "id": entry.id,
        "city": entry.city or "",
        "county": (entry.county or "") if entry.level in ("county", "city") else "",
        "state": entry.state or "",
        "statecode": entry.state_code or "",
        "country": entry.country,
        "countrycode": entry.country_code,
        "parent_id": next((above.id for above in places.ancestors(entry) if places.in_carmen[above.row]), ""),
    }
