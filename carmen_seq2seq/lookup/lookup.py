"""The look-up as one model uses it: the package's names, and those that the model was taught."""

from collections.abc import Mapping, Set
from functools import cached_property
from pathlib import Path
from typing import Any

import orjson

from carmen_seq2seq.lookup.hints import HINT_FORMATS, LATEST_HINTS, Annotated, annotate
from carmen_seq2seq.lookup.names import Holder, Name, NameIndex, Role, lookup_key, name_index
from carmen_seq2seq.places.gazetteer import gazetteer

TAUGHT_USERS = 1e5
"""A taught name counts as much as a well-known city's."""
NAMESAKE_SHARE = 0.01
"""The name's other places stay, for texts that qualify it, but each at most this likely."""

TaughtNames = Mapping[str, int | None]
"""Each normalised text's GeoNames id, or None for a text that names no place."""


class Lookup:
    """`taught` has the names that a user's corrections or tweets added. `hints` is one of `HINT_FORMATS`."""

    FILE = "taught.json"

    def __init__(self, taught: TaughtNames | None = None, hints: int = LATEST_HINTS) -> None:
        self.taught, self._hints, self._form = taught or {}, hints, HINT_FORMATS[hints]
        self.kept_tokens = self._form.kept_tokens

    @cached_property
    def _index(self) -> NameIndex:
        keys = {lookup_key(text): place for text, place in self.taught.items()}
        return name_index().with_overrides({key: _name(key, place) for key, place in keys.items() if key})

    def annotate(
        self, text: str, preferred: Set[int] = frozenset(), within: Set[int] = frozenset()
    ) -> Annotated:
        """`text` is normalised. The sets hold the gazetteer's rows of countries and admins."""
        annotated = annotate(text, self._index, preferred, within, self._form)
        if self.taught and any(s.is_qualified and s.name.word == TAUGHT_USERS for s in annotated.spans):
            # A name that was taught as no place is still a place where its region stands beside it.
            return annotate(text, name_index(), preferred, within, self._form)
        return annotated

    def with_names(self, taught: TaughtNames) -> "Lookup":
        return Lookup({**self.taught, **taught}, self._hints)

    @property
    def settings(self) -> dict[str, Any]:
        """What a checkpoint's manifest says of its look-up."""
        return {"annotated": True, "hints": self._hints, "names": bool(self.taught)}

    def save_names(self, path: Path) -> None:
        path.write_bytes(orjson.dumps(self.taught, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS))


def _name(key: str, place: int | None) -> Name:
    known = name_index().get(key) or Name([], 0)
    row = None if place is None else gazetteer().row_of(place)
    most = NAMESAKE_SHARE * TAUGHT_USERS
    holders = [
        holder._replace(users=min(holder.users, most)) for holder in known.holders if holder.row != row
    ]
    if row is None:
        return Name(holders, TAUGHT_USERS)
    holders.insert(0, Holder(TAUGHT_USERS, row, Role.OTHER))
    codes = [
        code._replace(users=min(code.users, most))
        for code in (known.as_code or known).holders
        if code.role == Role.CODE
    ]
    return Name(holders, 0, as_code=Name(sorted(holders + codes, reverse=True), 0) if codes else None)
