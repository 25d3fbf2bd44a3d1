"""The options of the commands that read files of tweets."""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from carmen_seq2seq.cli.options import add_model_options, geolocator_from
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.tweets.options import Reading

if TYPE_CHECKING:
    from carmen_seq2seq.archives.run import Run

STANDARD_OUTPUT = ("-", "/dev/stdout")


def positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number of 1 or more")
    return int(text)


def output_path(name: str) -> Path | None:
    """None is standard output."""
    return None if name in STANDARD_OUTPUT else Path(name)


def _encoding(name: str) -> str:
    try:
        "".encode(name)
    except LookupError:
        raise argparse.ArgumentTypeError(f"{name!r} is not an encoding that Python knows") from None
    return name


def add_reading_options(parser: "argparse._ActionsContainer") -> None:
    parser.add_argument(
        "--column",
        action="append",
        help="the column or JSON field (a.b for a nested one) with the profile text; repeat to join",
    )
    parser.add_argument(
        "--encoding",
        type=_encoding,
        help="the inputs' encoding, such as cp1251 (default: UTF-8, UTF-16 or Windows-1252, by content)",
    )


def add_force_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace a file that is read-only or that this command did not write",
    )


def add_memory_option(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--memory",
        type=positive,
        metavar="MB",
        help="memory for grouping by account; the rest goes to the temporary folder (default: 300 to 1000)",
    )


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
    add_reading_options(parser)
    parser.add_argument(
        "--format",
        choices=("json", "jsonl", "csv", "tsv", "parquet", "text"),
        help="the inputs' format (default: by name, then by content)",
    )
    parser.add_argument(
        "-j",
        "--jobs",
        type=positive,
        metavar="N",
        help="worker processes (default: one for each core, if the input is large)",
    )
    add_force_option(parser)
    add_model_options(parser)
    parser.add_argument(
        "--prefer-column",
        metavar="COLUMN",
        help="a column or JSON field with each record's country or state, to settle namesakes",
    )
    parser.add_argument(
        "--date-order",
        choices=("dmy", "mdy", "ymd"),
        help="how to read a date such as 10/11/2018 (default: the one order that fits the whole column)",
    )


def run_from(args: argparse.Namespace) -> "Run":
    from carmen_seq2seq.archives.record_resolver import RecordResolver
    from carmen_seq2seq.archives.run import Run

    if not args.inputs and sys.stdin.isatty():
        raise OptionError("name a file or folder to read, or - for standard input")
    reading = Reading(
        args.format,
        tuple(args.column or ()),
        args.encoding,
        args.prefer_column,
        date_order=args.date_order,
        uses_geotags=args.use == "best",
    )
    resolver = RecordResolver(geolocator_from(args), args.use)
    return Run(resolver, reading, args.inputs or ["-"], args.jobs, args.force)
