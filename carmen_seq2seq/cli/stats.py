"""``carmen-seq2seq stats``: measure how much of a collection can be located, and where it is."""

import argparse
from dataclasses import fields
from pathlib import Path

from carmen_seq2seq.cli.archive_options import (
    add_archive_options,
    add_memory_option,
    output_path,
    positive,
    run_from,
)

REGION_KINDS = ("continent", "country", "state", "metro", "county", "city")


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("--by", choices=REGION_KINDS, help="write a table with a row for each")
    add("--per", choices=("day", "week", "month", "year"), help="split the table's rows by period")
    add("--group", metavar="COLUMN", help="split the table's rows by a column or JSON field")
    add("-o", "--output", type=output_path, help="a .csv, .tsv, .parquet or .geojson file for --by")
    add("--review", type=Path, metavar="OUT.csv", help="also write the texts most worth checking by hand")
    add("--review-rows", type=positive, default=200, metavar="N", help="texts to review (default: 200)")
    add("--sample", type=Path, metavar="OUT.csv", help="also write a random sample of accounts to check")
    add("--sample-rows", type=positive, default=200, metavar="N", help="accounts to draw (default: 200)")
    add("--seed", type=int, default=0, metavar="N", help="another number draws another sample (default: 0)")
    add("--checked", type=Path, metavar="SAMPLE.csv", help="give the accuracy on a sample that you checked")
    add("--report", type=Path, metavar="OUT.html", help="also write a page with maps and charts")
    add("--json", action="store_true", help="print the figures as JSON")
    add("--top", type=positive, default=20, metavar="N", help="rows in each ranking (default: 20)")
    add_memory_option(parser)
    add_archive_options(parser)


def run(args: argparse.Namespace) -> int:
    from carmen_seq2seq.archives.stats import StatsOptions, stats

    asked = StatsOptions(**{field.name: getattr(args, field.name) for field in fields(StatsOptions)})
    return stats(run_from(args), asked).exit_status
