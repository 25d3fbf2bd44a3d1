"""``carmen-seq2seq stats``: measure how much of a collection can be located, and where it is."""

import argparse
import json
import sys
from contextlib import nullcontext
from pathlib import Path

from carmen_seq2seq.cli.archive_options import add_archive_options, input_paths, positive, run_from
from carmen_seq2seq.errors import require_extra


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--report", type=Path, metavar="OUT.html", help="also write a page with a map and charts"
    )
    parser.add_argument("--json", action="store_true", help="print the figures as JSON")
    parser.add_argument(
        "--top", type=positive, default=20, metavar="N", help="rows in each ranking (default: 20)"
    )
    add_archive_options(parser)


def run(args: argparse.Namespace) -> int:
    from carmen_seq2seq.archives.measure import measured
    from carmen_seq2seq.archives.outputs import refuse_inputs_as_outputs
    from carmen_seq2seq.reports import collection
    from carmen_seq2seq.reports.page import open_report

    if args.report:
        require_extra("report", "plotly")
    job = run_from(args)
    inputs = job.inputs(input_paths(args))
    refuse_inputs_as_outputs(inputs, [args.report, None])
    # The page is opened first, so that a place which cannot be written does not cost the whole pass.
    with open_report(args.report, force=args.force) if args.report else nullcontext() as page:
        with measured(job, inputs, args.memory, for_stats=True) as (tally, summary, _):
            pass
        if page is not None:
            figures = tally.as_json(max(args.top, collection.CITIES_ON_MAP))
            page.write(collection.as_html(figures, args.top).encode())
    figures = tally.as_json(args.top)
    text = json.dumps(figures, indent=2) if args.json else collection.as_text(figures, args.top)
    sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    job.report_summary(summary)
    return summary.exit_status
