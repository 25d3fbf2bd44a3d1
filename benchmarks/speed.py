"""Measure every speed target in one run, then the peers, then every interface.

usage: python benchmarks/speed.py FOLDER [--only PART...]      (needs the ``benchmark`` extra; Linux)

FOLDER holds labelled tables, as ``carmen-seq2seq evaluate`` reads them. Caches start cold.
"""

import argparse
import statistics
import subprocess
import sys
import time
from pathlib import Path

import carmen
import torch
from carmen_seq2seq.model.generic import TransformersNetwork
from ceiling import ceiling
from interfaces import interfaces
from peers import peers, scores
from strings import real_strings, seconds

from carmen_seq2seq import Geolocator
from carmen_seq2seq.evaluation.generation import PaperDecoder
from carmen_seq2seq.places.coordinates import parse_coordinates
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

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
    if done in (100_000, 250_000, 500_000, 1_000_000):
        peak = int(Path("/proc/self/status").read_text().split("VmHWM:")[1].split()[0])
        print(f"peak memory after the real strings and {done:,} more: {peak * 1024 / 1e6:.0f} MB", flush=True)
"""


def throughput(folder: Path) -> None:
    texts = real_strings(folder)
    paper = PaperDecoder(Geolocator().load().checkpoint, batch_size=32)
    paper.labels(texts[:32])
    theirs = 512 / seconds(paper.labels, texts[:512])
    ours = statistics.median(len(texts) / seconds(Geolocator().locate_many, texts) for _ in range(3))
    print(f"locate_many on {len(texts):,} strings: {ours:,.0f} a second")
    print(f"the paper's method: {theirs:.1f} a second; ratio {ours / theirs:.0f}")


def latency(folder: Path) -> None:
    tweets = [{"user": {"location": text}} for text in real_strings(folder)[:2000]]
    ours, rules = (carmen.get_resolver(order=["place", "geocode", last]) for last in ("seq2seq", "profile"))
    ours.load_locations()
    rules.load_locations()
    median = statistics.median(seconds(ours.resolve_tweet, tweet) for tweet in tweets)
    paper = PaperDecoder(Geolocator().load().checkpoint, batch_size=1)
    theirs = statistics.median(seconds(paper.labels, [tweet["user"]["location"]]) for tweet in tweets[:100])
    print(f"uncached resolve_tweet: median {median * 1e3:.2f} ms")
    print(f"the paper's method at batch 1: {theirs * 1e3:.0f} ms; ratio {theirs / median:.0f}")
    for chain in (ours, rules):
        name, resolver = chain.resolvers[-1]
        best = min(seconds(list, map(resolver.resolve_tweet, tweets)) for _ in range(20))
        print(f"a repeated string, the {name} resolver: {best / len(tweets) * 1e6:.2f} µs")


def start(_: Path) -> None:
    command = str(Path(sys.executable).with_name("carmen-seq2seq"))
    for name, arguments in {
        "import torch": [sys.executable, "-uc", "import torch; print()"],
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


def memory(folder: Path) -> None:
    subprocess.run([sys.executable, "-c", MEMORY, folder.absolute()], cwd=Path(__file__).parent, check=True)


def agreement(folder: Path) -> None:
    texts = real_strings(folder)
    geolocator = Geolocator()
    ours = dict(zip(texts, (match and match.id for match in geolocator.locate_many(texts)), strict=True))
    engine = geolocator.load()
    words = [text for text in texts if normalise(text) and not parse_coordinates(normalise(text))]
    network = TransformersNetwork(engine.checkpoint.load_transformers())
    choices = engine.choices(network, list(map(normalise, words)), geolocator.min_confidence)
    theirs = ours | {text: choice.place or None for text, choice in zip(words, choices, strict=True)}
    print(f"against fp32 transformers: {sum(ours[t] != theirs[t] for t in words)} of {len(words):,} differ")
    a, b = (scores(folder, lambda text, ids=ids: gazetteer().get(ids[text])) for ids in (ours, theirs))
    print(f"largest change in a score: {max(abs(a[key] - b[key]) for key in a) * 100:.3f} points")
    for size in (1, 32):
        sample, batched = texts[:15_000], Geolocator()
        found = [
            m and m.id for i in range(0, len(sample), size) for m in batched.locate_many(sample[i : i + size])
        ]
        differ = sum(ours[text] != place for text, place in zip(sample, found, strict=True))
        print(f"batches of {size} against one batch: {differ} of {len(sample):,} differ")


PARTS = {
    part.__name__: part
    for part in (throughput, latency, start, memory, agreement, ceiling, peers, interfaces)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    args = parser.parse_args()
    warm = Geolocator()
    warm.locate_many([f"town {number}" for number in range(500)] + ["48.85,2.35"])
    print(f"torch {torch.__version__}, {torch.get_num_threads()} threads, {warm.load().precision}")
    for name in args.only:
        print(f"\n## {name}", flush=True)
        PARTS[name](args.folder)
