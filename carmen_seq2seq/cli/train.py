"""``carmen-seq2seq train``"""

import argparse
import time
from dataclasses import fields
from pathlib import Path

from carmen_seq2seq.errors import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add(
        "data",
        type=Path,
        metavar="DATA",
        help="a corpus, or a table of corrections with columns text and place",
    )
    add(
        "-o",
        "--output",
        type=Path,
        required=True,
        metavar="DIR",
        help="a new folder, or that of a run to resume",
    )

    add = parser.add_argument_group("what to start from (default: the shipped model)").add_argument
    add("--model", help="a checkpoint's folder or hub name")
    add("--base", help="a Hugging Face seq2seq model such as google/mt5-small, trained as in the paper")
    add("--from-scratch", action="store_true", help="random weights, in the shipped model's architecture")
    add(
        "--size",
        choices=["full", "small"],
        help="with --from-scratch: the shipped model's size, or a third of it (default: full)",
    )
    add("--vocabulary", type=int, metavar="N", help="with --from-scratch: train a tokenizer of N tokens")
    add(
        "--label-order",
        choices=["reversed", "forward"],
        help="for a new model (default: reversed, country first)",
    )

    add = parser.add_argument_group("how long (default: the preset's epochs)").add_argument
    add("--epochs", type=float, metavar="N", help="passes over the data")
    add("--steps", type=int, metavar="N", help="batches")
    add("--minutes", type=float, metavar="N", help="time from the command's start to its last step")

    add = parser.add_argument_group("how (defaults: the preset's)").add_argument
    add("--learning-rate", type=float, metavar="RATE", help="at its peak")
    add("--batch-size", type=int, metavar="PAIRS", help="for each process")
    add("--seed", type=int, default=0, help="(default: 0)")
    add(
        "--compile",
        action=argparse.BooleanOptionalAction,
        help="torch.compile the model (default: no)",
    )
    add("--cpu", action="store_true", help="use the CPU even if there is a GPU")
    add(
        "--bf16",
        action="store_true",
        help="compute in bfloat16 on a CPU: twice as fast if it has AVX-512 BF16",
    )
    add("--workers", type=int, metavar="N", help="processes that make batches")
    add("--save-every", type=float, metavar="SECONDS", help="how often to validate and save for resuming")
    add(
        "--allow-forgetting",
        action="store_true",
        help="write the model even if it has lost well-known places",
    )


def run(args: argparse.Namespace) -> int:
    began = time.monotonic()
    from carmen_seq2seq.training.settings import TrainingOptions

    options = {field.name: getattr(args, field.name) for field in fields(TrainingOptions)}
    settings = TrainingOptions(**options)
    require_extra("train", "torch", "transformers", "accelerate", "scipy", "babel")
    from carmen_seq2seq.training.run import train

    train(settings, began=began, allow_forgetting=args.allow_forgetting)
    return 0
