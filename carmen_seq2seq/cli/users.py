"""``carmen-seq2seq users``: one row for each account, with its home."""

import argparse

from carmen_seq2seq.cli.archive_options import add_archive_options, add_memory_option, output_path, run_from


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "-o", "--output", type=output_path, help="a .csv, .tsv or .parquet file (default: CSV on stdout)"
    )
    add_memory_option(parser)
    add_archive_options(parser)


def run(args: argparse.Namespace) -> int:
    from carmen_seq2seq.archives.users import write_homes

    return write_homes(run_from(args), args.output, args.memory).exit_status
