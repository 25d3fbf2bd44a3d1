"""Share batches among the cores.

A small model's operations are too short to split well, and OpenMP's threads stall each other badly
on a busy machine. So whole batches run side by side, on as many cores as torch is allowed.
"""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import chain
from typing import TypeVar

import torch

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_WORKERS = 4
"""More would queue for the interpreter's lock, so further cores go to each worker's operations."""
SMALLEST_BATCH = 24


def map_on_cores(
    run: Callable[[Sequence[Item]], list[Result]], items: Sequence[Item], batch_size: int
) -> list[Result]:
    """Call `run` on batches of at most `batch_size` items, and join the results in order."""
    cores = torch.get_num_threads()
    workers = max(1, min(cores, MOST_WORKERS, len(items) // SMALLEST_BATCH))
    size = min(batch_size, math.ceil(len(items) / workers) or 1)
    batches = [items[start : start + size] for start in range(0, len(items), size)]
    if workers == 1:
        return list(chain.from_iterable(map(run, batches)))

    def take_share() -> None:
        torch.get_num_threads()  # a thread's first call would overwrite the setting
        torch.set_num_threads(cores // workers)

    pool = ThreadPoolExecutor(workers, initializer=take_share)
    try:
        # The last batches are the slowest, so they go first.
        return list(chain.from_iterable(reversed(list(pool.map(run, reversed(batches))))))
    finally:
        pool.shutdown(cancel_futures=True)
        torch.set_num_threads(cores)  # the workers' setting had become the default for new threads
