"""The column of `--prefer-column`, in which CA is Canada among countries and California among states."""

from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import Literal

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.lookup.written import region_called, region_code
from carmen_seq2seq.tweets.batches.batch import Findings
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.values import is_missing

Holds = Literal["regions", "US states", "either", "no region", "nothing"]
_SHOWN_CELLS = 3
_AMONG_STATES = ("US", "PR", "GU", "VI", "AS", "MP", "NA")
"""The countries that a column of states may have: the United States, its territories, and R's empty cell."""


def column_holds(batches: Iterable[Sequence[Tweet]]) -> Holds:
    """What the column holds, as far as the first batch that tells."""
    return _holds({tweet.stated_country for tweet in tweets} for tweets in batches)


def column_codes(cells: Collection[str | None], holds: Holds | None = None) -> dict[str, str | None]:
    """The code of each cell's region. Without `holds`, the cells are the whole column."""
    are_states = (holds or _holds([cells])) == "US states"
    codes = {cell: (are_states and _codes(cell)[1]) or _codes(cell)[0] for cell in cells if cell}
    return codes | {"NA": None} if are_states and "NA" in codes else codes


def _holds(parts: Iterable[Collection[str | None]]) -> Holds:
    holds: Holds = "nothing"
    for cells in parts:
        codes = [_codes(cell) for cell in cells if cell and (any(_codes(cell)) or not is_missing(cell))]
        if any(anywhere and not in_us and anywhere not in _AMONG_STATES for anywhere, in_us in codes):
            return "regions"
        if any(in_us and anywhere in (None, in_us) for anywhere, in_us in codes):
            return "US states"
        if codes and holds != "either":
            holds = "either" if any(map(any, codes)) else "no region"
    return holds


@lru_cache(1 << 12)
def _codes(cell: str) -> tuple[str | None, str | None]:
    """The region that a cell names by itself, and the state of the United States that it may name."""
    anywhere = region_called(cell)
    state = region_called(f"US-{cell}") or region_called(f"{cell}, United States")
    is_state = state is not None and state.level == "admin"
    code = region_code(anywhere) if anywhere else None
    return code, region_code(state) if state and is_state else code if code and code[:3] == "US-" else None


class RegionColumn:
    """One file's column. `read_ahead` gives what all of it holds, unless it is a pipe."""

    def __init__(
        self, name: str, column: str, read_ahead: Callable[[], Holds] | None, *, may_be_empty: bool
    ) -> None:
        self._name, self._column, self._read_ahead, self._may_be_empty = (
            name,
            column,
            read_ahead,
            may_be_empty,
        )
        self._holds: Holds | None = None

    def fill_codes(self, tweets: list[Tweet], findings: Findings) -> None:
        """Spell out the states of a column of states, and report the cells that name no region."""
        if self._holds not in ("regions", "US states"):
            self._holds = self._read_ahead() if self._read_ahead else column_holds([tweets])
        codes = column_codes({tweet.stated_country for tweet in tweets}, self._holds)
        unknown = sorted(cell for cell, code in codes.items() if not code and not is_missing(cell))
        shown = ", ".join(repr(cell[:40]) for cell in unknown[:_SHOWN_CELLS])
        if self._holds == "no region" or (self._holds == "nothing" and not self._may_be_empty):
            raise InputError(
                f"{self._name}: {self._column!r} holds no country or state, but {shown or 'empty cells'}; "
                "--prefer-column takes codes or names, such as GB, US-MI or Scotland"
            )
        if unknown:
            findings.notes.append(
                f"{self._name}: in {self._column!r}, no one country or state is called: {shown}"
            )
        if self._holds == "US states":
            tweets[:] = [
                tweet._replace(stated_country=codes.get(tweet.stated_country or "")) for tweet in tweets
            ]
