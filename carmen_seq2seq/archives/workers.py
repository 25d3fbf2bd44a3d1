"""Work spread over processes that each hold the model once."""

import multiprocessing
import multiprocessing.connection
import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, as_completed, wait
from concurrent.futures.process import BrokenProcessPool
from contextlib import contextmanager
from dataclasses import replace
from typing import Any, TypeVar

from carmen_seq2seq.archives.locator import RecordResolver
from carmen_seq2seq.cores import usable_cores
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.geolocator import Geolocator

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[RecordResolver, Item], Result]

_locator: RecordResolver


def in_order(
    work: Work[Item, Result],
    items: Iterable[Item],
    locator: RecordResolver,
    jobs: int,
    is_urgent: Callable[[Item], bool],
) -> Iterator[Result]:
    """The results of `work` in the items' order, with at most `jobs` + 2 items queued or running.

    After an urgent item, the next is not read until all results so far have been yielded.
    """
    if jobs == 1:
        yield from (work(locator, item) for item in items)
        return
    with _pool(locator, jobs) as pool:
        running: deque[Future[Result]] = deque()
        for item in items:
            running.append(_submit(pool, work, item))
            while running and (len(running) > jobs + 1 or running[0].done() or is_urgent(item)):
                yield running.popleft().result()
        while running:
            yield running.popleft().result()


def as_done(
    work: Work[Item, Result], items: Iterable[Item], locator: RecordResolver, jobs: int
) -> Iterator[Result]:
    """`work` done on each item by `jobs` processes. A long item holds up no other."""
    with _pool(locator, jobs) as pool:
        running: set[Future[Result]] = set()
        for item in items:
            running.add(_submit(pool, work, item))
            if len(running) > jobs:
                done, running = wait(running, return_when=FIRST_COMPLETED)
                yield from (future.result() for future in done)
        yield from (future.result() for future in as_completed(running))


def _submit(pool: ProcessPoolExecutor, work: Work[Item, Result], item: Item) -> Future[Result]:
    with _interrupts_delayed():  # The pool starts its workers during these calls.
        return pool.submit(_call, work, item)


@contextmanager
def _interrupts_delayed() -> Iterator[None]:
    """Hold back Ctrl-C until the block ends. A process that is started meanwhile never receives it."""
    if not hasattr(signal, "pthread_sigmask") or threading.current_thread() is not threading.main_thread():
        yield
        return
    interrupts = []
    # A new process inherits this thread's mask. The handler takes what the system gives to other threads.
    handler = signal.signal(signal.SIGINT, lambda *_: interrupts.append(True))
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
    try:
        yield
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
        signal.signal(signal.SIGINT, handler)
    if interrupts:
        signal.raise_signal(signal.SIGINT)


@contextmanager
def _pool(locator: RecordResolver, jobs: int) -> Iterator[ProcessPoolExecutor]:
    # Forking is unsafe once a library has started threads.
    context = multiprocessing.get_context("spawn")
    lifeline, held = context.Pipe(duplex=False)
    pool = ProcessPoolExecutor(jobs, context, _start, (locator, max(1, usable_cores() // jobs), lifeline))
    try:
        yield pool
        pool.shutdown()
    except BrokenProcessPool:
        raise Seq2SeqError("a worker process died, perhaps for lack of memory; try fewer --jobs") from None
    finally:
        held.close()
        pool.shutdown(cancel_futures=True)
        lifeline.close()


def _start(locator: RecordResolver, threads: int, lifeline: Any) -> None:
    global _locator
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=_exit_with, args=(lifeline,), daemon=True).start()
    options = locator.geolocator.options
    options["threads"] = threads
    _locator = replace(locator, geolocator=Geolocator(**options))


def _exit_with(lifeline: Any) -> None:
    """End this worker when the main process gives up or is killed, which closes the other end."""
    multiprocessing.connection.wait([lifeline])
    os._exit(1)


def _call(work: Work[Item, Result], item: Item) -> Result:
    return work(_locator, item)
