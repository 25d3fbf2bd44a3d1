"""A user's table of corrections: a text, and the place that it should get."""

import re
from collections import defaultdict
from functools import cached_property
from pathlib import Path

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.places.database import Entry, database
from carmen_seq2seq.places.labels import NO_PLACE, Labels
from carmen_seq2seq.text import name_key, normalise
from carmen_seq2seq.tweets.columns import PROFILE

SHOWN_FAULTS = 20
_COLUMNS = (("text", *PROFILE, "profile"), ("place", "label", "geonames_id", "place_id", "answer", "id"))
_NOWHERE = ("", "-", "–", "—", NO_PLACE.lower())
_ID = re.compile(r"(\d{1,3}(?:[,. ']\d{3})+|\d{1,12})(?:[.,]00?)?", re.ASCII)
"""A whole number, also as pandas and spreadsheets write one."""
_EVERYDAY_CODES = {"US": "usa", "GB": "uk", "AE": "uae"}


def read_corrections(path: Path, labels: Labels) -> list[Pair]:
    """One pair for each distinct text. Faults are reported together, each with its line."""
    finder = PlaceFinder(labels)
    found: dict[str, tuple[int | None, int]] = {}
    faults = []
    for line, cells in read_rows(path, _COLUMNS):
        try:
            if not (text := normalise(cells["text"])):
                raise InputError("the text is empty")
            place = finder.find(cells["place"])
            earlier, earlier_line = found.setdefault(text, (place, line))
            if earlier != place:
                raise InputError(f"line {earlier_line} gives {cells['text']!r} another place")
        except InputError as fault:
            faults.append(f"{path}:{line}: {fault}")
    if faults:
        more = [f"and {len(faults) - SHOWN_FAULTS:,} more"] if len(faults) > SHOWN_FAULTS else []
        raise InputError("\n".join(faults[:SHOWN_FAULTS] + more))
    if not found:
        raise InputError(f"{path} has no corrections under its header")
    return [
        Pair(text, place, database()[place].country_code if place else "")
        for text, (place, _) in found.items()
    ]


def unlearnt(corrections: list[Pair], model: Path) -> str:
    """Put the corrections to a saved model as its users will, and say which it still gets wrong."""
    matches = Geolocator(model=model).locate_many([pair.text for pair in corrections])
    answers = [match.id if match else None for match in matches]
    missed = [
        f"  {pair.text!r} gives {describe(answer)}, not {describe(pair.place)}"
        for pair, answer in zip(corrections, answers, strict=True)
        if answer != pair.place
    ]
    summary = f"learnt {len(corrections) - len(missed):,} of {len(corrections):,} corrections"
    return "\n".join(
        [summary + ("; more --epochs may teach the rest" if missed else ""), *missed[:SHOWN_FAULTS]]
    )


def describe(place: int | None) -> str:
    if place is None:
        return "no place"
    entry = database()[place]
    names = filter(None, (entry.city or entry.county, entry.state, entry.country))
    return f"{', '.join(names)} ({entry.level} {place})"


class PlaceFinder:
    """Reads a place as people give one: a GeoNames id, a label, or names from the smallest to the largest."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels

    def find(self, written: str) -> int | None:
        """The entry that a model would answer with, or None for no place."""
        plain = normalise(written)
        if plain in _NOWHERE:
            return None
        if number := _ID.fullmatch(plain):
            if (place := int(re.sub(r"\D", "", number[1]))) not in database():
                raise InputError(
                    f"{place} is not in the database; for a small town, give its county or state"
                )
            return self._labels.labelled(place)
        if labelled := self._labels.place_written(written):
            return labelled
        parts = tuple(filter(None, map(name_key, written.split(","))))
        places = self._named(parts) if parts else []
        if not places:
            raise InputError(
                f"no entry is called {written!r}: write 'City, State, Country' with the database's names "
                "(as `carmen-seq2seq locate` prints them), a GeoNames id, or - for no place"
            )
        if len(places) > 1:
            rivals = "; ".join(map(describe, places[:6])) + ("; ..." if places[6:] else "")
            raise InputError(f"{written!r} could be {rivals}: add its state and country, or give the id")
        return places[0]

    def _named(self, parts: tuple[str, ...]) -> list[int]:
        entries = [entry for entry in self._by_name.get(parts[0], []) if _lies_in(entry, parts[1:])]
        # A county named after its city is not what people mean by the bare name.
        cities = {(entry.country_code, entry.state_code) for entry in entries if entry.level == "city"}
        entries = [e for e in entries if e.level != "county" or (e.country_code, e.state_code) not in cities]
        return sorted({self._labels.labelled(entry.id) for entry in entries})

    @cached_property
    def _by_name(self) -> dict[str, list[Entry]]:
        entries = defaultdict(list)
        for entry in database().values():
            for name in _spellings(entry, codes=False):
                entries[name].append(entry)
        return entries


def _spellings(entry: Entry, *, codes: bool) -> set[str]:
    names: list[str | None] = [entry.name, *entry.aliases]
    if entry.level == "country":
        # A bare two-letter code may as well be a state's, so it counts only after another name.
        names += [_EVERYDAY_CODES.get(entry.country_code), entry.country_code if codes else None]
    elif entry.level == "admin" and codes:
        names.append(entry.state_code)
    return {name_key(name) for name in names if name}


def _lies_in(entry: Entry, names: tuple[str, ...]) -> bool:
    """Whether each name, in turn, is that of a still larger place around the entry."""
    above = database().ancestors(entry)
    return all(any(name in _spellings(larger, codes=True) for larger in above) for name in names)
