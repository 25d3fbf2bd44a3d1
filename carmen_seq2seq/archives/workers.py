"""Work spread over processes that each hold the model once, and that tell each other its answers.

Tasks and results are pickled straight into a worker's pipes. `multiprocessing` copies a block of tweets
several times on the way, which takes longer than to read it.
"""

import _thread
import gc
import os
import pickle
import signal
import subprocess
import sys
import threading
import traceback
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor, as_completed
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, Any, TypeVar

from carmen_seq2seq.archives.record_resolver import RecordResolver
from carmen_seq2seq.cores import usable_cores
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.signals import stopping_cleanly

Item = TypeVar("Item")
Result = TypeVar("Result")
Work = Callable[[RecordResolver, Item], Result]

_PROGRAM = f"import sys; sys.path[:] = sys.argv[1:]; from {__name__} import serve; serve()"
_PIPE_BYTES = 1 << 20
_NEWS_KEPT = 64
"""A worker that is busy with one long file is told the answers of only so many of the others' tasks."""


class Workers:
    """Up to `count` processes, each started when there is work for it. With 1, all is done in this one."""

    def __init__(self, resolver: RecordResolver, count: int) -> None:
        self.count, self._resolver = count, resolver
        self._threads = ThreadPoolExecutor(count)  # Each thread talks to one process.
        self._processes: dict[int, tuple[subprocess.Popen[bytes], deque[bytes]]] = {}
        self._news: deque[bytes] = deque(maxlen=_NEWS_KEPT)
        self._lock, self._is_closed = threading.Lock(), False

    def __enter__(self) -> "Workers":
        return self

    def __exit__(self, *_: object) -> None:
        """Wait until every worker has removed what it was writing, and has ended."""
        with self._lock:
            self._is_closed = True
        self._threads.shutdown(wait=False, cancel_futures=True)
        for process, _news in self._processes.values():
            with suppress(OSError):
                process.stdin.close()  # type: ignore[union-attr]
        self._threads.shutdown()
        for process, _news in self._processes.values():
            process.stdout.close()  # type: ignore[union-attr]
            process.wait()

    def in_order(
        self, work: Work[Item, Result], items: Iterable[Item], stays_here: Callable[[Item], bool]
    ) -> Iterator[Result]:
        """The results of `work` in the items' order, with at most `count` + 2 items queued or running.

        After an item that `stays_here`, the next is not read until all results so far have been yielded.
        """
        running: deque[Future[Result]] = deque()
        try:
            for item in items:
                is_here = self.count == 1 or stays_here(item)
                if not is_here:
                    running.append(self._threads.submit(self._call, work, item))
                while running and (is_here or len(running) > self.count + 1 or running[0].done()):
                    yield running[0].result()
                    running.popleft()
                if is_here:
                    yield work(self._resolver, item)
        except Exception:  # What was read before a fault is still passed on, as in one process.
            yield from (future.result() for future in running)
            raise
        while running:
            yield running.popleft().result()

    def as_done(self, work: Work[Item, Result], items: Iterable[Item]) -> Iterator[tuple[Item, Result]]:
        """Each item with its result, as soon as that is there. A long item holds up no other."""
        futures = {self._threads.submit(self._call, work, item): item for item in items}
        return ((futures[future], future.result()) for future in as_completed(futures))

    def _call(self, work: Work[Item, Result], item: Item) -> Result:
        process, untold = self._processes.get(threading.get_ident()) or self._start()
        try:
            _send((work, item, [untold.popleft() for _ in range(len(untold))]), process.stdin)
            result, error, news = pickle.load(process.stdout)  # type: ignore[arg-type]
        except (OSError, EOFError, pickle.UnpicklingError):
            raise Seq2SeqError(
                "a worker process died, perhaps for lack of memory; try fewer --jobs"
            ) from None
        with self._lock:
            for other, queue in [(None, self._news), *self._processes.values()]:
                if news and other is not process:
                    queue.append(news)
        if error:
            raise error
        return result

    def _start(self) -> "tuple[subprocess.Popen[bytes], deque[bytes]]":
        if hasattr(signal, "pthread_sigmask"):  # A worker inherits this, so Ctrl-C cannot break its start.
            signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})
        environment = os.environ | {
            "OMP_NUM_THREADS": str(max(1, usable_cores() // self.count)),
            "ARROW_DEFAULT_MEMORY_POOL": "system",  # Arrow's own holds on to what it has freed.
        }
        with self._lock:
            if self._is_closed:
                raise Seq2SeqError("the run has ended")
            command, pipe = [sys.executable, "-c", _PROGRAM, *sys.path], subprocess.PIPE
            process = subprocess.Popen(command, stdin=pipe, stdout=pipe, env=environment)
            self._processes[threading.get_ident()] = started = process, self._news.copy()
        with suppress(ImportError, AttributeError, OSError):  # Only Linux widens pipes, and within a quota.
            import fcntl

            for end in (process.stdin, process.stdout):
                fcntl.fcntl(end, fcntl.F_SETPIPE_SZ, _PIPE_BYTES)  # type: ignore[arg-type]
        with suppress(OSError):  # The first task finds out that the worker has died.
            _send((self._resolver, gc.get_threshold()), process.stdin)
        return started


def _send(message: object, pipe: IO[bytes] | None) -> None:
    assert pipe is not None
    pickle.dump(message, pipe, pickle.HIGHEST_PROTOCOL)
    pipe.flush()


def serve() -> None:
    """The life of a worker. It ends when the main process closes its input, or is killed."""
    results = os.fdopen(os.dup(1), "wb")
    with suppress(OSError):
        os.dup2(2, 1)  # What a library prints must not get among the results.
    tasks: SimpleQueue[Any] = SimpleQueue()
    signals: list[int] = []
    with suppress(KeyboardInterrupt, BrokenPipeError), stopping_cleanly(signals):
        threading.Thread(target=_listen, args=(tasks,), daemon=True).start()
        if first := tasks.get():
            resolver, thresholds = first
            gc.set_threshold(*thresholds)
            while task := tasks.get():
                _send(_outcome(resolver, signals, *task), results)
    os._exit(0)  # Python's own exit would wait for the thread that reads the input.


def _listen(tasks: "SimpleQueue[Any]") -> None:
    try:
        while True:
            tasks.put(pickle.load(sys.stdin.buffer))
    except (EOFError, pickle.UnpicklingError):
        _thread.interrupt_main(signal.SIGTERM)
    finally:
        tasks.put(None)


def _outcome(
    resolver: RecordResolver, signals: list[int], work: Work[Item, Result], item: Item, news: list[bytes]
) -> Any:
    try:
        for one in news:
            resolver.answers.learn(pickle.loads(one))
        result = work(resolver, item)
    except Exception as error:
        if signals:
            raise
        if not isinstance(error, Seq2SeqError | OSError):
            traceback.print_exc()  # A traceback does not pickle.
        return None, error, b""
    own = resolver.answers.take_news()
    return result, None, own and pickle.dumps(own)
