"""``carmen-seq2seq resolve``: add a location to every tweet or row of some files."""

import argparse

from carmen_seq2seq.cli.archive_options import STANDARD_OUTPUT, add_archive_options, run_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o",
        "--output",
        help="a file, compressed as its name says, or a folder for one output per input (default: stdout); "
        "JSON becomes a table if the name ends in .csv, .tsv or .parquet",
    )
    add_archive_options(parser)
    parser.epilog = (
        "Exit status: 0, done; 3, done, but some input is broken; 1, a file was not read or written."
    )


def run(args: argparse.Namespace) -> int:
    from carmen_seq2seq.archives.resolve import resolve

    output = None if args.output in STANDARD_OUTPUT else args.output
    return resolve(run_from(args), output).exit_status
