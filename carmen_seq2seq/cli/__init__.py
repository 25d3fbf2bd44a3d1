"""The ``carmen-seq2seq`` command.

Each subcommand is a module with ``add_arguments(parser)`` and ``run(args) -> exit status``.
Only the chosen one is imported, and it imports what is heavy inside ``run``.
"""

import argparse
import errno
import importlib
import os
import signal
import sys
from collections.abc import Sequence

from carmen_seq2seq import __version__
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.signals import stopping_cleanly

COMMANDS = {
    "locate": "locate texts given as arguments or as lines on standard input",
    "resolve": "add a location to every tweet or row of some files",
    "stats": "measure how much of a collection can be located, and where it is",
    "users": "give each account one row and one home",
    "corpus": "build training pairs from geotagged tweets or from gazetteers",
    "train": "train or fine-tune a model",
    "evaluate": "score the model and its baselines on labelled data",
}


def main(argv: Sequence[str] | None = None) -> int:
    stdout_is_closed = sys.stdout is None
    _replace_closed_streams()
    signals: list[int] = []
    try:
        args = _parse(sys.argv[1:] if argv is None else argv)
        with stopping_cleanly(signals):
            status: int = args.run(args)
        sys.stdout.flush()
    except BrokenPipeError:  # The reader has gone, as with `| head`.
        status = 141
    except (Seq2SeqError, OSError) as error:
        closed = stdout_is_closed and isinstance(error, OSError) and error.errno == errno.EBADF
        print(f"carmen-seq2seq: error: {'standard output is closed' if closed else error}", file=sys.stderr)
        status = 1
    except KeyboardInterrupt:
        status = 128 + (signals[0] if signals else signal.SIGINT)
    try:
        sys.stdout.flush()
    except OSError:  # Python would print a traceback when it flushes the same bytes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return status


def _replace_closed_streams() -> None:
    """Python gives None for a closed stream. Reading or writing data then fails, and messages are dropped."""
    for name, access, mode in (
        ("stdin", os.O_WRONLY, "r"),
        ("stdout", os.O_RDONLY, "w"),
        ("stderr", os.O_WRONLY, "w"),
    ):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, access), mode))


def _parse(argv: Sequence[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="carmen-seq2seq", description="Geolocate free-text profile locations, offline."
    )
    parser.add_argument("--version", action="version", version=f"%(prog)s {__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=f"{summary[0].upper()}{summary[1:]}.")
        if argv and argv[0] == name:
            module = importlib.import_module(f"{__name__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run)
    return parser.parse_args(argv)
