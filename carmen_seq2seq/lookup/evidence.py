"""What the known names in a text say for one country, by which a confidence is calibrated."""

from collections.abc import Container

from carmen_seq2seq.lookup.spans import Span
from carmen_seq2seq.places.gazetteer import gazetteer


class Evidence:
    """`share` is the part of the text's letters that the names account for. Postal codes count as that.

    `is_address` says that one of the names has a region that holds it beside it.
    """

    __slots__ = ("is_unnamed", "loose", "places", "unexplained")

    def __init__(self, places: Container[int], share: float, is_address: bool = False) -> None:
        self.places = places
        """The gazetteer's rows of what they name there, and of the regions that hold those."""
        self.is_unnamed = not places and share < 1
        """Whether nothing in the text supports the country."""
        self.unexplained = 1 - share
        self.loose = 0 if is_address else 1 - share
        """The share that is unexplained, unless the text has an address."""


def no_doubts() -> Evidence:
    """For a model that has no list of names to go by."""
    return Evidence(range(len(gazetteer())), 1)


def evidence_of(text: str, spans: list[Span], country: int) -> Evidence:
    """What the names of a text say for the country in a row."""
    places, explained, is_address = gazetteer(), 0, False
    named: list[int] = []
    for span in spans:
        is_explained = span.qualifies is not None
        for _, row in span.readings:
            if places.country_row[row] == country:
                is_explained, is_address = True, is_address or span.is_qualified
                named += row, places.parent[row], places.county_row[row], places.admin_row[row]
        if is_explained:
            explained += span.length
    letters = sum(map(str.isalpha, text))
    is_code = not named and letters < 6 and any(map(str.isdigit, text))
    return Evidence(named, 1.0 if is_code or explained >= letters else explained / letters, is_address)
