"""Build every file of carmen_seq2seq/data but the model and its sample for fine-tuning."""

import argparse
import os
import sys
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

from carmen_seq2seq.build.sources import CACHE_VARIABLE, cache_folder
from carmen_seq2seq.build.steps import STEPS, run_step
from carmen_seq2seq.errors import Seq2SeqError


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m carmen_seq2seq.build", description=__doc__)
    parser.add_argument("steps", nargs="*", metavar="STEP", help=f"{', '.join(STEPS)} (default: all)")
    parser.add_argument("--sources", default=str(cache_folder()), help="the cache (default: %(default)s)")
    parser.add_argument("--fetch-only", action="store_true", help="get the sources, and build nothing")
    args = parser.parse_args()
    if unknown := sorted(set(args.steps) - set(STEPS)):
        parser.error(f"no such step: {', '.join(unknown)}")
    # Each step starts afresh, to load the new files and to walk its sets in the same order every time.
    os.environ.update({CACHE_VARIABLE: args.sources, "PYTHONHASHSEED": "0"})
    for step in (step for step in STEPS if step in (args.steps or STEPS)):
        print(step, file=sys.stderr)
        with ProcessPoolExecutor(1, get_context("spawn")) as process:
            process.submit(run_step, step, args.fetch_only).result()


if __name__ == "__main__":
    try:
        main()
    except Seq2SeqError as error:
        sys.exit(f"error: {error}")
