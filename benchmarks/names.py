"""How well towns are named, and what becomes of names that no source of ours lists.

usage: python benchmarks/names.py      (needs the ``benchmark`` extra)
"""

import json
import random
from collections import Counter
from importlib.resources import files

from carmen_seq2seq import Geolocator
from carmen_seq2seq.lookup.names import BREAK, lookup_key, name_index
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

TOWNS, LOCALITIES_A_COUNTRY = 20_000, 60


def towns(rng: random.Random) -> None:
    """A town has a name of its own if no other entry in its country has it. Districts give their city."""
    places = gazetteer()
    entries = list(places.values())
    keys = [(entry.country_code, lookup_key(normalise(entry.name))) for entry in entries]
    holders = Counter(keys)
    own = [
        entry
        for entry, key in zip(entries, keys, strict=True)
        if entry.city and holders[key] == 1 and places.reported_row(entry.row) == entry.row
    ]
    sample = rng.sample(own, TOWNS)
    matches = Geolocator().locate_many([f"{town.city}, {town.country}" for town in sample])
    right = sum(bool(match) and match.id == town.id for town, match in zip(sample, matches, strict=True))
    print(f"'Name, Country' is answered as itself: {right / TOWNS:.2%} of {TOWNS:,}, drawn from {len(own):,}")


def unknown_names(rng: random.Random) -> None:
    """A locality is one name, or an address of several parts, some of which may be known."""
    localities, countries = [], files("countrystatecity_postal_codes") / "data" / "by-country"
    for folder in sorted(countries.iterdir(), key=str):
        names = {row.get("localityName") for row in json.loads((folder / "postcodes.json").read_bytes())}
        unknown = sorted(name for name in names if name and not name_index().get(lookup_key(normalise(name))))
        chosen = rng.sample(unknown, min(len(unknown), LOCALITIES_A_COUNTRY))
        localities += [(name, folder.name) for name in chosen]
    outcomes: dict[str, Counter[str]] = {"one name": Counter(), "several parts": Counter()}
    matches = Geolocator().locate_many([name for name, _ in localities])
    for (name, code), match in zip(localities, matches, strict=True):
        outcome = "no answer" if match is None else "right" if match.country_code == code else "wrong"
        outcomes["several parts" if BREAK in lookup_key(normalise(name)) else "one name"][outcome] += 1
    print(f"postal localities in {len({code for _, code in localities})} countries")
    for kind, counts in outcomes.items():
        shares = (f"{outcome} {count / counts.total():.1%}" for outcome, count in sorted(counts.items()))
        print(f"  {kind}, {counts.total():,}:", *shares)


if __name__ == "__main__":
    towns(random.Random(0))
    unknown_names(random.Random(0))
