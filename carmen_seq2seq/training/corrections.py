"""Training on a user's table of corrections."""

from pathlib import Path

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.lookup.corrections import SHOWN_FAULTS, read_table
from carmen_seq2seq.lookup.written import describe
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.places.gazetteer import gazetteer


def read_corrections(path: Path) -> list[Pair]:
    """One pair for each distinct text."""
    if not (found := read_table(path)):
        raise InputError(f"{path} has no corrections under its header")
    return [
        Pair(text, place, gazetteer()[place].country_code if place else "") for text, place in found.items()
    ]


def unlearnt(corrections: list[Pair], model: Path) -> str:
    """Put the corrections to a saved model as its users will, and say which it still gets wrong."""
    matches = Geolocator(model=model).locate_many([pair.text for pair in corrections])
    answers = [match.id if match else None for match in matches]
    labels = Checkpoint.open(model).labels
    # A model of plain text can answer only with an entry that has a label.
    wanted = [pair.place and labels.labelled(pair.place) for pair in corrections]
    missed = [
        f"  {pair.text!r} gives {describe(answer)}, not {describe(place)}"
        for pair, answer, place in zip(corrections, answers, wanted, strict=True)
        if answer != place
    ]
    summary = f"learnt {len(corrections) - len(missed):,} of {len(corrections):,} corrections"
    return "\n".join(
        [summary + ("; more --epochs may teach the rest" if missed else ""), *missed[:SHOWN_FAULTS]]
    )
