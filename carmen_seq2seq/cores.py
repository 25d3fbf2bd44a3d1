"""How many cores this process may use."""

import os


def usable_cores() -> int:
    """The cores that it may run on, or fewer if ``OMP_NUM_THREADS`` says so, as batch schedulers do."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    limit = os.environ.get("OMP_NUM_THREADS", "")
    return min(cores, int(limit)) if limit.isdecimal() and int(limit) else cores
