"""``carmen-seq2seq corpus``"""

import argparse
import sys
from pathlib import Path
from typing import TYPE_CHECKING

from carmen_seq2seq.cli.archive_options import add_reading_options
from carmen_seq2seq.errors import OptionError, require_extra
from carmen_seq2seq.tweets.options import Reading

if TYPE_CHECKING:
    from carmen_seq2seq.archives.progress import Summary

_SPLITTING = ("validation", "test", "later_year")
_FOR_TWEETS = (*_SPLITTING, "column", "encoding", "format", "memory")
_FOR_SYNTHETIC = ("cldr", "pairs")
SHOWN_FAULTS = 20


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("tweets", nargs="*", metavar="TWEETS", help="files or folders of geotagged tweets, or - for stdin")
    add("-o", "--output", type=Path, required=True, metavar="DIR", help="a new or empty folder")
    add("--seed", type=int, default=0, help="seeds the split or the generator (default: 0)")

    from_tweets = parser.add_argument_group("from tweets")
    add = from_tweets.add_argument
    add("--validation", type=float, metavar="SHARE", help="of the users (default: 0.05)")
    add("--test", type=float, metavar="SHARE", help="of the users (default: 0.05)")
    add("--later-year", type=int, metavar="YEAR", help="hold out users first seen in this year or after")
    add_reading_options(from_tweets)
    add("--format", choices=["json", "jsonl", "csv", "tsv", "parquet"], help="(default: by name and content)")
    add(
        "--memory", type=int, metavar="MB", help="what DuckDB may use before it works on disk (default: 2000)"
    )

    add = parser.add_argument_group("from gazetteers").add_argument
    add("--synthetic", action="store_true", help="generate pairs, as for the shipped model")
    add("--cldr", type=Path, metavar="DIR", help="CLDR's 'common' folder, for states in many languages")
    add("--pairs", type=int, metavar="N", help="rows of the train table (default: 100000)")


def run(args: argparse.Namespace) -> int:
    from carmen_seq2seq.archives.progress import Summary
    from carmen_seq2seq.corpus.store import building

    if args.synthetic == bool(args.tweets):
        raise OptionError("give either files of tweets or --synthetic")
    for name in _FOR_TWEETS if args.synthetic else _FOR_SYNTHETIC:
        if getattr(args, name) is not None:
            kind = "tweets" if args.synthetic else "--synthetic"
            raise OptionError(f"--{name.replace('_', '-')} applies only to {kind}")
    summary = Summary()
    with building(args.output) as folder:
        counts = _generate(args, folder) if args.synthetic else _gather(args, folder, summary)
    _say(f"wrote {args.output}: " + ", ".join(f"{count:,} {split}" for split, count in counts.items()))
    if broken := summary.faults + summary.failed_files:
        _say(f"carmen-seq2seq: error: the corpus lacks what {broken:,} broken records or files held")
    return summary.exit_status


def _generate(args: argparse.Namespace, folder: Path) -> dict[str, int]:
    from carmen_seq2seq.corpus.generated import write_synthetic
    from carmen_seq2seq.corpus.synthetic import build_knowledge
    from carmen_seq2seq.places.labels import carmen_labels

    if (pairs := 100_000 if args.pairs is None else args.pairs) < 0:
        raise OptionError("--pairs cannot be negative")
    knowledge = build_knowledge(carmen_labels(), args.cldr)
    return write_synthetic(knowledge, folder, pairs=pairs, seed=args.seed)


def _gather(args: argparse.Namespace, folder: Path, summary: "Summary") -> dict[str, int]:
    """The rows of each split. `summary` counts the faults and the files that cannot be read."""
    require_extra("corpus", "pyarrow")
    from tqdm import tqdm

    from carmen_seq2seq.archives.progress import report
    from carmen_seq2seq.corpus.geotagged import MEMORY_MB, Splitting, write_geotagged
    from carmen_seq2seq.tweets.read import read_tweets

    given = {name: value for name in _SPLITTING if (value := getattr(args, name)) is not None}
    splitting = Splitting(seed=args.seed, **given)

    def on_fault(fault: str) -> None:
        summary.faults += 1
        if summary.faults <= SHOWN_FAULTS:
            report(fault)

    reading = Reading(args.format, tuple(args.column or ()), args.encoding)
    tweets = read_tweets(
        args.tweets, reading, on_fault=on_fault, on_unread=summary.add_failed_file, on_note=report
    )
    memory = MEMORY_MB if args.memory is None else args.memory
    with tqdm(unit=" tweets", unit_scale=True, disable=None) as bar:
        counts, read = write_geotagged(tweets, folder, splitting, memory_mb=memory, on_progress=bar.update)
    _say(f"read {read}")
    return counts


def _say(line: str) -> None:
    print(line, file=sys.stderr)
