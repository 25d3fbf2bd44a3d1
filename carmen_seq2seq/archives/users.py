"""A table with one row for each account, and its home."""

from functools import lru_cache
from pathlib import Path
from typing import Any

from carmen_seq2seq.archives.homes import add_homes
from carmen_seq2seq.archives.progress import Summary, counted, report
from carmen_seq2seq.archives.records import measured
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.new_tables import open_table
from carmen_seq2seq.files.scratch import in_chunks
from carmen_seq2seq.tweets.location import LOCATION_COLUMNS, Location, Method, location_cells
from carmen_seq2seq.tweets.own_outputs import earlier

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
_ROWS = """
SELECT account, records, place, method, confidences, evidence, home_records, home_months, months,
    geotagged_records, first_day::VARCHAR, last_day::VARCHAR
FROM homes ORDER BY length(account), account
"""
_BY_EVIDENCE = "SELECT evidence, count(*), sum(records) FROM homes GROUP BY 1 ORDER BY 2 DESC, 1"


def write_homes(run: Run, output: Path | None, memory_mb: int | None) -> Summary:
    """Write the run's accounts to a table, or (None) to standard output."""
    run = run.with_reading(detail="who")
    inputs = run.inputs()
    run.protect_inputs(inputs, [output])
    with (
        open_table(output, COLUMNS, earlier("homes", COLUMNS, force=run.force)) as write,
        measured(run, inputs, memory_mb, "homes") as (summary, database),
    ):
        if summary.id_faults:
            raise InputError(min(summary.id_faults))
        add_homes(database)
        counts = database.execute(_BY_EVIDENCE).fetchall()
        if summary.records and not counts:
            raise InputError(
                "no record has a user id; in a table, name that column user_id. "
                "If each record is one person, use resolve"
            )
        for rows in in_chunks(database.execute(_ROWS)):
            write([(row[0], row[1], _home_cells(*row[2:5]), *row[5:]) for row in rows])
    run.report_summary(summary)
    if without_id := summary.records - sum(records for _, _, records in counts):
        report(f"left out {counted(without_id, 'record')} with no user id")
    homes = {evidence: count for evidence, count, _ in counts if evidence}
    accounts = counted(sum(count for _, count, _ in counts), "account")
    by = ", ".join(f"{count:,} by {evidence}" for evidence, count in homes.items())
    report(f"found a home for {sum(homes.values()):,} of {accounts}" + (f" ({by})" if by else ""))
    return summary


@lru_cache(1 << 16)
def _home_cells(place: int | None, method: Method, confidences: int | None) -> tuple[Any, ...]:
    return location_cells(None) if place is None else Location(place, method, confidences).cells()
