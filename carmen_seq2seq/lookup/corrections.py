"""A user's table of corrections: a text, and the place that it should get.

`overrides=` applies such a table, `train` learns from one, and `stats --review` writes one to be edited.
"""

import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.cells import unescaped
from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.lookup.written import describe, may_mean, place_written
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.profile_columns import TEXT_COLUMNS
from carmen_seq2seq.text import normalise

Corrections = dict[str, int | None]
"""Each normalised text's GeoNames id, or None for a text that names no place."""

SHOWN_FAULTS = 20
OUR_ANSWER = "our_answer"
"""A review file's column that repeats `place` as we wrote it. A row where the two agree was not edited."""
_COLUMNS = (TEXT_COLUMNS, ("place", "label", "geonames_id", "place_id", "answer", "id"))
_DESCRIBED = re.compile(r"(?P<names>.*) \((?P<level>\w+) (?P<id>[0-9]{1,12})\)")
_MONTHS = "january february march april may june july august september sept october november december"
_MONTH = "|".join(f"{month}|{month[:3]}" for month in _MONTHS.split())
_LIKE_A_NUMBER = re.compile(rf"(?=\D*\d)(?:[\W\d]|(?<![a-z])(?:{_MONTH}|[ap]m|e)(?![a-z]))+", re.IGNORECASE)


def read_table(path: Path) -> Corrections:
    """The corrections in a CSV, TSV or Excel file. Faults are reported together, each with its line."""
    rows = (
        (line, text_in(cells["text"]), cells["place"])
        for line, cells in read_rows(path, _COLUMNS)
        if cells["place"] != cells.get(OUR_ANSWER)
    )
    return checked(str(path), rows)


def checked(source: str, rows: Iterable[tuple[int, str, str]]) -> Corrections:
    """Corrections from rows of a line number, a text and a place as people write one."""
    found: dict[str, tuple[int | None, int]] = {}
    faults = []
    for line, raw_text, written in rows:
        try:
            if not (text := normalise(raw_text)):
                raise InputError("the text is empty")
            place = place_in(written)
            earlier, earlier_line = found.setdefault(text, (place, line))
            if earlier != place:
                raise InputError(f"line {earlier_line} gives {raw_text!r} another place")
        except InputError as fault:
            faults.append(f"{source}:{line}: {fault}")
    refuse(faults)
    return {text: place for text, (place, _) in found.items()}


def refuse(faults: Sequence[str]) -> None:
    """Raise with the first of a table's faults, if it has any."""
    if faults:
        more = [f"and {len(faults) - SHOWN_FAULTS:,} more"] if len(faults) > SHOWN_FAULTS else []
        raise InputError("\n".join([*faults[:SHOWN_FAULTS], *more]))


def text_cell(text: str) -> str:
    """A text with an apostrophe in front if a spreadsheet would turn it into a number or a date.

    One that also looks like a formula, such as -5, gets its apostrophe when the cell is written.
    """
    return f"'{text}" if _LIKE_A_NUMBER.fullmatch(text) and unescaped(f"'{text}") != text else text


def text_in(cell: str) -> str:
    """The text that `text_cell` wrote."""
    return cell.removeprefix("'") if _LIKE_A_NUMBER.fullmatch(cell) else unescaped(cell)


def place_cell(place: int) -> str:
    """A place by its names, and with its level and id where the names alone could mean another."""
    name = gazetteer()[place].full_name
    with suppress(InputError):
        if place_written(name) == place:
            return name
    return describe(place)


def place_in(cell: str) -> int | None:
    """The id in a cell that `place_cell` or a person wrote, or None for no place. Raises `InputError`."""
    cell = unescaped(cell)
    described = _DESCRIBED.fullmatch(cell)
    entry = described and gazetteer().get(int(described["id"]))
    # If the names were edited and the id was left, the id must not win.
    if described and entry and entry.level == described["level"] and may_mean(described["names"], entry):
        return place_written(described["id"])
    return place_written(cell)
