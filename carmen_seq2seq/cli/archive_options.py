"""The options that `resolve` and `stats` share."""

import argparse
import sys
from typing import TYPE_CHECKING

from carmen_seq2seq.cli.options import add_model_options, geolocator_from
from carmen_seq2seq.errors import OptionError

if TYPE_CHECKING:
    from carmen_seq2seq.archives.run import Run


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def add_archive_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "inputs", nargs="*", metavar="INPUT", help="files or folders; - or nothing reads standard input"
    )
    parser.add_argument(
        "--use",
        choices=("best", "profile"),
        default="best",
        help="best: GPS, then the Place, then the profile; profile: ignore geotags (default: best)",
    )
    parser.add_argument(
        "--column", help="the column or JSON field (a.b for a nested one) with the profile text"
    )
    parser.add_argument(
        "--format",
        choices=("json", "jsonl", "csv", "tsv", "parquet", "text"),
        help="the inputs' format (default: by name, then by content)",
    )
    parser.add_argument(
        "-j", "--jobs", type=positive, default=1, metavar="N", help="worker processes (default: 1)"
    )
    add_model_options(parser)


def input_paths(args: argparse.Namespace) -> list[str]:
    if not args.inputs and sys.stdin.isatty():
        raise OptionError("name a file or folder to read, or - for standard input")
    return args.inputs or ["-"]


def run_from(args: argparse.Namespace) -> "Run":
    from carmen_seq2seq.archives.locator import TweetLocator
    from carmen_seq2seq.archives.run import Run
    from carmen_seq2seq.tweets.batches.batch import Reading

    return Run(TweetLocator(geolocator_from(args), args.use), Reading(args.format, args.column), args.jobs)
