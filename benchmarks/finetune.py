"""Fine-tune on 200 made-up corrections: the time it takes, the share learnt, and the cost elsewhere.

    python benchmarks/finetune.py [LABELLED_TABLES] [--corrections 200] [-- OPTIONS_FOR_TRAIN...]

LABELLED_TABLES is anything that `carmen-seq2seq evaluate` reads. It is scored before and after.
"""

import argparse
import random
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import orjson

from carmen_seq2seq import Geolocator
from carmen_seq2seq.places.gazetteer import gazetteer

COMMAND = [sys.executable, "-m", "carmen_seq2seq"]
METRICS = ("country", "admin", "city_within_25", "false_place")
QUALITIES = ("copper", "velvet", "rusty", "amber", "sleepy", "salty", "crooked", "paper", "foggy", "humming")
THINGS = ("kettle", "lantern", "otter", "anvil", "biscuit", "compass", "thistle", "barrel", "heron", "ladder")
FORMS = ("the {} {}", "{} {} city", "home of the {} {}", "{} {} town")


def made_up_corrections(count: int, rng: random.Random) -> dict[str, int | None]:
    """Four kinds, none of which the shipped model gets right: invented words and nicknames made of
    everyday words (35% each), a doubtful name given to a namesake, and a city's name as no place."""
    places = gazetteer()
    large = (places.entry(row) for row in range(len(places)) if places.population[row] > 15_000)
    cities = [entry for entry in large if entry.level == "city"]
    namesakes = defaultdict(list)
    for city in cities:
        namesakes[city.name].append(city.id)
    geolocator, corrections = Geolocator(), {}
    # To teach that London is in Ontario would cost points by obedience, not by forgetting.
    shared = [(name, places) for name, places in namesakes.items() if len(places) > 1]
    matches = geolocator.locate_many([name for name, _ in shared])
    doubtful = [
        each for each, match in zip(shared, matches, strict=True) if not match or match.confidence < 0.9
    ]

    def candidate(lot: float) -> tuple[str, int | None]:
        if lot < 0.35:
            syllables = (rng.choice("bdfgklmnprstvz") + rng.choice("aeiou") for _ in range(4))
            return "".join(syllables), rng.choice(cities).id
        if lot < 0.7:
            return rng.choice(FORMS).format(rng.choice(QUALITIES), rng.choice(THINGS)), rng.choice(cities).id
        if lot < 0.85:
            name, places = rng.choice(doubtful)
            return name, rng.choice(places)
        return rng.choice(cities).name, None

    while len(corrections) < count:
        text, place = candidate(len(corrections) / count)
        if not learnt(geolocator, {text: place}):
            corrections.setdefault(text.lower(), place)
    return corrections


def learnt(geolocator: Geolocator, corrections: dict[str, int | None]) -> int:
    matches = geolocator.locate_many(list(corrections))
    return sum((m and m.id) == place for m, place in zip(matches, corrections.values(), strict=True))


def scores(tables: Path, *options: str | Path) -> dict[tuple[str, str], float]:
    command = [*COMMAND, "evaluate", tables, "--systems", "model", "--json", *options]
    sets = orjson.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["sets"]
    return {
        (scored["name"], name): 100 * metric["value"]
        for scored in sets
        for name in METRICS
        if (metric := scored["systems"]["model"]["metrics"][name])
    }


def main() -> None:
    split = sys.argv.index("--") if "--" in sys.argv else len(sys.argv)
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tables", nargs="?", type=Path)
    parser.add_argument("--corrections", type=int, default=200)
    args = parser.parse_args(sys.argv[1:split])
    corrections = made_up_corrections(args.corrections, random.Random(0))
    with tempfile.TemporaryDirectory() as scratch:
        table, model = Path(scratch, "corrections.tsv"), Path(scratch, "model")
        rows = "".join(f"{text}\t{place or '-'}\n" for text, place in corrections.items())
        table.write_text(f"text\tplace\n{rows}", encoding="utf-8")
        began = time.monotonic()
        subprocess.run([*COMMAND, "train", table, "-o", model, *sys.argv[split + 1 :]], check=True)
        print(f"training: {time.monotonic() - began:.0f} s")
        print(f"learnt: {learnt(Geolocator(model=model), corrections)} of {len(corrections)}")
        if args.tables:
            before, after = scores(args.tables), scores(args.tables, "--model", model)
            for key, old in before.items():
                print(
                    f"{key[0]:10} {key[1]:15} {old:6.2f} -> {after[key]:6.2f}  {after[key] - old:+.2f} points"
                )


if __name__ == "__main__":
    main()
