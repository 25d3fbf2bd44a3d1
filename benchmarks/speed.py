"""Measure every speed target in one run, then the peers, then every interface.

usage: python benchmarks/speed.py FOLDER [--release CHECKOUT] [--only PART...]

FOLDER holds labelled tables, as ``carmen-seq2seq evaluate`` reads them. Caches start cold. CHECKOUT holds
the source of another release, to time beside this one. It needs Linux and the ``benchmark`` extra.
"""

import argparse
import json
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from itertools import islice
from pathlib import Path

import carmen
from interfaces import interfaces
from made_up_archives import make_tweet
from peers import peers
from strings import made_up_strings, real_strings, seconds

from carmen_seq2seq import Geolocator
from carmen_seq2seq.evaluation.generation import PaperDecoder
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.loaded import LoadedModel
from carmen_seq2seq.model.transformers_network import TransformersNetwork

HERE = Path(__file__).absolute().parent
SCRIPT_TWEETS, SCRIPT_STRINGS = 1_000_000, 150_000
MEMORY = """
import sys
from itertools import islice
from pathlib import Path
from strings import made_up_strings, real_strings
from carmen_seq2seq import Geolocator

geolocator, texts = Geolocator(), made_up_strings()
geolocator.locate_many(real_strings(Path(sys.argv[1])))
for done in range(10_000, 1_000_001, 10_000):
    geolocator.locate_many(islice(texts, 10_000))
    if done in (100_000, 1_000_000):
        peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
        print(f"peak memory after the real strings and {done:,} more: {peak * 1024 / 1e6:.0f} MB", flush=True)
"""


def releases(args: argparse.Namespace) -> None:
    with tempfile.NamedTemporaryFile("w") as file:
        json.dump(real_strings(args.folder), file)
        file.flush()
        for source in filter(None, (HERE.parent, args.release)):
            command = [sys.executable, HERE / "releases.py", file.name]
            output = subprocess.check_output(command, env=os.environ | {"PYTHONPATH": str(source)})
            rate, median, mean = json.loads(output)
            print(f"{source}: locate_many {rate:,.0f} a second")
            print(f"  uncached resolve_tweet: median {median * 1e3:.2f} ms, mean {mean * 1e3:.2f} ms")


def paper(args: argparse.Namespace) -> None:
    texts = real_strings(args.folder)
    for size, count in ((32, 256), (1, 32)):
        decoder = PaperDecoder(Checkpoint.open(), batch_size=size)
        decoder.labels(texts[-size:])
        print(f"batches of {size}: {count / seconds(decoder.labels, texts[:count]):.1f} a second")


def script(args: argparse.Namespace) -> None:
    """Parse and resolve tweets as a Carmen script does. Two in three have a location, by Zipf's law."""
    rng, texts = random.Random(0), real_strings(args.folder)
    texts += islice(made_up_strings(), SCRIPT_STRINGS - len(texts))
    repeats = (texts[int(len(texts) ** rng.random()) - 1] for _ in range(SCRIPT_TWEETS * 2 // 3 - len(texts)))
    locations = [*map(json.dumps, [*texts, *repeats]), *["null"] * (SCRIPT_TWEETS // 3)]
    rng.shuffle(locations)
    tweet = make_tweet(rng, "LOCATION") | {"retweeted_status": make_tweet(rng, None)}
    before, after = json.dumps(tweet).split('"LOCATION"')
    for last in ("profile", "seq2seq"):
        began = time.perf_counter()
        resolver = carmen.get_resolver(order=["place", "geocode", last])
        resolver.load_locations()
        for location in locations:
            resolver.resolve_tweet(json.loads(before + location + after))
        print(f"{len(locations):,} tweets with {last}: {time.perf_counter() - began:.1f} s")


def start(_: argparse.Namespace) -> None:
    command = str(Path(sys.executable).with_name("carmen-seq2seq"))
    for name, arguments in {
        "locate": [command, "locate", "Windy City"],
        "--help": [command, "--help"],
    }.items():
        times = []
        for _ in range(7):
            began = time.perf_counter()
            with subprocess.Popen(arguments, stdout=subprocess.PIPE) as process:
                process.stdout.readline()
                times.append(time.perf_counter() - began)
        print(f"start to first line, {name}: {statistics.median(times):.2f} s")


def memory(args: argparse.Namespace) -> None:
    subprocess.run([sys.executable, "-c", MEMORY, args.folder.absolute()], cwd=HERE, check=True)


def agreement(args: argparse.Namespace) -> None:
    texts, checkpoint = real_strings(args.folder), Checkpoint.open()
    other = Geolocator()
    other._steps.model = LoadedModel(checkpoint)
    other._steps.model.network = TransformersNetwork(checkpoint.load_transformers())
    ours = Geolocator().locate_many(texts)
    differ = sum((a and a.id) != (b and b.id) for a, b in zip(ours, other.locate_many(texts), strict=True))
    print(f"against fp32 transformers: {differ} of {len(texts):,} places differ")
    differ = sum(a != b for a, b in zip(ours, map(Geolocator().locate, texts), strict=True))
    print(f"single calls against one batch: {differ} of {len(texts):,} differ in any field")


PARTS = {
    part.__name__: part for part in (releases, paper, script, start, memory, agreement, peers, interfaces)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--release", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    warm = Geolocator()
    warm.locate_many([f"town {number}" for number in range(500)] + ["48.85,2.35"])
    for name in args.only:
        print(f"\n## {name}", flush=True)
        PARTS[name](args)
