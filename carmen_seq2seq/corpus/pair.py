"""One training example."""

from typing import NamedTuple


class Pair(NamedTuple):
    """A profile text and the entry that it means.

    `place` is None for text that names no place; `country` is then a guess from its language,
    which the model gives when it is made to answer.
    """

    text: str
    place: int | None
    country: str
