"""The profile texts on which an error would move the most accounts, as a table of corrections to edit."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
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
_COMMON_PER_ROW = 5
COLUMNS = {"text": str, "place": str, "users": int, "records": int, "confidence": float, OUR_ANSWER: str} | {
    f"runner_up_{number}{suffix}": kind
    for number in range(1, RUNNERS_UP + 1)
    for suffix, kind in (("", str), ("_confidence", float))
}

# A record with no id counts as an account of its own.
_TEXTS = f"""
CREATE OR REPLACE TABLE texts AS
SELECT normalised, count(DISTINCT account) + count(*) - count(account) AS users, count(*) AS records,
    1 - coalesce(min({OWN_CONFIDENCE}), 0) AS doubt
FROM records WHERE normalised <> '' AND normalised NOT IN (SELECT unnest($settled::VARCHAR[]))
GROUP BY normalised
"""
# The commonest texts are looked at too, because a sure answer may be a retreat from several towns.
_SHORTLIST = f"""
WITH shortlist AS (
    (FROM texts ORDER BY users * doubt DESC, normalised LIMIT $rows)
    UNION (FROM texts ORDER BY users DESC, normalised LIMIT $rows * {_COMMON_PER_ROW})
)
SELECT text, profile, users, records, confidence
FROM shortlist JOIN (
    SELECT normalised, text, profile, min({OWN_CONFIDENCE}) AS confidence, count(*) AS uses
    FROM records SEMI JOIN shortlist USING (normalised) GROUP BY normalised, text, profile
) USING (normalised)
QUALIFY row_number() OVER (PARTITION BY normalised ORDER BY uses DESC, text, profile) = 1
ORDER BY normalised
"""


@contextmanager
def open_review(path: Path) -> Iterator[Callable[[Rows], None]]:
    """As `open_table`, but no file is ever replaced: it may hold hours of edits."""

    def refuse_a_file() -> None:
        if path.is_file() and path.stat().st_size:
            raise OptionError(
                f"{path} exists and may hold your edits; name another review file, or delete it"
            )

    if named_format(path) not in (None, "csv", "tsv"):
        raise OptionError(f"{path}: the review file is for editing, so name a .csv or .tsv file")
    refuse_a_file()
    with open_table(path, COLUMNS) as write:
        yield write
        refuse_a_file()


def review_rows(database: Any, geolocator: Geolocator, count: int) -> Rows:
    """The `count` texts with the most accounts times doubt, other than those that have an override."""
    overrides = geolocator.options["overrides"]
    database.execute(_TEXTS, {"settled": list(overrides.places) if overrides else []})
    shortlist = database.execute(_SHORTLIST, {"rows": count}).fetchall()
    shortlist.sort(key=lambda row: -row[2] * _doubt(geolocator, row[0], row[1], row[4]))
    rows = []
    for text, place, users, records, confidence in shortlist[:count]:
        answer = place and place_cell(place)
        others = [match for match in geolocator.candidates(text, RUNNERS_UP + 1) if match.id != place]
        cells = [cell for match in others for cell in (place_cell(match.id), round(match.confidence, 4))]
        row = [text_cell(text), answer, users, records, confidence, answer, *cells, *[None] * len(COLUMNS)]
        rows.append(row[: len(COLUMNS)])
    return rows


def _doubt(geolocator: Geolocator, text: str, place: int | None, confidence: float) -> float:
    """The chance that a text means another place than our answer, or a smaller one. With no answer, 1."""
    if place is None:
        return 1
    if gazetteer()[place].level == "city":
        return 1 - confidence
    exact = sum(match.confidence for match in geolocator.candidates(text) if match.id == place)
    return 1 - min(confidence, exact)
