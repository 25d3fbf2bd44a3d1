"""The index of names while it is being made."""

from collections import defaultdict

import numpy as np

from carmen_seq2seq.build.names.keys import keys_of
from carmen_seq2seq.lookup.names import Holder, Role, index_arrays

VARIANT_SHARE = 0.3
"""How often a name is abbreviated or respelt, for each time that it is written in full."""


class Draft:
    def __init__(self) -> None:
        self.holders: dict[str, dict[int, Holder]] = defaultdict(dict)
        """Each key's holders, by row."""
        self.codes: dict[str, dict[int, Holder]] = defaultdict(dict)
        """Likewise for the places that a key abbreviates."""
        self.words: dict[str, float] = {}
        """How many users write a key and mean no place."""
        self.phrases: set[str] = set()
        """The keys that are written as several words."""
        self.long_names: set[str] = set()
        """The keys that are also found by their sound."""

    def hold(self, key: str, users: float, row: int, role: int) -> None:
        """Let a key mean a place. If it does already, it keeps the more users and the closer role."""
        if known := self.holders[key].get(row):
            users, role = max(users, known.users), min(role, known.role)
        self.holders[key][row] = Holder(users, row, role)

    def hold_name(self, name: str, users: float, row: int, role: Role) -> None:
        """Let a normalised name and its variants mean a place."""
        keys = keys_of(name)
        self.phrases.update(() if name.isalnum() else keys)
        for number, key in enumerate(keys):
            self.hold(key, users * (VARIANT_SHARE if number else 1), row, role)

    def count_word(self, key: str, users: float) -> None:
        if users > self.words.get(key, 0):
            self.words[key] = users

    def greatest(self, key: str) -> Holder | None:
        """The place that a key mostly means, unless it is mostly a word."""
        holder = max(group.values()) if (group := self.holders.get(key)) else None
        return holder if holder and holder.users >= self.words.get(key, 0) else None

    def users(self, key: str) -> float:
        """The users of `greatest`, or 0."""
        holder = self.greatest(key)
        return holder.users if holder else 0

    def arrays(self) -> dict[str, np.ndarray]:
        holders = {key: [*group.values()] for key, group in self.holders.items() if key and group}
        for key in filter(None, self.codes):
            holders.setdefault(key, []).extend(self.codes[key].values())
        words = {key: users for key, users in self.words.items() if key}
        return index_arrays(holders, words, self.phrases, self.long_names)
