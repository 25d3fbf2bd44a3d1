"""A user's table of corrections: a text, and the place that it should get."""

from pathlib import Path

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.written import describe, place_written
from carmen_seq2seq.text import normalise
from carmen_seq2seq.tweets.columns import PROFILE

SHOWN_FAULTS = 20
_COLUMNS = (("text", *PROFILE, "profile"), ("place", "label", "geonames_id", "place_id", "answer", "id"))


def read_corrections(path: Path) -> list[Pair]:
    """One pair for each distinct text. Faults are reported together, each with its line."""
    found: dict[str, tuple[int | None, int]] = {}
    faults = []
    for line, cells in read_rows(path, _COLUMNS):
        try:
            if not (text := normalise(cells["text"])):
                raise InputError("the text is empty")
            place = place_written(cells["place"])
            earlier, earlier_line = found.setdefault(text, (place, line))
            if earlier != place:
                raise InputError(f"line {earlier_line} gives {cells['text']!r} another place")
        except InputError as fault:
            faults.append(f"{path}:{line}: {fault}")
    if faults:
        more = [f"and {len(faults) - SHOWN_FAULTS:,} more"] if len(faults) > SHOWN_FAULTS else []
        raise InputError("\n".join(faults[:SHOWN_FAULTS] + more))
    if not found:
        raise InputError(f"{path} has no corrections under its header")
    return [
        Pair(text, place, gazetteer()[place].country_code if place else "")
        for text, (place, _) in found.items()
    ]


def unlearnt(corrections: list[Pair], model: Path) -> str:
    """Put the corrections to a saved model as its users will, and say which it still gets wrong."""
    matches = Geolocator(model=model).locate_many([pair.text for pair in corrections])
    answers = [match.id if match else None for match in matches]
    labels = Checkpoint.open(model).labels
    # A model of plain text can answer only with an entry that has a label.
    wanted = [
        p.place if labels.has_pointers or not p.place else labels.labelled(p.place) for p in corrections
    ]
    missed = [
        f"  {pair.text!r} gives {describe(answer)}, not {describe(place)}"
        for pair, answer, place in zip(corrections, answers, wanted, strict=True)
        if answer != place
    ]
    summary = f"learnt {len(corrections) - len(missed):,} of {len(corrections):,} corrections"
    return "\n".join(
        [summary + ("; more --epochs may teach the rest" if missed else ""), *missed[:SHOWN_FAULTS]]
    )
