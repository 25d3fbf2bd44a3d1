"""Share batches among the cores.

A small model's operations are too short to split well, and OpenMP's threads stall each other badly
on a busy machine. So whole batches run side by side, on as many cores as torch is allowed.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import accumulate, chain, pairwise
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_WORKERS = 4
"""More would queue for the interpreter's lock, so further cores go to each worker's operations."""
SMALLEST_BATCH = 64


def map_on_cores(
    run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], sizes: Sequence[int], most: int
) -> list[Result]:
    """Call `run` on batches whose `sizes` add up to about `most`, and join the results in order."""
    cores, total = torch.get_num_threads(), sum(sizes)
    workers = max(1, min(cores, MOST_WORKERS, total // SMALLEST_BATCH))
    count = workers * math.ceil(total / most / workers)
    ends = list(accumulate(sizes))
    cuts = sorted({0, *(bisect_right(ends, total * part / count) for part in range(1, count + 1))})
    batches = [items[start:end] for start, end in pairwise(cuts)]
    if workers == 1:
        return list(chain.from_iterable(map(run, batches)))

    def take_share() -> None:
        torch.get_num_threads()  # a thread's first call would overwrite the setting
        torch.set_num_threads(cores // workers)

    pool = ThreadPoolExecutor(workers, initializer=take_share)
    try:
        return list(chain.from_iterable(pool.map(run, batches)))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)  # the workers' setting had become the default for new threads
