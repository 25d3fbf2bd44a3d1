"""Time a million distinct strings on a GPU, and compare the answers with the CPU's.

usage: python benchmarks/gpu.py [COUNT]
"""

import sys
import time
from itertools import islice

import torch
from strings import made_up_strings

from carmen_seq2seq import Geolocator

COMPARED = 5000

texts = list(islice(made_up_strings(), int(sys.argv[1]) if sys.argv[1:] else 1_000_000))
geolocator = Geolocator(device="cuda")
geolocator.locate_many([text.upper() + "!" for text in texts[:2000]])
start = time.perf_counter()
matches = geolocator.locate_many(texts)
seconds = time.perf_counter() - start
print(f"{torch.cuda.get_device_name()}: {len(texts):,} strings in {seconds:.1f} s", flush=True)
on_cpu = Geolocator().locate_many(texts[:COMPARED])
same = sum((a and a.id) == (b and b.id) for a, b in zip(matches, on_cpu, strict=False))
print(f"same place as on the CPU: {same:,} of {COMPARED:,}")
