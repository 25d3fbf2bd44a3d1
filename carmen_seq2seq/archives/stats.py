"""Measuring how much of a collection can be located and where it is, and writing what was asked for."""

import json
import sys
from collections.abc import Callable
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path

from carmen_seq2seq.archives import regions, review, sample
from carmen_seq2seq.archives.figures import Collection
from carmen_seq2seq.archives.homes import SETTLED_MONTHS
from carmen_seq2seq.archives.progress import Summary, counted, report
from carmen_seq2seq.archives.records import Purpose, measured
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.errors import InputError, OptionError, require_extra
from carmen_seq2seq.files.formats import named_format
from carmen_seq2seq.files.new_tables import TABLE_FORMATS, Rows, open_table
from carmen_seq2seq.reports.accuracy import accuracy_in_words
from carmen_seq2seq.reports.collection import CollectionTables
from carmen_seq2seq.reports.methods import Provenance
from carmen_seq2seq.reports.page import open_report
from carmen_seq2seq.tweets.own_outputs import earlier


@dataclass(frozen=True, kw_only=True)
class StatsOptions:
    """The options of ``carmen-seq2seq stats``, whose help describes each."""

    by: str | None
    per: str | None
    group: str | None
    output: Path | None
    review: Path | None
    review_rows: int
    sample: Path | None
    sample_rows: int
    seed: int
    checked: Path | None
    report: Path | None
    json: bool
    top: int
    memory: int | None

    def __post_init__(self) -> None:
        for_table = {"-o": self.output, "--group": self.group, "--per": self.per and not self.report}
        for option, is_given in for_table.items():
            if is_given and not self.by:
                raise OptionError(f"{option} is for a table: add --by {' or '.join(regions.REGION_OF)}")
        if self.json and self.prints_table:
            raise OptionError("--json and --by would both print: name a file for the table with -o")
        named = [*self.files, *filter(None, [self.checked])]
        if len({path.resolve() for path in named}) < len(named):
            raise OptionError("-o, --review, --sample, --checked and --report need different files")
        if self.report:
            require_extra("report", "plotly")

    @property
    def prints_table(self) -> bool:
        return bool(self.by) and self.output is None

    @property
    def files(self) -> list[Path]:
        return [path for path in (self.output, self.review, self.sample, self.report) if path]


def stats(run: Run, asked: StatsOptions) -> Summary:
    run = run.with_reading(detail="who", group_column=asked.group)
    geolocator, inputs = run.resolver.geolocator, run.inputs()
    run.protect_inputs(inputs, [*asked.files, None])
    checked = _read_checked(asked.checked, run) if asked.checked else None
    split_by = regions.splits(asked.per, bool(asked.group))
    with ExitStack() as stack:
        # Outputs are opened first, so that a place which cannot be written does not cost the whole pass.
        enter, columns = stack.enter_context, regions.columns(split_by)
        page = enter(open_report(asked.report, force=run.force)) if asked.report else None
        table = enter(_open_regions(asked.output, columns, run.force)) if asked.by else None
        to_review = enter(review.open_for_editing(asked.review, review.COLUMNS)) if asked.review else None
        to_check = enter(review.open_for_editing(asked.sample, sample.COLUMNS)) if asked.sample else None
        purpose: Purpose = "texts" if to_review or to_check or checked else "counts"
        summary, database = enter(measured(run, inputs, asked.memory, purpose))
        collection = Collection(database, summary)
        figures = collection.as_json(asked.top)
        figures["accuracy"] = checked and checked.accuracy(database, geolocator.options["min_population"])
        tables = CollectionTables(figures, collection.regions, asked.top)
        if asked.per:
            _check_dates(collection, asked.per, summary.records)
        if table and asked.by:
            for chunk in collection.table(asked.by, split_by):
                table([list(row.values()) for row in chunk])
            report(tables.left_out(asked.by))
        if to_review:
            to_review(rows := review.review_rows(database, geolocator, asked.review_rows))
            report(f"{counted(len(rows), 'text')} to review: edit the column place, and use --overrides")
        if to_check:
            rows = sample.sample_rows(database, geolocator, asked.sample_rows, asked.seed, tables.has_users)
            to_check(rows)
            report(f"{counted(len(rows), 'row')} to check: write yes under right, or correct the place")
        if page:
            from carmen_seq2seq.reports.collection_page import as_html

            over_time = collection.over_time(*tables.to_plot(asked.by), asked.per)
            page.write(as_html(tables, over_time, _provenance(run, len(inputs), asked)).encode())
    if not asked.prints_table:
        text = json.dumps(figures, indent=2) if asked.json else tables.as_text()
        sys.stdout.buffer.write(f"{text}\n".encode(errors="replace"))
    elif checked:
        report(accuracy_in_words(figures))
    run.report_summary(summary)
    return summary


def _open_regions(
    path: Path | None, columns: dict[str, type], force: bool
) -> AbstractContextManager[Callable[[Rows], None]]:
    if path and ".geojson" in map(str.lower, path.suffixes[-2:]):
        from carmen_seq2seq.reports.geojson import open_geojson

        return open_geojson(path, columns, force=force)
    if named_format(path) not in (None, *TABLE_FORMATS):
        raise OptionError(f"{path}: this output is a table, so name a .csv, .tsv, .parquet or .geojson file")
    return open_table(path, columns, earlier("regions", columns, force=force))


def _read_checked(path: Path, run: Run) -> sample.CheckedSample:
    checked, overrides = sample.CheckedSample.read(path), run.resolver.geolocator.options["overrides"]
    if overrides and overrides.path and path.samefile(overrides.path):
        raise OptionError(f"{path} cannot both set the answers and judge them: leave out --overrides")
    return checked


def _check_dates(collection: Collection, per: str, records: int) -> None:
    if undated := collection.without(regions.PERIODS[per]):
        if undated == records:
            raise InputError(f"--per {per} needs dates, and no record has one; name that column created_at")
        report(f"the period is empty for {counted(undated, 'record')} with no date")


def _provenance(run: Run, files: int, asked: StatsOptions) -> Provenance:
    reading = run.reading
    options = run.resolver.geolocator.options | {
        "use": run.resolver.use,
        "column": reading.columns,
        "prefer_column": reading.prefer_column,
        "date_order": reading.date_order,
        "format": reading.format,
        "encoding": reading.encoding,
        "per": asked.per,
        "checked": asked.checked and asked.checked.name,
    }
    return Provenance(run.paths, files, options, SETTLED_MONTHS)
