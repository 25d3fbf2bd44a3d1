"""The GeoNames-combined database that ships with the package."""

import gzip
import re
from array import array
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from numbers import Integral
from sys import intern
from typing import Any

import numpy as np
import orjson

from carmen_seq2seq.match import FIELD_TYPES, Match
from carmen_seq2seq.resources import data_path

FILE = "locations.jsonl.gz"
_REPEATED = ("level", "state", "country", "country_code", "state_code")


@dataclass(frozen=True, slots=True)
class Entry(Match):
    """A place as the database holds it: a match that is certain, with its links to other entries."""

    state_code: str | None
    parent_id: int | None
    aliases: list[str] = field(compare=False)
    """Carmen's spelling of the name, where it differs."""

    @property
    def name(self) -> str:
        return self.city or self.county or self.state or self.country

    def match(self, confidences: Sequence[float]) -> Match:
        """This entry as an answer, given the confidence in its country and in each level down to its own."""
        own = confidences[0 if self.level == "country" else 1 if self.level == "admin" else 2]
        admin = confidences[1] if self.state else None
        stated: dict[str, Any] = {
            "confidence": own,
            "country_confidence": confidences[0],
            "admin_confidence": admin,
        }
        return Match(**{name: getattr(self, name) for name in FIELD_TYPES} | stated)


def certain_entry(**fields: Any) -> Entry:
    admin = 1.0 if fields["state"] else None
    return Entry(**fields, confidence=1.0, country_confidence=1.0, admin_confidence=admin)


class Database(Mapping[int, Entry]):
    """Entries by GeoNames id, from rows in that order. A row is parsed only when it is asked for."""

    def __init__(self, json_lines: bytes) -> None:
        start = len(b'{"id":')
        self._text = json_lines
        self._starts = np.flatnonzero(np.frombuffer(b"\n" + json_lines, np.uint8) == ord("\n")).data
        self._ids = array(
            "q", (int(json_lines[at + start : json_lines.index(b",", at)]) for at in self._starts[:-1])
        )
        self._entries: dict[int, Entry] = {}

    def __getitem__(self, place: int) -> Entry:
        entry = self._entries.get(place)
        if entry is None:
            row = bisect_left(self._ids, place) if isinstance(place, Integral) else len(self)
            if row == len(self) or self._ids[row] != place:
                raise KeyError(place)
            fields = orjson.loads(self._text[self._starts[row] : self._starts[row + 1]])
            for key in _REPEATED:
                fields[key] = fields[key] and intern(fields[key])
            entry = self._entries[place] = certain_entry(**fields)
        return entry

    def __iter__(self) -> Iterator[int]:
        return iter(self._ids)

    def __len__(self) -> int:
        return len(self._ids)

    def ancestors(self, entry: Entry) -> Iterator[Entry]:
        """The entries that contain `entry`, smallest first."""
        while entry.parent_id is not None:
            entry = self[entry.parent_id]
            yield entry

    def country(self, country_code: str) -> Entry | None:
        return self._regions.get((country_code, None))

    def countries(self) -> list[Entry]:
        return [entry for entry in self._regions.values() if entry.level == "country"]

    def admin(self, country_code: str, state_code: str) -> Entry | None:
        return self._regions.get((country_code, state_code))

    @cached_property
    def _regions(self) -> dict[tuple[str, str | None], Entry]:
        found = re.finditer(rb'"id":(\d+),"level":"(?:country|admin)"', self._text)
        regions = (self[int(region[1])] for region in found)
        return {(entry.country_code, entry.state_code): entry for entry in regions}


@cache
def database() -> Database:
    return Database(gzip.decompress(data_path(FILE).read_bytes()))
