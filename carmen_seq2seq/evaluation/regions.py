"""Errors by state and by county: how a table of regions would be wrong."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass

from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.scoring.examples import Answer, Answers


@dataclass(frozen=True)
class RegionErrors:
    """Of the `rows` that are truly in a region, those answered in it, in another, and in none.

    `gained` counts the rows of other regions that were answered in this one.
    """

    id: int
    name: str
    rows: int
    right: int
    elsewhere: int
    unplaced: int
    gained: int


def errors_by_state(truths: Answers, answers: Answers) -> list[RegionErrors]:
    return _errors(truths, answers, _state)


def errors_by_county(truths: Answers, answers: Answers) -> list[RegionErrors]:
    return _errors(truths, answers, _county)


def _state(place: Answer) -> int | None:
    state = gazetteer().admin(place.country, place.admin) if place.admin else None
    return state.id if state else None


def _county(place: Answer) -> int | None:
    return place.id and gazetteer()[place.id].county_id


def _errors(
    truths: Answers, answers: Answers, region_of: Callable[[Answer], int | None]
) -> list[RegionErrors]:
    """Over the rows whose truth is in a region, those with the most errors first."""
    rows, right, elsewhere, gained = (Counter[int]() for _ in range(4))
    for (truth, answer), count in Counter(zip(truths, answers, strict=True)).items():
        if true := truth and region_of(truth):
            rows[true] += count
            if (answered := answer and region_of(answer)) == true:
                right[true] += count
            elif answered:
                elsewhere[true] += count
                gained[answered] += count
    errors = [
        RegionErrors(
            place,
            gazetteer()[place].full_name,
            rows[place],
            right[place],
            elsewhere[place],
            rows[place] - right[place] - elsewhere[place],
            gained[place],
        )
        for place in rows | gained
    ]
    return sorted(errors, key=lambda one: (one.right - one.rows - one.gained, -one.rows, one.id))
