"""The column of `--prefer-column`, in which CA is Canada among countries and California among states."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import cache, lru_cache
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.lookup.written import region_called, region_code
from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.tweets.batches.batch import Findings
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.values import is_missing

MOST_VALUES = 10_000
"""This many distinct values tell what a column holds."""
_SHOWN_CELLS = 3
_AMONG_US_STATES = ("PR", "GU", "VI", "AS", "MP")


class Holds(NamedTuple):
    """What a column holds. `is_settled` says that the rest of it need not be read."""

    states_of: str | None = None
    has_regions: bool = False
    has_values: bool = False
    is_settled: bool = False


def column_holds(batches: Iterable[Sequence[Tweet]]) -> Holds:
    """What the column holds, as far as the first batch that tells."""
    cells, holds = set[str | None](), Holds()
    for tweets in batches:
        cells.update(tweet.preferred for tweet in tweets)
        if (holds := cells_hold(cells)).is_settled or len(cells) > MOST_VALUES:
            break
    return holds


def column_codes(cells: Collection[str | None], holds: Holds | None = None) -> dict[str, str | None]:
    """The code of each cell's region. Without `holds`, the cells are the whole column."""
    country = (holds or cells_hold(cells)).states_of
    codes = {cell: _states(cell).get(country or "") or _code(cell) for cell in cells if cell}
    return codes | {"NA": None} if country and codes.get("NA") == "NA" else codes  # R's empty cell


def cells_hold(cells: Collection[str | None]) -> Holds:
    """One country's states, if more values can only be those than can only be elsewhere."""
    values = [cell for cell in cells if cell and (_code(cell) or not is_missing(cell))]
    votes = Counter(
        country for cell in values for country, state in _states(cell).items() if _code(cell) in (None, state)
    )
    leaders = [country for country, count in votes.items() if count == max(votes.values())]
    country = leaders[0] if len(leaders) == 1 else "US"
    inside = (country, "NA", *(_AMONG_US_STATES if country == "US" else ()))
    against = sum(_code(cell) not in (None, *inside) and country not in _states(cell) for cell in values)
    states_of = country if votes[country] > against else None
    has_regions = bool(states_of) or any(map(_code, values))
    return Holds(states_of, has_regions, bool(values), bool(states_of or against))


@lru_cache(1 << 12)
def _code(cell: str) -> str | None:
    region = region_called(cell)
    return region_code(region) if region else None


@lru_cache(1 << 12)
def _states(cell: str) -> dict[str, str]:
    """By country, the state that a cell may name."""
    named = (region_called(cell), region_called(f"{cell}, United States"))
    states = [*_by_short_code().get(cell.strip().upper(), ()), *named]
    return {state.country_code: region_code(state) for state in states if state and state.level == "admin"}


@cache
def _by_short_code() -> dict[str, list[Entry]]:
    """Numbers and single letters are left out, because most columns of them are no states."""
    states = defaultdict(list)
    for state in gazetteer().at_level("admin"):
        if (code := (state.state_iso or "")[3:]).isalpha() and code[1:]:
            states[code].append(state)
    return states


class RegionColumn:
    """One file's column. `read_ahead` gives what all of it holds, unless it is a pipe."""

    def __init__(
        self, name: str, column: str, read_ahead: Callable[[], Holds] | None, *, may_be_empty: bool
    ) -> None:
        self._name, self._column = name, column
        self._read_ahead, self._may_be_empty = read_ahead, may_be_empty
        self._holds = Holds()

    def fill_codes(self, tweets: list[Tweet], findings: Findings) -> None:
        """Spell out the states of a column of states, and report the cells that name no region."""
        if not self._holds.is_settled:
            self._holds = self._read_ahead() if self._read_ahead else column_holds([tweets])
        codes = column_codes({tweet.preferred for tweet in tweets}, self._holds)
        unknown = sorted(cell for cell, code in codes.items() if not code and not is_missing(cell))
        shown = ", ".join(repr(cell[:40]) for cell in unknown[:_SHOWN_CELLS])
        if not self._holds.has_regions and (self._holds.has_values or not self._may_be_empty):
            raise InputError(
                f"{self._name}: {self._column!r} holds no country or state, but {shown or 'empty cells'}; "
                "--prefer-column takes codes or names, such as GB, US-MI or Scotland"
            )
        if unknown:
            findings.notes.append(
                f"{self._name}: in {self._column!r}, no one country or state is called: {shown}"
            )
        if self._holds.states_of:
            tweets[:] = [tweet._replace(preferred=codes.get(tweet.preferred or "")) for tweet in tweets]
