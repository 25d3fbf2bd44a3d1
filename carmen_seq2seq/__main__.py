"""The ``carmen-seq2seq`` command as a process of its own. ``python -m carmen_seq2seq`` is the same."""

import atexit
import gc
import os
import sys

from carmen_seq2seq.cli import main


def run() -> int:
    def leave() -> None:
        """Python would now take apart all that was loaded, which is a twentieth of a short run."""
        if status is not None:
            sys.stdout.flush()
            sys.stderr.flush()
            os._exit(status)

    status: int | None = None
    atexit.register(leave)  # The libraries register theirs later, so those run first.
    # Each batch makes many tuples and no cycles. Searching them for cycles would take a sixth of the time.
    gc.set_threshold(200_000)
    status = main()
    return status


if __name__ == "__main__":
    sys.exit(run())
