"""Strings to time: real ones from a folder of labelled tables, and any number of made-up ones."""

import random
import time
from collections.abc import Callable, Iterator
from itertools import count
from pathlib import Path

from carmen_seq2seq.places.gazetteer import gazetteer


def real_strings(folder: Path) -> list[str]:
    """The distinct texts of every table, shuffled."""
    rows = (line for path in folder.glob("*.tsv") for line in path.read_text("utf-8").split("\n")[1:] if line)
    texts = sorted({row.split("\t")[0] for row in rows})
    random.Random(0).shuffle(texts)
    return texts


def made_up_strings() -> Iterator[str]:
    """Strings without end that differ from each other, also once normalised."""
    places = gazetteer()
    names = (places.entry(row).city for row in range(len(places)) if places.population[row] > 15_000)
    cities = list({name.lower(): name for name in names if name and name.isascii()}.values())
    for turn in count(1):
        for number, city in enumerate(cities):
            yield f"{city} / {cities[(number + turn) % len(cities)]}"


def seconds(function: Callable[..., object], *arguments: object) -> float:
    start = time.perf_counter()
    function(*arguments)
    return time.perf_counter() - start
