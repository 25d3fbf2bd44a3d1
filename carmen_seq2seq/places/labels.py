"""Labels: the strings that the model writes. Nothing else knows their format.

A reversed label is ``US,Illinois,Chicago`` and a forward one ``Chicago,Illinois,US``. An empty slot
holds its placeholder, and counties use the city's slot. ``<NONE>BR,`` means "no place, but if you
must, Brazil". A model that reads annotated text also has *pointers*, such as ``<NAMED_1>``.
Labels are identifiers: people are shown the gazetteer's names.
"""

import gzip
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from pathlib import Path
from typing import Literal, NamedTuple

from carmen_seq2seq.places.database import read_rows
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import name_key, unaccent

Order = Literal["reversed", "forward"]
NO_ADMIN, NO_CITY, NO_PLACE = PLACEHOLDERS = ("<ADMIN>", "<CITY>", "<NONE>")
MOST_HINTS = 4
NAMED = tuple(f"<NAMED_{number}>" for number in range(1, MOST_HINTS + 1))
"""The label for "the place that hint n names"."""
ADMIN_OF = tuple(f"<ADMIN_OF_{number}>" for number in range(1, MOST_HINTS + 1))
"""The label for "the admin of that place", as New York is in "western New York"."""
POINTERS = NAMED + ADMIN_OF


class Slots(NamedTuple):
    """What a label says. An empty slot is None."""

    country: str
    admin: str | None
    city: str | None


class Labels:
    """The entries that a model can spell out, and how it writes each."""

    def __init__(
        self, reversed_labels: Mapping[int, str], order: Order = "reversed", *, has_pointers: bool = False
    ) -> None:
        self.reversed, self.order, self.has_pointers = reversed_labels, order, has_pointers
        self._pointers = POINTERS if has_pointers else ()

    @classmethod
    def read(cls, path: Path, order: Order = "reversed", *, has_pointers: bool = False) -> "Labels":
        """Read a gzipped table of GeoNames id and reversed label."""
        rows = (line.split("\t") for line in gzip.decompress(path.read_bytes()).decode().splitlines())
        return cls({int(place): label for place, label in rows}, order, has_pointers=has_pointers)

    @classmethod
    def with_pointers(cls, cities: Iterable[int], order: Order = "reversed") -> "Labels":
        """The labels of a model that reads annotated text: every country and admin, and these cities."""
        places, carmen = gazetteer(), carmen_labels().reversed
        labels: dict[str, int] = {}
        for entry in [
            *places.at_level("country"),
            *places.at_level("admin"),
            *map(places.__getitem__, cities),
        ]:
            admin = places.ids[places.admin_row[entry.row]]
            state = carmen[admin].split(",")[1] if admin in carmen else _slot(entry.state or "")
            labels.setdefault(
                f"{entry.country_code},{state},{_slot(entry.city) if entry.city else NO_CITY}", entry.id
            )
        return cls({place: label for label, place in labels.items()}, order, has_pointers=True)

    def write(self, path: Path) -> None:
        table = "".join(f"{place}\t{label}\n" for place, label in self.reversed.items())
        path.write_bytes(gzip.compress(table.encode(), mtime=0))

    def in_order(self, order: Order) -> "Labels":
        return Labels(self.reversed, order, has_pointers=self.has_pointers)

    @cached_property
    def by_place(self) -> Mapping[int, str]:
        """The label of each entry that has one, in this model's order."""
        if self.order == "reversed":
            return self.reversed
        return {place: ",".join(label.split(",")[::-1]) for place, label in self.reversed.items()}

    @cached_property
    def nowhere(self) -> dict[str, str]:
        """The "no place" label for each guess at a country code."""
        codes = (label[:2] for label in self.reversed.values() if label.endswith(f"{NO_ADMIN},{NO_CITY}"))
        return {code: f"{NO_PLACE}{code}," for code in codes}

    def texts(self) -> list[str]:
        """Every label, in the order that numbers them: the places', those for no place, then the pointers."""
        return [*self.by_place.values(), *self.nowhere.values(), *self._pointers]

    def wider(self) -> tuple[list[int], list[int]]:
        """For each label, the number of its country's label and of its admin's. One without has its own."""
        prefixes = list(map(_prefix_of, self.reversed.values()))
        countries = {prefix[:2]: number for prefix, number in self._regions.items() if NO_ADMIN in prefix}
        wide = [countries[prefix[:2]] for prefix in prefixes]
        others = range(len(wide), len(wide) + len(self.nowhere) + len(self._pointers))
        return [*wide, *others], [*map(self._regions.get, prefixes, wide), *others]

    @cached_property
    def meanings(self) -> tuple[list[int], list[str]]:
        """Each label's row in the gazetteer, and its kind: nothing, NO_PLACE, or the pointer that it is.

        "No place" has the row of the country that it guesses. Pointers have none.
        """
        rows = gazetteer().rows_of(list(self.reversed))
        guesses = [rows[self._regions[f"{code},{NO_ADMIN},"]] for code in self.nowhere]
        return rows + guesses, [*[""] * len(rows), *[NO_PLACE] * len(guesses), *self._pointers]

    @cached_property
    def _regions(self) -> dict[str, int]:
        """The number of each country's and admin's label, by its prefix."""
        labels = enumerate(self.reversed.values())
        return {label.removesuffix(NO_CITY): number for number, label in labels if label.endswith(NO_CITY)}

    def labelled(self, place: int) -> int:
        """The entry that the model can answer for `place`. A pointer reaches any.

        Without pointers it is the place itself, the namesake that took its label, or an ancestor.
        """
        if self.has_pointers or place in self.reversed:
            return place
        entry, around = gazetteer()[place], self._spelled_out(place)
        slots = *self.reversed[around].split(",")[:2], entry.name
        namesakes = self._by_slots.get(tuple(map(name_key, slots))) if entry.level == "county" else None
        return namesakes[-1] if namesakes else around

    def target(self, place: int | None, country: str) -> str:
        """The label of an entry or of the nearest around it, or of no place with a guess at the country."""
        return self.nowhere[country] if place is None else self.by_place[self._spelled_out(place)]

    def _spelled_out(self, place: int) -> int:
        """The smallest entry that has a label, and is `place` or contains it."""
        entry = gazetteer()[place]
        return next(one.id for one in (entry, *gazetteer().ancestors(entry)) if one.id in self.reversed)

    def parse(self, label: str) -> Slots | None:
        """Split a label, real or invented. None for "no place" and for text of another shape."""
        parts = [part.strip() for part in label.split(",")]
        if len(parts) != 3 or NO_PLACE in label:
            return None
        country, admin, city = parts if self.order == "reversed" else parts[::-1]
        return Slots(country, None if admin == NO_ADMIN else admin, None if city == NO_CITY else city)

    def place_written(self, label: str) -> int | None:
        """The entry of a label as a person types it: in either order, and in any letter case."""
        for slots in (label.split(","), label.split(",")[::-1]):
            if alike := self._by_slots.get(tuple(map(name_key, slots))):
                return max(alike, key=lambda place: self.reversed[place] == ",".join(slots))
        return None

    @cached_property
    def _by_slots(self) -> dict[tuple[str, ...], list[int]]:
        """A few labels differ only in their punctuation."""
        alike = defaultdict(list)
        for place, label in self.reversed.items():
            alike[tuple(map(name_key, label.split(",")))].append(place)
        return alike


@cache
def carmen_labels() -> Labels:
    """A label for each entry of Carmen's database, as in the paper. Models that read plain text use these."""
    return Labels({row["id"]: row["label"] for row in read_rows() if row["label"]})


def _prefix_of(reversed_label: str) -> str:
    return reversed_label[: reversed_label.rindex(",") + 1]


def _slot(name: str) -> str:
    return unaccent(name).replace(",", "")
