"""Stopping on a signal as on Ctrl-C, so that working files and unfinished outputs are removed."""

import _thread
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager

REPEAT_SECONDS = 0.5
_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def stopping_cleanly(received: list[int]) -> Iterator[None]:
    """A signal to stop raises `KeyboardInterrupt`. Every such signal is added to `received`.

    DuckDB turns the interrupt into an error, and an import may swallow it. So any error after a signal is
    a stop, and the interrupt is repeated until the block ends. Neither a repeat nor a second signal cuts the
    clean-up short: a closing terminal and `timeout` each send two. An ignored signal, as under `nohup`,
    stays so.
    """
    is_over = threading.Event()

    def repeat() -> None:
        while not is_over.wait(REPEAT_SECONDS):
            _thread.interrupt_main(signal.SIGTERM)

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            _thread.start_new_thread(repeat, ())  # Unlike `threading`, this takes no lock.
        elif sys.exc_info()[1] is not None:
            return
        raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    heeded = [one for one in _STOPS if is_main and signal.getsignal(one) not in (signal.SIG_IGN, None)]
    before = {one: signal.signal(one, stop) for one in heeded}
    try:
        yield
    except Exception as error:
        if received:
            raise KeyboardInterrupt from error
        raise
    finally:
        is_over.set()
        for one, handler in before.items():
            signal.signal(one, handler)
