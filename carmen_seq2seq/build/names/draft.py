"""The index of names while it is being made."""

from collections import defaultdict
from itertools import chain

import marisa_trie
import numpy as np
from numpy.typing import ArrayLike

from carmen_seq2seq.build.names.keys import keys_of
from carmen_seq2seq.lookup.names import ROLE_BITS, WEIGHTS, Holder, Role, sound_of
from carmen_seq2seq.places.gazetteer import gazetteer

MOST_HOLDERS = 255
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
        """The stored form, which `NameIndex` reads."""
        held = (key for table in (self.holders, self.codes) for key, group in table.items() if group)
        trie = marisa_trie.Trie(sorted({*held, *self.words} - {""}))
        sounds = marisa_trie.Trie(sorted(sound_of(key) + key for key in self.long_names))
        keys = list(map(trie.restore_key, range(len(trie))))
        groups = list(map(self._ranked, keys))
        users, rows, roles = np.array(list(chain.from_iterable(chain.from_iterable(groups)))).reshape(-1, 3).T
        rows = rows.astype(np.int32)
        return {
            "fingerprint": gazetteer().fingerprint,
            "keys": np.frombuffer(trie.tobytes(), np.uint8),
            "sounds": np.frombuffer(sounds.tobytes(), np.uint8),
            "counts": np.array(list(map(len, groups)), np.uint8),
            "words": _as_bytes([self.words.get(key, 0) for key in keys]),
            "is_phrase": np.packbits([key in self.phrases for key in keys]),
            "users": _as_bytes(users),
            "rows": rows.astype(np.uint16),
            "tags": (rows >> 16 << ROLE_BITS).astype(np.uint8) | roles.astype(np.uint8),
        }

    def _ranked(self, key: str) -> list[Holder]:
        group = [*self.holders.get(key, {}).values(), *self.codes.get(key, {}).values()]
        return sorted(group, key=lambda each: (-each.users, each.row, each.role))[:MOST_HOLDERS]


def _as_bytes(weights: ArrayLike) -> np.ndarray:
    return np.searchsorted(WEIGHTS, np.asarray(weights)).clip(max=255).astype(np.uint8)
