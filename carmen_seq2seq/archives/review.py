"""The profile texts whose checking is likely to move the most accounts, as a table of corrections to edit."""

from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from carmen_seq2seq.archives.records import OWN_CONFIDENCE
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.files.formats import named_format
from carmen_seq2seq.files.new_tables import Rows, open_table
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.lookup.corrections import OUR_ANSWER, place_cell, text_cell
from carmen_seq2seq.places.gazetteer import gazetteer

RUNNERS_UP = 3
LEAST_DOUBT = 0.001
"""No answer is certain, so a text that thousands use is worth a look."""
_COMMON_PER_ROW = 10
_ALL_CANDIDATES = 1000
COLUMNS = {"text": str, "place": str, "users": int, "records": int, "confidence": float, OUR_ANSWER: str} | {
    f"runner_up_{number}{suffix}": kind
    for number in range(1, RUNNERS_UP + 1)
    for suffix, kind in (("", str), ("_confidence", float))
}

# A record with no id counts as an account of its own.
_TEXTS = f"""
CREATE OR REPLACE TABLE texts AS
SELECT normalised, count(DISTINCT account) + count(*) - count(account) AS users, count(*) AS records,
    1 - min({OWN_CONFIDENCE}) AS doubt
FROM records WHERE normalised <> '' AND normalised NOT IN (SELECT unnest($settled::VARCHAR[]))
GROUP BY normalised
"""
# The table has no doubt for a text with no answer, and too little for a retreat from several towns to their
# country. So the commonest texts are looked at too.
_SHORTLIST = f"""
WITH shortlist AS (
    (FROM texts ORDER BY users * doubt DESC NULLS LAST, normalised LIMIT $rows)
    UNION (FROM texts ORDER BY users DESC, doubt DESC NULLS FIRST, normalised LIMIT $rows * {_COMMON_PER_ROW})
)
SELECT text, profile, users, records, confidence
FROM shortlist JOIN (
    SELECT normalised, text, profile, min({OWN_CONFIDENCE}) AS confidence, count(*) AS uses
    FROM records SEMI JOIN shortlist USING (normalised) GROUP BY normalised, text, profile
) USING (normalised)
QUALIFY row_number() OVER (PARTITION BY normalised ORDER BY uses DESC, text, profile) = 1
ORDER BY normalised
"""


def open_for_editing(
    path: Path, columns: Mapping[str, type]
) -> AbstractContextManager[Callable[[Rows], None]]:
    """As `open_table`, but no file is ever replaced: it may hold hours of edits."""
    if named_format(path) not in (None, "csv", "tsv"):
        raise OptionError(f"{path}: this file is for editing, so name a .csv or .tsv file")
    return open_table(path, columns, may_replace=_refuse)


def _refuse(path: Path) -> bool:
    raise OptionError(f"{path} exists and may hold your edits; name another file, or delete it")


def review_rows(database: Any, geolocator: Geolocator, count: int) -> Rows:
    """The `count` texts with the most accounts times doubt, other than those that have an override."""
    overrides = geolocator.options["overrides"]
    database.execute(_TEXTS, {"settled": list(overrides.places) if overrides else []})
    shortlist = database.execute(_SHORTLIST, {"rows": count}).fetchall()
    shortlist.sort(key=lambda row: -row[2] * _doubt(geolocator, row[0], row[1], row[4]))
    return [row_of(geolocator, *row) for row in shortlist[:count]]


def row_of(
    geolocator: Geolocator, text: str, place: int | None, users: int, records: int, confidence: float | None
) -> list[Any]:
    answer = place and place_cell(place)
    others = [match for match in geolocator.candidates(text, RUNNERS_UP + 1) if match.id != place]
    cells = [cell for match in others for cell in (place_cell(match.id), round(match.confidence, 4))]
    row = [text_cell(text), answer, users, records, confidence, answer, *cells, *[None] * len(COLUMNS)]
    return row[: len(COLUMNS)]


def _doubt(geolocator: Geolocator, text: str, place: int | None, confidence: float) -> float:
    """The chance that a check changes our answer: to another place, a smaller one, or any instead of none."""
    if place and gazetteer()[place].level == "city":
        return max(LEAST_DOUBT, 1 - confidence)
    chances = {match.id: match.confidence for match in geolocator.candidates(text, _ALL_CANDIDATES)}
    return max(LEAST_DOUBT, 1 - min(confidence, chances.get(place, 0)) if place else sum(chances.values()))
