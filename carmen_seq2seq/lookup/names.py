"""Every name that people use for a place, with how many of them mean each place by it."""

import math
import re
from collections.abc import Mapping, Sequence, Set
from enum import IntEnum
from functools import cache, lru_cache
from itertools import islice
from string import ascii_lowercase, digits
from typing import NamedTuple

import marisa_trie
import numpy as np

from carmen_seq2seq.places.gazetteer import CITY, COUNTRY, gazetteer
from carmen_seq2seq.resources import read_arrays
from carmen_seq2seq.text import WORD, fold

FILE = "names.safetensors"
BREAK = "|"
"""Stands in a key for a comma, a slash, a bracket or any other sign that parts two names."""
ACCENTED = "^"
"""Begins the key of a name whose accents tell it from a greater one, as França from Franca."""
CLIPPED = "~"
"""Begins the key of a well-known name with one letter left out, by which misspellings are found."""
POSTAL = "%"
"""Begins the key of some postal codes: their first characters, then # for a digit and @ for a letter."""
KEPT_READINGS, LEAST_SHARE = 16, 0.01
"""A name is read as at most this many places, each at least this likely beside the first."""
MOST_COMPLETIONS = 40
CACHED_NAMES = 1 << 14
QUALIFYING_TOWNS = 4
"""Only a name's greatest towns are tried as what another name lies in or near."""

_DECIMAL = r"\d+(?:[.,:]\d+)+"
_SIGN = r"[^\s.'&_–-]"
_PIECES = re.compile(rf"{_DECIMAL}|({WORD})|{_SIGN}")
_ASCII_PIECES = re.compile(rf"{_DECIMAL}|([a-z0-9]+)|{_SIGN}")
_SHAPES = str.maketrans(digits + ascii_lowercase, "#" * 10 + "@" * 26)
_STRETCHED = re.compile(r"(.)\1{2,}")
# Weights are stored in a byte each, in steps of an eighth of a doubling. The byte 0 is no weight.
_WEIGHTS = [0.0, *(2 ** (step / 8 - 4) for step in range(1, 256))]


class Role(IntEnum):
    """How a name belongs to a place."""

    OWN = 0
    OTHER = 1
    """A translation, a nickname or a variant."""
    AREA = 2
    """The name of an informal region inside the place, such as the Cotswolds."""
    PART = 3
    """The name of a spot in the place that is no entry itself, such as a hamlet, a quarter or a campus."""
    POSTCODE = 4
    CODE = 5
    """An abbreviation, such as TX, which counts only where it ends a part of the text."""


class Holder(NamedTuple):
    """Roughly how many users mean the place in this row of the gazetteer by a name."""

    users: float
    row: int
    role: int


class Name:
    """`holders` come greatest first. `word` is how many users write the name and mean no place."""

    __slots__ = ("_areas", "as_code", "holders", "is_phrase", "is_word", "readings", "word", "wordiness")

    def __init__(
        self, holders: Sequence[Holder], word: float, is_phrase: bool = True, as_code: "Name | None" = None
    ) -> None:
        self.holders, self.word = holders, word
        self.is_phrase = is_phrase
        """Whether it is ever written as several words."""
        self.as_code = as_code
        """For where it may be an abbreviation: the same name, with those places among its holders."""
        self.wordiness = word / holders[0].users if holders else math.inf
        self.is_word = self.wordiness > 1
        least = holders[0].users * LEAST_SHARE if holders else 0
        self.readings = [(users, row) for users, row, _ in holders[:KEPT_READINGS] if users >= least]
        """The users and the row of each place that it could well mean on its own."""
        self._areas: dict[int, dict[int, float]] | None = None

    @property
    def ends_an_address(self) -> bool:
        """Whether it is mainly a country's name or a postal code."""
        if not self.holders or self.is_word:
            return False
        _, row, role = self.holders[0]
        return role == Role.POSTCODE or gazetteer().level[row] == COUNTRY

    @property
    def areas(self) -> dict[int, dict[int, float]]:
        """What it can mean beside another name: by country's row, each place's row and strength up to 1."""
        if self._areas is None:
            places, areas = gazetteer(), dict[int, dict[int, float]]()
            most = max(self.holders[0].users, self.word)
            for rank, (users, row, role) in enumerate(self.holders):
                # A hamlet that is known only by its county does not stand for that county.
                if rank < QUALIFYING_TOWNS if places.level[row] == CITY else role != Role.PART:
                    country, strength = places.country_row[row], math.sqrt(users / most)
                    areas.setdefault(country, {}).setdefault(row, strength)
                    if role == Role.POSTCODE and users > most / 2 and self.is_phrase:
                        areas[country][country] = strength
            self._areas = areas
        return self._areas


def pieces(text: str) -> tuple[list[re.Match[str]], list[str]]:
    """Cut a normalised text into words and signs. Gives each one's position, and its part of a key."""
    if text.isascii():
        found = list(_ASCII_PIECES.finditer(text))
        return found, [piece[1] or BREAK for piece in found]
    found = list(_PIECES.finditer(text))
    return found, [(piece[1] and fold(piece[1])) or BREAK for piece in found]


def lookup_key(name: str) -> str:
    """The key of a normalised name. Spaces, dots, hyphens, accents and the kind of kana do not count."""
    return "".join(pieces(name)[1]).strip(BREAK)


def clippings(key: str) -> list[str]:
    """A key with each letter but the first left out in turn."""
    return [key[:at] + key[at + 1 :] for at in range(1, len(key))]


def is_well_known(users: float, letters: int) -> bool:
    """Whether a name is recognised with a slip in it. The shorter it is, the better known it must be."""
    return letters > 5 and users > (1e5 if letters == 6 else 2e4 if letters == 7 else 6e3)


class NameIndex:
    """Names by key. `overrides` replace or add to the stored ones, for a model that was taught names."""

    def __init__(self, arrays: Mapping[str, np.ndarray], overrides: Mapping[str, Name] | None = None) -> None:
        self._arrays, self._overrides = arrays, overrides or {}
        self._keys = marisa_trie.Trie().frombytes(arrays["keys"].tobytes())
        self._override_keys = marisa_trie.Trie(self._overrides) if overrides else None
        self._starts = np.concatenate([[0], arrays["counts"]]).cumsum(dtype=np.int32).data
        self._columns = [arrays[name].data for name in ("users", "rows", "roles")]
        self._words, self._is_phrase = arrays["words"].data, arrays["is_phrase"].data
        self.get = lru_cache(CACHED_NAMES)(self._get)

    def with_overrides(self, overrides: Mapping[str, Name]) -> "NameIndex":
        return NameIndex(self._arrays, overrides) if overrides else self

    def keys_at_start(self, text: str) -> list[str]:
        """The keys that `text` begins with, shortest first."""
        keys: list[str] = self._keys.prefixes(text)
        return sorted({*keys, *self._override_keys.prefixes(text)}, key=len) if self._override_keys else keys

    def misspelt(self, key: str) -> Name | None:
        """The greatest well-known name that is one slip from a key. Its first letter must be right."""
        key = _STRETCHED.sub(r"\1", key)
        clipped = clippings(key)
        tries = [key, CLIPPED + key, *clipped, *map(CLIPPED.__add__, clipped)]
        best = None
        for name in filter(None, map(self.get, filter(self._keys.__contains__, tries))):
            users = 0 if name.is_word else name.holders[0].users
            if is_well_known(users, len(key)) and (best is None or users > best.holders[0].users):
                best = name
        return best

    def completed(self, start: str) -> Name | None:
        """The greatest name whose key begins with `start`, unless too many do."""
        keys = list(islice(self._keys.iterkeys(start), MOST_COMPLETIONS + 1))
        names = filter(None, map(self.get, keys if len(keys) <= MOST_COMPLETIONS else ()))
        return max(
            (name for name in names if not name.is_word), key=lambda name: name.holders[0].users, default=None
        )

    def postal(self, code: str) -> Name | None:
        """The smallest known area of a postal code, if its shape tells its country. It has no spaces."""
        shape = code.translate(_SHAPES)
        keys = (POSTAL + code[:known] + shape[known:] for known in range(4, -1, -1))
        return next(map(self.get, filter(self._keys.__contains__, keys)), None)

    def _get(self, key: str) -> Name | None:
        if key in self._overrides:
            return self._overrides[key]
        if (number := self._keys.get(key)) is None:
            return None
        users, rows, roles = self._columns
        holders = [
            Holder(_WEIGHTS[users[at]], rows[at], roles[at])
            for at in range(self._starts[number], self._starts[number + 1])
        ]
        word, is_phrase = _WEIGHTS[self._words[number]], self._is_phrase[number]
        named = [holder for holder in holders if holder.role != Role.CODE]
        return Name(named, word, is_phrase, Name(holders, word) if len(named) < len(holders) else None)


def index_arrays(
    holders: Mapping[str, Sequence[Holder]], words: Mapping[str, float], phrases: Set[str]
) -> dict[str, np.ndarray]:
    """The stored form of an index, from each key's holders and weight as a word, and the spaced ones."""
    trie = marisa_trie.Trie([*holders, *words])
    keys = [trie.restore_key(number) for number in range(len(trie))]
    groups = [sorted(holders.get(key, ()), key=lambda h: (-h.users, h.row, h.role)) for key in keys]
    users, rows, roles = zip(*(holder for group in groups for holder in group), strict=True)
    return {
        "keys": np.frombuffer(trie.tobytes(), np.uint8),
        "counts": np.array([len(group) for group in groups], np.uint16),
        "words": _as_bytes([words.get(key, 0) for key in keys]),
        "is_phrase": np.array([key in phrases for key in keys]),
        "users": _as_bytes(users),
        "rows": np.array(rows, np.int32),
        "roles": np.array(roles, np.uint8),
    }


def _as_bytes(weights: Sequence[float]) -> np.ndarray:
    return np.searchsorted(_WEIGHTS, weights).clip(max=255).astype(np.uint8)


@cache
def name_index() -> NameIndex:
    return NameIndex(read_arrays(FILE))


def places_called(name: str, *roles: Role) -> list[int]:
    """The rows of the places that have a normalised name, in one of these roles. The greatest is first."""
    found = name_index().get(lookup_key(name))
    if found is None:
        return []
    return [row for _, row, role in (found.as_code or found).holders if role in roles]
