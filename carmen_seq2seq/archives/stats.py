"""Measuring how much of a collection can be located and where it is, and writing what was asked for."""

import json
import sys
from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from pathlib import Path

from carmen_seq2seq.archives import regions
from carmen_seq2seq.archives.figures import Collection
from carmen_seq2seq.archives.homes import SETTLED_MONTHS
from carmen_seq2seq.archives.measure import measured
from carmen_seq2seq.archives.progress import Summary, counted, report
from carmen_seq2seq.archives.review import open_review, review_rows
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.errors import OptionError, require_extra
from carmen_seq2seq.files.new_tables import open_table
from carmen_seq2seq.reports.collection import CollectionTables
from carmen_seq2seq.reports.methods import Provenance
from carmen_seq2seq.reports.page import open_report


@dataclass(frozen=True, kw_only=True)
class StatsOptions:
    """The options of ``carmen-seq2seq stats``, whose help describes each."""

    by: str | None
    output: Path | None
    review: Path | None
    review_rows: int
    report: Path | None
    json: bool
    top: int
    force: bool
    memory: int

    def __post_init__(self) -> None:
        if self.output and not self.by:
            raise OptionError("-o names the table of --by: add --by country, state, county or city")
        if self.json and self.prints_table:
            raise OptionError("--json and --by would both print: name a file for the table with -o")
        if len({path.resolve() for path in self.files}) < len(self.files):
            raise OptionError("-o, --review and --report need different files")
        if self.report:
            require_extra("report", "plotly")

    @property
    def prints_table(self) -> bool:
        return bool(self.by) and self.output is None

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.output, self.review, self.report) if path]


def stats(run: Run, paths: Sequence[str], asked: StatsOptions) -> Summary:
    run = replace(run, reading=run.reading._replace(detail="whole"))
    inputs = run.inputs(paths)
    run.protect_inputs(inputs, [*asked.files, None])
    with ExitStack() as stack:
        # Outputs are opened first, so that a place which cannot be written does not cost the whole pass.
        enter = stack.enter_context
        page = enter(open_report(asked.report, force=asked.force)) if asked.report else None
        table = enter(open_table(asked.output, regions.COLUMNS, force=asked.force)) if asked.by else None
        review = enter(open_review(asked.review)) if asked.review else None
        found = enter(measured(run, inputs, asked.memory, "texts" if review else "counts"))
        collection = Collection(found.database, found.summary)
        figures = collection.as_json(asked.top)
        tables = CollectionTables(figures, collection.regions, asked.top)
        if table and asked.by:
            table([list(row.values()) for row in collection.regions[asked.by]])
            report(tables.left_out(asked.by))
        if review:
            review(rows := review_rows(found.database, run.locator.geolocator, asked.review_rows))
            report(f"{counted(len(rows), 'text')} to review: edit the column place, and use --overrides")
        if page:
            from carmen_seq2seq.reports.collection_page import as_html

            page.write(as_html(tables, _provenance(run, paths, len(inputs))).encode())
    if not asked.prints_table:
        text = json.dumps(figures, indent=2) if asked.json else tables.as_text()
        sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    run.report_summary(found.summary)
    return found.summary


def _provenance(run: Run, paths: Sequence[str], files: int) -> Provenance:
    reading = run.reading
    options = run.locator.geolocator.options | {
        "use": run.locator.use,
        "column": reading.columns,
        "prefer_column": reading.prefer_column,
        "format": reading.format,
        "encoding": reading.encoding,
    }
    return Provenance(paths, files, options, SETTLED_MONTHS)
