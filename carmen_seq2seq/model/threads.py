"""Share batches among the cores.

A small model's operations are too short to split well, and OpenMP's threads stall each other a
hundredfold on a busy machine. So whole batches run side by side, on as many cores as torch is allowed.
"""

import ctypes
import math
from bisect import bisect_right
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache
from itertools import accumulate, chain, pairwise
from typing import Any, TypeVar

import torch
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_WORKERS = 4
"""More would queue for the interpreter's lock, so further cores go to each worker's operations."""
SMALLEST_BATCH = 128
"""Tokens. Fewer are not worth a thread."""


@cache
def _openmp() -> list[Any]:
    return ThreadpoolController().select(user_api="openmp").lib_controllers


@cache
def _native(name: str) -> Callable[[int], int]:
    """A C function that torch is linked with, or a stand-in on systems that lack it."""
    return getattr(ctypes.CDLL(torch._C.__file__), name, int)


def release_memory() -> None:
    """glibc keeps what each thread has freed, which adds up to about 100 MB."""
    _native("malloc_trim")(0)


@contextmanager
def using_threads(count: int) -> Iterator[None]:
    """Limit torch in this thread alone. ``torch.set_num_threads`` would change the user's other threads."""
    # MKL keeps a count of its own, inside torch, where threadpoolctl does not look.
    openmp, swap_mkl = _openmp(), _native("MKL_Set_Num_Threads_Local")
    before, mkl_before = torch.get_num_threads(), swap_mkl(count)
    for library in openmp:
        library.set_num_threads(count)
    try:
        yield
    finally:
        swap_mkl(mkl_before)
        for library in openmp:
            library.set_num_threads(before)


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

    def run_on_share(batch: Sequence[Item]) -> list[Result]:
        with using_threads(max(1, cores // MOST_WORKERS) if count > workers else 1):
            return run(batch)

    if workers == 1:
        return list(chain.from_iterable(map(run_on_share, batches)))
    with ThreadPoolExecutor(workers) as pool:
        return list(chain.from_iterable(pool.map(run_on_share, batches)))
