"""A table with one row for each account, and its home."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from carmen_seq2seq.archives.homes import accounts
from carmen_seq2seq.archives.measure import measured
from carmen_seq2seq.archives.progress import Summary, counted, report
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.archives.sightings import require_exact_ids
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.new_tables import open_table
from carmen_seq2seq.tweets.location_columns import LOCATION_COLUMNS, location_cells

_EVIDENCE = {
    "evidence": str,
    "home_records": int,
    "home_months": int,
    "months": int,
    "geotagged_records": int,
    "first_day": str,
    "last_day": str,
}
COLUMNS = {"user_id": str, "records": int, **LOCATION_COLUMNS, **_EVIDENCE}
"""The fields of `Account`, with the home spread out."""


def write_homes(
    run: Run, paths: Sequence[str], output: Path | None, *, force: bool, memory_mb: int
) -> Summary:
    """Write the accounts of `paths` to a table, or (None) to standard output."""
    run = replace(run, reading=run.reading._replace(detail="who"))
    inputs = run.inputs(paths)
    run.protect_inputs(inputs, [output])
    homes: Counter[str | None] = Counter()
    with open_table(output, COLUMNS, force=force) as write, measured(run, inputs, memory_mb) as found:
        require_exact_ids(found.database)
        with_id = 0
        for chunk in accounts(found.database):
            write([(*one[:2], location_cells(one.home), *one[3:]) for one in chunk])
            homes.update(one.evidence for one in chunk)
            with_id += sum(one.records for one in chunk)
        if found.summary.records and not with_id:
            raise InputError(
                "no record has a user id; in a table, name that column user_id. "
                "If each record is one person, use resolve"
            )
    run.report_summary(found.summary)
    if without_id := found.summary.records - with_id:
        report(f"left out {counted(without_id, 'record')} with no user id")
    by = ", ".join(f"{count:,} by {evidence}" for evidence, count in homes.most_common() if evidence)
    report(
        f"found a home for {homes.total() - homes[None]:,} of {counted(homes.total(), 'account')}"
        + (f" ({by})" if by else "")
    )
    return found.summary
