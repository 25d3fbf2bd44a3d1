"""Stopping on a signal as on Ctrl-C, so that working files and unfinished outputs are removed."""

import signal
import threading
from collections.abc import Iterator
from contextlib import contextmanager

_STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


@contextmanager
def stopping_cleanly(received: list[int]) -> Iterator[None]:
    """The first signal to stop raises `KeyboardInterrupt`. Every such signal is added to `received`.

    Later ones must not cut the clean-up short: a closing terminal and `timeout` each send two.
    A signal that is ignored, as under `nohup`, stays so.
    """

    def stop(number: int, frame: object) -> None:
        received.append(number)
        if len(received) == 1:
            raise KeyboardInterrupt

    is_main = threading.current_thread() is threading.main_thread()
    heeded = [one for one in _STOPS if is_main and signal.getsignal(one) not in (signal.SIG_IGN, None)]
    before = {one: signal.signal(one, stop) for one in heeded}
    try:
        yield
    finally:
        for one, handler in before.items():
            signal.signal(one, handler)
