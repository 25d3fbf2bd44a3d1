"""The options of every command that runs the model."""

import argparse
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from carmen_seq2seq.geolocator import Geolocator


def add_model_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--min-confidence",
        type=float,
        default=0.5,
        metavar="P",
        help="answer with the deepest level that is this likely; 0 always answers (default: 0.5)",
    )
    parser.add_argument(
        "--prefer",
        action="append",
        metavar="REGION",
        help="settle namesakes in favour of a country or a state, such as GB or US-MI, or of several: GB,IE",
    )
    parser.add_argument(
        "--within",
        action="append",
        metavar="REGION",
        help="give no answer outside this country or state, or these",
    )
    parser.add_argument(
        "--min-population",
        type=int,
        default=0,
        metavar="N",
        help="answer a place of fewer people with a region around it that has as many (default: 0)",
    )
    parser.add_argument(
        "--overrides",
        metavar="TABLE",
        help="fixed answers: a table with the columns text and place, such as an edited review file",
    )
    parser.add_argument("--model", help="a checkpoint's folder or hub name (default: the shipped model)")
    parser.add_argument("--device", help="a torch device such as cuda (default: cpu)")


def geolocator_from(args: argparse.Namespace) -> "Geolocator":
    from carmen_seq2seq.geolocator import Geolocator

    return Geolocator(
        min_confidence=args.min_confidence,
        prefer=args.prefer and ",".join(args.prefer),
        within=args.within and ",".join(args.within),
        min_population=args.min_population,
        overrides=args.overrides,
        model=args.model,
        device=args.device,
    )
