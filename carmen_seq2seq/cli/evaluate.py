"""``carmen-seq2seq evaluate``: score the model and its baselines on labelled data."""

import argparse
import sys
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from carmen_seq2seq.cli.archive_options import add_force_option, add_reading_options, positive
from carmen_seq2seq.cli.options import add_model_options, geolocator_from
from carmen_seq2seq.errors import OptionError, require_extra
from carmen_seq2seq.evaluation.systems import SYSTEMS
from carmen_seq2seq.tweets.options import Reading

if TYPE_CHECKING:
    from carmen_seq2seq.evaluation.evaluator import EvaluationOptions, Result

ABLATION_ROWS = 500


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "data", nargs="+", type=Path, metavar="DATA", help="a corpus, labelled tables or geotagged tweets"
    )
    parser.add_argument(
        "--split",
        choices=("train", "validation", "test", "later"),
        help="a corpus's split (default: test and later)",
    )
    add_reading_options(parser)
    parser.add_argument(
        "--sample", type=positive, metavar="N", help="score at most N random rows of each set"
    )
    parser.add_argument(
        "--systems",
        type=_systems,
        metavar="A,B",
        help=f"some of {','.join(SYSTEMS)} (default: all that can run)",
    )
    parser.add_argument(
        "--train",
        type=Path,
        metavar="DATA",
        help="pairs for the look-up table and for F1 against training share (default: the train split)",
    )
    parser.add_argument(
        "--ablation", action="store_true", help="compare greedy, beam and trie decoding (slow)"
    )
    parser.add_argument(
        "--ablation-rows",
        type=positive,
        metavar="N",
        help=f"the ablation's sample of each set (default: {ABLATION_ROWS})",
    )
    parser.add_argument(
        "--other-order", metavar="MODEL", help="a checkpoint with the other label order, for the ablation"
    )
    parser.add_argument(
        "--seed", type=_seed, default=0, help="for samples, intervals and the look-up table (default: 0)"
    )
    printed = parser.add_mutually_exclusive_group()
    printed.add_argument("--json", action="store_true", help="print every figure as JSON")
    printed.add_argument("--markdown", action="store_true", help="print the tables as Markdown")
    parser.add_argument("--report", type=Path, metavar="OUT.html", help="also write a page with plots")
    parser.add_argument(
        "--top", type=positive, default=10, metavar="N", help="rows in each ranking (default: 10)"
    )
    parser.add_argument("--no-intervals", action="store_true", help="leave the intervals out of the tables")
    add_force_option(parser)
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    require_extra("evaluate", "scipy", "babel")
    if args.ablation or args.other_order or args.ablation_rows:
        require_extra("torch", "torch", "transformers")
    from carmen_seq2seq.archives.outputs import refuse_inputs_as_outputs
    from carmen_seq2seq.archives.progress import Summary
    from carmen_seq2seq.evaluation import output
    from carmen_seq2seq.reports.page import open_report
    from carmen_seq2seq.tweets.inputs import Input

    summary = Summary()
    with ExitStack() as files:
        if args.report:
            require_extra("report", "plotly")
            if args.report.suffix.lower() not in (".html", ".htm"):
                raise OptionError(
                    f"the report is a page, so its name must end in .html, unlike {args.report}"
                )
            refuse_inputs_as_outputs(map(Input, filter(None, [*args.data, args.train])), [args.report])
            # Opened first, so that a place which cannot be written does not cost the whole run.
            page = files.enter_context(open_report(args.report, force=args.force))
        results, settings = _evaluate(args, summary.add_fault)
        if args.report:
            page.write(output.as_html(results, settings, intervals=not args.no_intervals).encode())
    if args.json:
        text = output.as_json(results, settings)
    else:
        text = output.as_text(results, markdown=args.markdown, top=args.top, intervals=not args.no_intervals)
    sys.stdout.buffer.write(text.encode(errors="replace"))
    return summary.exit_status


def _evaluate(
    args: argparse.Namespace, on_fault: Callable[[str], None]
) -> tuple[list["Result"], "EvaluationOptions"]:
    from carmen_seq2seq.corpus.store import Corpus, is_corpus
    from carmen_seq2seq.evaluation.baselines import TrainingPairs
    from carmen_seq2seq.evaluation.evaluator import EvaluationOptions, Evaluator
    from carmen_seq2seq.evaluation.inputs import EvaluationInputs

    inputs = EvaluationInputs(args.data, on_fault, Reading(None, tuple(args.column or ()), args.encoding))
    datasets = inputs.datasets(args.split)
    if args.sample:
        datasets = [data.sample(args.sample, args.seed) for data in datasets]
    train, first = args.train, args.data[0]
    if train is None and len(args.data) == 1 and is_corpus(first) and Corpus.open(first).has("train"):
        train = first
    training = None
    if train:
        texts = (text for data in datasets for text in data.texts)
        training = TrainingPairs(replace(inputs, paths=[train]).training_pairs(), texts, args.seed)
    regions = geolocator_from(args).options
    settings = EvaluationOptions(
        systems=args.systems or [system for system in SYSTEMS if system != "lookup" or training],
        min_confidence=args.min_confidence,
        prefer=regions["prefer"],
        within=regions["within"],
        min_population=args.min_population,
        overrides=args.overrides,
        model=args.model,
        device=args.device,
        ablation_rows=args.ablation_rows or (ABLATION_ROWS if args.ablation or args.other_order else 0),
        other_order=args.other_order,
        seed=args.seed,
    )
    return list(map(Evaluator(settings, training).evaluate, datasets)), settings


def _systems(text: str) -> list[str]:
    names = [name.strip() for name in text.split(",")]
    if unknown := [name for name in names if name not in SYSTEMS]:
        raise argparse.ArgumentTypeError(f"{unknown[0]!r} is not one of {', '.join(SYSTEMS)}")
    return names


def _seed(text: str) -> int:
    if not text.isdecimal() or int(text) >= 2**32:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number from 0 to {2**32 - 1}")
    return int(text)
