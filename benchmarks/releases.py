"""Time the public interfaces of whichever release is importable. `speed.py` runs it for each release.

usage: python benchmarks/releases.py STRINGS.json
"""

import json
import statistics
import sys
import time
from pathlib import Path

import carmen

from carmen_seq2seq import Geolocator

SINGLE_CALLS = 1000

texts = json.loads(Path(sys.argv[1]).read_bytes())
Geolocator().locate_many([f"town {number}" for number in range(500)] + ["48.85,2.35"])
start = time.perf_counter()
Geolocator().locate_many(texts)
rate = len(texts) / (time.perf_counter() - start)

resolver = carmen.get_resolver(order=["place", "geocode", "seq2seq"])
resolver.load_locations()
times = []
for text in texts[:SINGLE_CALLS]:
    start = time.perf_counter()
    resolver.resolve_tweet({"user": {"location": text}})
    times.append(time.perf_counter() - start)
print(json.dumps([rate, statistics.median(times), statistics.mean(times)]))
