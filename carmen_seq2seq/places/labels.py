"""Labels: the strings that the model writes. Nothing else knows their format.

A reversed label is ``US,Illinois,Chicago`` and a forward one ``Chicago,Illinois,US``. An empty slot
holds its placeholder, and counties use the city's slot. ``<NONE>BR,`` means "no place, but if you
must, Brazil". Labels are identifiers: people are shown the database's names.
"""

import gzip
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from carmen_seq2seq.places.database import database
from carmen_seq2seq.text import name_key

Order = Literal["reversed", "forward"]
NO_ADMIN, NO_CITY, NO_PLACE = PLACEHOLDERS = ("<ADMIN>", "<CITY>", "<NONE>")


class Slots(NamedTuple):
    """What a label says. An empty slot is None."""

    country: str
    admin: str | None
    city: str | None


class Labels:
    """The entries that a model can answer with, and how it writes each."""

    def __init__(self, reversed_labels: Mapping[int, str], order: Order = "reversed") -> None:
        self._reversed = reversed_labels
        self.order = order

    @classmethod
    def read(cls, path: Path, order: Order = "reversed") -> "Labels":
        """Read a gzipped table of GeoNames id and reversed label."""
        rows = (line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines())
        return cls({int(place): label for place, label in rows}, order)

    def write(self, path: Path) -> None:
        table = "".join(f"{place}\t{label}\n" for place, label in self._reversed.items())
        path.write_bytes(gzip.compress(table.encode(), mtime=0))

    def in_order(self, order: Order) -> "Labels":
        return Labels(self._reversed, order)

    @cached_property
    def by_place(self) -> dict[int, str]:
        """The label of each entry that has one."""
        if self.order == "reversed":
            return dict(self._reversed)
        return {place: ",".join(label.split(",")[::-1]) for place, label in self._reversed.items()}

    @cached_property
    def nowhere(self) -> dict[str, str]:
        """The "no place" label for each guess at a country code."""
        codes = (label[:2] for label in self._reversed.values() if label.endswith(f"{NO_ADMIN},{NO_CITY}"))
        return {code: f"{NO_PLACE}{code}," for code in codes}

    def regions(self) -> tuple[list[int], list[int], list[int]]:
        """For each label in turn: the ids of its country, of its admin (else its country), and its own."""
        ids = {label[: -len(NO_CITY)]: place for place, label in self._reversed.items() if NO_CITY in label}
        country = {prefix[:2]: place for prefix, place in ids.items() if NO_ADMIN in prefix}
        countries = [country[label[:2]] for label in self._reversed.values()]
        prefixes = (label[: label.rindex(",") + 1] for label in self._reversed.values())
        return countries, list(map(ids.get, prefixes, countries)), list(self._reversed)

    def labelled(self, place: int) -> int:
        """The entry that stands for `place`: itself, the namesake that took its label, or an ancestor."""
        if place in self._reversed:
            return place
        entry = database()[place]
        if entry.level in ("city", "county"):
            namesake = self._by_name.get((entry.country_code, entry.state_code, entry.name.lower()))
            if namesake is not None and entry.level == "county":
                return namesake
        return next(above.id for above in database().ancestors(entry) if above.id in self._reversed)

    def target(self, place: int | None, country: str) -> str:
        """What the model should write for an entry, or for no place with a guess at the country."""
        return self.nowhere[country] if place is None else self.by_place[self.labelled(place)]

    def parse(self, label: str) -> Slots | None:
        """Split a label, real or invented. None for "no place" and for text of another shape."""
        parts = [part.strip() for part in label.split(",")]
        if len(parts) != 3 or NO_PLACE in label:
            return None
        country, admin, city = parts if self.order == "reversed" else parts[::-1]
        return Slots(country, None if admin == NO_ADMIN else admin, None if city == NO_CITY else city)

    def place_written(self, label: str) -> int | None:
        """The entry of a label as a person types it: in either order, and in any letter case."""
        slots = tuple(map(name_key, label.split(",")))
        return self._by_slots.get(slots) or self._by_slots.get(slots[::-1])

    @cached_property
    def _by_slots(self) -> dict[tuple[str, ...], int]:
        return {tuple(map(name_key, label.split(","))): place for place, label in self._reversed.items()}

    @cached_property
    def _by_name(self) -> dict[tuple[str, str | None, str], int]:
        entries = (database()[place] for place in self._reversed)
        return {(e.country_code, e.state_code, e.name.lower()): e.id for e in entries if e.level == "city"}
