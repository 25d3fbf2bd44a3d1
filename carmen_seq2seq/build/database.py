"""Builds the JSON database for Carmen. It comes last, because the geolocator vouches for each alias."""

import gzip
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import orjson

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.places import CARMEN_POPULATION
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.lookup.names import Role, places_called
from carmen_seq2seq.places.database import FILE, carmen_fields
from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.places.labels import NO_ADMIN, NO_CITY
from carmen_seq2seq.places.nearest import entries_at
from carmen_seq2seq.text import normalise

SOURCES = [sources.CARMEN, sources.TOWNS]
_PUNCTUATION = re.compile(r"\s+|\W")

Row = dict[str, Any]


def build(folder: Path) -> None:
    theirs, geonames = sources.all_carmen_rows(), sources.carmen_rows()
    order = sorted(geonames, key=lambda place: _rank(geonames[place]))
    rows = {place: carmen_fields(gazetteer()[place]) for place in order}
    _add_labels(rows, geonames)
    _add_coordinates(rows, theirs)
    _add_place_names(rows, theirs)
    aliases = vouched_aliases(_proposed_aliases(theirs))
    lines = (orjson.dumps(row | {"aliases": aliases[place]}) + b"\n" for place, row in rows.items())
    (folder / FILE).write_bytes(gzip.compress(b"".join(lines), mtime=0))


def _rank(row: Row) -> tuple[int, int]:
    """Countries, admins, cities from the largest down, then counties. This order numbers the labels."""
    if row["city"]:
        return 2, -sources.geonames_towns().get(int(row["id"]), {}).get("population", CARMEN_POPULATION)
    return 3 if row["county"] else 1 if row["state"] else 0, 0


def _add_labels(rows: dict[int, Row], geonames: dict[int, Row]) -> None:
    """Labels keep Carmen's spellings, as trained models write them. Of two namesakes, the first gets it."""
    taken = set()
    for place, row in rows.items():
        own = geonames[place]
        slots = own["countrycode"], own["state"] or NO_ADMIN, own["city"] or own["county"] or NO_CITY
        label = ",".join(slot.strip().replace(",", "") for slot in slots)
        row["label"] = "" if label.lower() in taken else label
        taken.add(label.lower())


def _add_coordinates(rows: dict[int, Row], theirs: list[Row]) -> None:
    """Carmen's geocode resolver takes any entry that has coordinates, so only those that had them do.

    A region loses a point that lies in another. One without has our point as its `centre`.
    """
    places = gazetteer()
    points = {int(r["id"]): (float(r["latitude"]), float(r["longitude"])) for r in theirs if r["latitude"]}
    regions = [place for place in points if not rows[place]["city"]]
    for place, there in zip(regions, entries_at([points[place] for place in regions]), strict=True):
        if there and place not in (there.id, *(above.id for above in places.ancestors(there))):
            del points[place]
    for place, row in rows.items():
        row["latitude"], row["longitude"] = points.get(place, ("", ""))
        if place not in points:
            row["centre"] = places[place].latitude, places[place].longitude


def _add_place_names(rows: dict[int, Row], theirs: list[Row]) -> None:
    """Keep the other spellings under which Carmen's Place resolver finds an entry, such as Czech Republic."""

    def by_names(listed: Iterable[Row]) -> dict[tuple[str, ...], int]:
        keys = ("country", "state", "county", "city")
        return {tuple(row[key].lower() for key in keys): int(row["id"]) for row in listed}

    ours = by_names(rows.values())  # Of rows with the same names, Carmen keeps the last.
    for names, place in by_names(theirs).items():
        if not names[2] and ours.get(names) != place:  # A Place never names a county.
            rows[place].setdefault("place_names", []).append(names)


def _proposed_aliases(theirs: list[Row]) -> Iterator[tuple[str, int]]:
    """Carmen's aliases and the usual ways to write each entry, with the id that each should get."""
    places = gazetteer()
    for row in theirs:
        entry = places[int(row["id"])]
        meant, aliases = places.reported(entry), row["aliases"]
        if isinstance(row["id"], str):
            # Many of GeoNames' are machine transliterations, which would only keep the model busy.
            aliases = [alias for alias in aliases if meant.row in _reported_rows(alias)]
            aliases += _usual_spellings(entry)
        if places.in_carmen[meant.row]:
            yield from ((alias, meant.id) for alias in aliases)


def _reported_rows(name: str) -> Iterator[int]:
    return map(gazetteer().reported_row, places_called(normalise(name), Role.OWN, Role.OTHER, Role.CODE))


def _usual_spellings(entry: Entry) -> list[str]:
    code = entry.state_code if entry.country_code == "US" else None
    endings = [] if entry.level in ("country", "county") else [entry.country]
    if entry.level == "city" or (entry.level == "county" and code):
        endings += filter(None, (entry.state, code))
    names = gazetteer().spellings(entry)
    return names + [f"{name}, {ending}" for name in names for ending in endings]


def vouched_aliases(proposed: Iterable[tuple[str, int]]) -> defaultdict[int, list[str]]:
    """For each id, the texts proposed for it that the geolocator gives to it too.

    Carmen matches a text with its punctuation turned into spaces. Texts that it cannot tell apart must agree.
    """
    meant = defaultdict(set)
    for text, place in proposed:
        lower = text.strip().lower()  # The lower case of İ holds a mark, which Carmen takes for punctuation.
        meant[lower if _carmen_key(lower) == _carmen_key(text) else text.strip()].add(place)
    answers = defaultdict(list)
    for text, match in sorted(zip(meant, Geolocator().locate_many(meant), strict=True)):
        answers[_carmen_key(text)].append((text, match.id if match and match.id in meant[text] else None))
    aliases = defaultdict(list)
    for key, [(text, first), *others] in answers.items():
        if key and first and all(other == first for _, other in others):
            aliases[first].append(text)
    return aliases


def _carmen_key(text: str) -> str:
    return _PUNCTUATION.sub(" ", text).strip().lower()
