"""How many cores, and how much memory, this process may use."""

import math
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

_OWN_GROUP, _GROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")


def usable_cores() -> int:
    """The cores that it may run on, or fewer if a container's quota or ``OMP_NUM_THREADS`` says so."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    quotas = [math.ceil(quota / period) for quota, period in _group_limits("cpu.max")]
    threads = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, *quotas, (int(threads) if threads.isdecimal() else 0) or cores)


def usable_memory() -> int:
    """The bytes that are free, or fewer if a container or a batch scheduler allows fewer."""
    import psutil

    return min([psutil.virtual_memory().available, *(limit for (limit,) in _group_limits("memory.max"))])


def _group_limits(name: str) -> Iterator[list[int]]:
    """The numbers in this file of the process's Linux control group, and of each group above it."""
    with suppress(OSError):
        group = Path(_OWN_GROUP.read_text().rpartition("0::")[2].strip().lstrip("/"))
        for folder in (group, *group.parents):
            with suppress(OSError, ValueError):  # Where there is no limit, the file says "max".
                yield [int(word) for word in (_GROUPS / folder / name).read_text().split()]
