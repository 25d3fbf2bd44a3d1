"""The names that a user's corrections or tweets added to a model that reads annotated text."""

from pathlib import Path

import orjson

from carmen_seq2seq.lookup.names import Holder, Name, NameIndex, Role, lookup_key, name_index
from carmen_seq2seq.places.gazetteer import gazetteer

TAUGHT_USERS = 1e5
"""A taught name counts as much as a well-known city's."""
NAMESAKE_SHARE = 0.01
"""The name's other places stay, for texts that qualify it, but each at most this likely."""


class TaughtNames(dict[str, int | None]):
    """Each normalised text's GeoNames id, or None for a text that names no place."""

    @classmethod
    def load(cls, path: Path) -> "TaughtNames":
        return cls(orjson.loads(path.read_bytes()))

    def save(self, path: Path) -> None:
        path.write_bytes(orjson.dumps(self, option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS))

    def index(self) -> NameIndex:
        """The package's names, with these on top."""
        keys = {lookup_key(text): place for text, place in self.items()}
        return name_index().with_overrides({key: _name(key, place) for key, place in keys.items() if key})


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
