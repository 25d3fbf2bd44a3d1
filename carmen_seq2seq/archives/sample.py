"""A random sample of accounts for the user to check, and the accuracy that the checked file gives."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, NamedTuple

from carmen_seq2seq.archives import review
from carmen_seq2seq.archives.records import OWN_CONFIDENCE, add_table
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.new_tables import Rows
from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.lookup.corrections import OUR_ANSWER, place_in, refuse, text_cell, text_in
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.scoring.examples import SCORED_LEVELS, answer_of
from carmen_seq2seq.scoring.intervals import wilson_share
from carmen_seq2seq.scoring.metrics import Judgement
from carmen_seq2seq.text import normalise

RIGHT, PREFERRED = "right", "preferred"
DRAW = "draw"
"""The seed and the row's number. Many accounts share a text, so only this shows a repeated row."""
COLUMNS = {"text": str, "place": str, RIGHT: str} | review.COLUMNS | {PREFERRED: str, DRAW: str}
_YES = ("yes", "y", "1", "1.0", "true", "right", "correct", "ok", "✓", "✔")
"""An x is no mark: to some it means right, and to others wrong."""
_NO = ("no", "n", "0", "0.0", "false", "wrong")

# Each account has one row, with its commonest text among those that name its leading profile place.
_OF_ACCOUNTS = f"""
WITH drawn AS (
    SELECT account, profile AS leader, md5($seed || ':' || account) AS lot
    FROM homes SEMI JOIN (SELECT account FROM records WHERE normalised <> '') USING (account)
    ORDER BY lot LIMIT $rows
)
SELECT text, profile, 1, count(*), min({OWN_CONFIDENCE}), preferred
FROM records JOIN drawn USING (account) WHERE normalised <> '' AND profile IS NOT DISTINCT FROM leader
GROUP BY lot, text, profile, preferred
QUALIFY row_number() OVER (PARTITION BY lot ORDER BY count(*) DESC, text, preferred) = 1
ORDER BY lot
"""
# Records are numbered among their equals, so that their order in the input does not matter.
_OF_RECORDS = f"""
SELECT text, profile, 1, 1, {OWN_CONFIDENCE}, preferred
FROM (SELECT *, row_number() OVER (PARTITION BY text, preferred) AS copy FROM records WHERE normalised <> '')
ORDER BY md5(concat_ws(':', $seed, text, preferred, copy)), text, preferred LIMIT $rows
"""
_ANSWERS = """
SELECT line, min(profile) FROM marks JOIN records
    ON marks.normalised = records.normalised AND marks.preferred IS NOT DISTINCT FROM records.preferred
GROUP BY line
"""


def sample_rows(database: Any, geolocator: Geolocator, count: int, seed: int, has_users: bool) -> Rows:
    """Accounts with profile text, or without ids such records, in a random order that `seed` fixes."""
    drawn = database.execute(_OF_ACCOUNTS if has_users else _OF_RECORDS, {"seed": str(seed), "rows": count})
    rows = []
    for number, (*found, preferred) in enumerate(drawn.fetchall(), 1):
        text, place, *rest = review.row_of(geolocator, *found)
        rows.append([text, place, None, *rest, preferred and text_cell(preferred), f"{seed}#{number}"])
    return rows


class Mark(NamedTuple):
    """A checked row. `truth` is None for text that names no place."""

    line: int
    text: str
    preferred: str | None
    truth: int | None


@dataclass(frozen=True)
class CheckedSample:
    path: Path
    marks: Sequence[Mark]
    unmarked: int

    @classmethod
    def read(cls, path: Path) -> "CheckedSample":
        marks, faults, drawn = dict[str | int, Mark](), [], set()
        for line, cells in read_rows(path, ("text", "place", RIGHT, OUR_ANSWER)):
            draw = cells.get(DRAW) or line
            if cells.get("users") != "":  # A note or a rule under the table is no drawn row.
                drawn.add(draw)
            if not cells[RIGHT] and cells["place"] == cells[OUR_ANSWER]:
                continue
            try:
                preferred = text_in(cells.get(PREFERRED, "")) or None
                mark = Mark(line, text_in(cells["text"]), preferred, _truth(cells))
                if (first := marks.setdefault(draw, mark)) != mark._replace(line=first.line):
                    raise InputError(
                        f"line {first.line} has the same {DRAW}, and differs: delete one of them"
                    )
            except InputError as fault:
                faults.append(f"{path}:{line}: {fault}")
        refuse(faults)
        if not marks:
            raise InputError(f"{path}: no row is checked; write yes under {RIGHT}, or correct the place")
        return cls(path, list(marks.values()), len(drawn - marks.keys()))

    def accuracy(self, database: Any, min_population: int) -> dict[str, Any]:
        """This run's answers to the checked texts, judged as `evaluate` judges them."""
        types = {"line": "INTEGER", "normalised": "VARCHAR", "preferred": "VARCHAR"}
        rows = ((mark.line, normalise(mark.text), mark.preferred) for mark in self.marks)
        add_table(database, "marks", types, rows)
        answers = dict(database.execute(_ANSWERS).fetchall())
        refuse(
            [
                f"{self.path}:{mark.line}: no record has the text {mark.text!r}; give the inputs, "
                "--column and --prefer-column that the sample was drawn with"
                for mark in self.marks
                if mark.line not in answers
            ]
        )
        truths = [mark.truth and gazetteer().reported_id(mark.truth, min_population) for mark in self.marks]
        hits = Judgement(
            [answer_of(truth) if truth else None for truth in truths],
            [answer_of(answers[mark.line]) if answers[mark.line] else None for mark in self.marks],
        ).hits()
        hits["missed"] = ~hits["coverage"]
        shares = {name: wilson_share(hits[name]) for name in (*SCORED_LEVELS, "missed", "false_place")}
        counts = {"checked": len(self.marks), "unmarked": self.unmarked}
        return counts | {name: share and asdict(share) for name, share in shares.items()}


def _truth(cells: dict[str, str]) -> int | None:
    mark, place = cells[RIGHT].lower(), place_in(cells["place"])
    if mark and mark not in (*_YES, *_NO):
        raise InputError(f"{cells[RIGHT]!r} is not a mark: write yes under {RIGHT}, or correct the place")
    is_ours = place == place_in(cells[OUR_ANSWER])
    if mark in _YES and not is_ours:
        raise InputError("the row is marked right, but its place was changed: clear the mark, or undo that")
    if mark in _NO and is_ours:
        raise InputError("the row is marked wrong: write the true place, or - for no place")
    return place
