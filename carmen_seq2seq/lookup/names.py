"""Every name that people use for a place, with how many of them mean each place by it."""

import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from copy import copy
from difflib import get_close_matches
from enum import IntEnum
from functools import cache, lru_cache, partial
from itertools import islice
from string import ascii_lowercase, digits
from typing import NamedTuple

import marisa_trie
import numpy as np

from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.places.gazetteer import CITY, COUNTRY, gazetteer, read_matching
from carmen_seq2seq.resources import data_path
from carmen_seq2seq.text import WORD, fold

FILE, FIXES = "names.safetensors", "wordlists/fixes.tsv"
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
OBSCURE_USERS, KNOWN_USERS, METROPOLIS_USERS = 50, 1000, 2e5
"""The users of a name that hardly anyone writes, of one that is widely known, and of a great city's."""
MOST_COMPLETIONS = 40
LONG_NAME, VERY_LONG_NAME, LEAST_LIKENESS = 8, 12, 0.85
"""A name of this many letters is also found by its sound, in a spelling that shares this much of it."""
ZIP_CODE_USERS = 200
"""Of the postal codes in plain digits, only those of the US have this many users and are read alone."""
CACHED_NAMES = 1 << 14
QUALIFYING_TOWNS = 4
"""Only a name's greatest towns are tried as what another name lies in or near."""

_DECIMAL = r"\d+(?:[.,:]\d+)+"
_SIGN = r"[^\s.'&_–-]"
_PIECES = rf"{_DECIMAL}|({WORD})|{_SIGN}"
_ASCII_PIECES = re.compile(rf"{_DECIMAL}|([a-z0-9]+)|{_SIGN}")
SHAPES = str.maketrans(digits + ascii_lowercase, "#" * 10 + "@" * 26)
_SOUNDS = str.maketrans("ckqxzvwjз", "sssssbbgс", "aeiouyhаеиіїєоуыэюяйьъ")
_DOUBLED = re.compile(r"(.)(?=\1)")
_fold = lru_cache(1 << 13)(fold)
_STRETCHED = re.compile(r"(.)\1{2,}")
# Weights are stored in a byte each, in steps of an eighth of a doubling. The byte 0 is no weight.
WEIGHTS = [0.0, *(2 ** (step / 8 - 4) for step in range(1, 256))]
ROLE_BITS = 3
"""A holder is stored as its users, its row's low 16 bits, and a tag: the row's other bits, then its role."""


class Role(IntEnum):
    """How a name belongs to a place."""

    OWN = 0
    OTHER = 1
    """A translation, a nickname or a variant."""
    AREA = 2
    """The name of an informal region inside the place, such as the Cotswolds."""
    PART = 3
    """The name of a spot in the place that is no entry itself, such as a hamlet or a quarter."""
    POSTCODE = 4
    CODE = 5
    """An abbreviation, such as TX, which counts only where it ends a part of the text."""
    ORGANISATION = 6
    """The name of a university, a hospital, an airport or the like that has its seat in the place."""
    CONTINENT = 7
    """The name of a part of the world that holds the country. It only ever qualifies another name."""


OWN, OTHER, AREA, PART, POSTCODE, CODE, ORGANISATION, CONTINENT = map(int, Role)
"""As plain numbers, for code that runs for every text."""


class Holder(NamedTuple):
    """Roughly how many users mean the place in this row of the gazetteer by a name."""

    users: float
    row: int
    role: int


_holder_of = partial(tuple.__new__, Holder)  # A third of the time of calling Holder.


class Name:
    """`holders` come greatest first. `word` is how many users write the name and mean no place."""

    __slots__ = (
        *("_areas", "as_code", "holders", "is_continent", "is_number", "is_phrase", "is_word"),
        *("users", "word", "wordiness"),
    )

    def __init__(
        self, holders: Sequence[Holder], word: float, is_phrase: bool = True, as_code: "Name | None" = None
    ) -> None:
        self.holders, self.word = holders, word
        self.is_phrase = is_phrase
        """Whether it is ever written as several words."""
        self.as_code = as_code
        """For where it may be an abbreviation: the same name, with those places among its holders."""
        self.users, _, role = holders[0] if holders else (0.0, 0, 0)
        """How many mean its greatest place."""
        self.wordiness = word / self.users if holders else math.inf
        self.is_word = self.wordiness > 1
        self.is_continent = role == CONTINENT
        self.is_number = role == POSTCODE and not is_phrase
        """Whether it is a postal code in plain digits."""
        self._areas: dict[int, dict[int, float]] | None = None

    @property
    def readings(self) -> list[tuple[float, int]]:
        """The users and the row of each place that it could well mean on its own."""
        least = self.users * LEAST_SHARE
        return [(users, row) for users, row, _ in self.holders[:KEPT_READINGS] if users >= least]

    @property
    def ends_an_address(self) -> bool:
        """Whether it is mainly a country's name or a postal code."""
        if not self.holders or self.is_word:
            return False
        _, row, role = self.holders[0]
        return role == POSTCODE or gazetteer().level[row] == COUNTRY

    @property
    def areas(self) -> dict[int, dict[int, float]]:
        """What it can mean beside another name: by country's row, each place's row and strength up to 1."""
        if self._areas is None:
            areas: dict[int, dict[int, float]] = {}
            places, most = gazetteer(), max(self.users, self.word)
            for rank, (users, row, role) in enumerate(self.holders):
                # A hamlet that is known only by its county does not stand for that county.
                is_area = rank < QUALIFYING_TOWNS if places.level[row] == CITY else role != PART
                if is_area or self.is_number:
                    country, strength = places.country_row[row], math.sqrt(users / most)
                    areas.setdefault(country, {}).setdefault(row, strength)
                    if role == POSTCODE and users > most / 2 and self.is_phrase:
                        areas[country][country] = strength
            self._areas = areas
        return self._areas


def pieces(text: str) -> tuple[list[re.Match[str]], list[str]]:
    """Cut a normalised text into words and signs. Gives each one's position, and its part of a key."""
    if text.isascii():
        found = list(_ASCII_PIECES.finditer(text))
        return found, [piece[1] or BREAK for piece in found]
    found = list(re.finditer(_PIECES, text))
    return found, [(piece[1] and _fold(piece[1])) or BREAK for piece in found]


def lookup_key(name: str) -> str:
    """The key of a normalised name. Spaces, dots, hyphens, accents and the kind of kana do not count."""
    if name.isascii() and name.isalnum():
        return name
    return "".join(pieces(name)[1]).strip(BREAK)


def clippings(key: str) -> list[str]:
    """A key with each letter but the first left out in turn."""
    return [key[:at] + key[at + 1 :] for at in range(1, len(key))]


def sound_of(key: str) -> str:
    """What the spellings of a name mostly share: its consonants, with the like ones made one."""
    return _DOUBLED.sub("", key.translate(_SOUNDS)) + " "


def is_well_known(users: float, letters: int) -> bool:
    """Whether a name is recognised with a slip in it. The shorter it is, the better known it must be."""
    return letters > 5 and users > (1e5 if letters == 6 else 2e4 if letters == 7 else 6e3)


class NameIndex:
    """Names by key. Overrides replace or add to the stored ones: fixes, and what a model was taught."""

    def __init__(self, arrays: Mapping[str, np.ndarray]) -> None:
        self._mapped = arrays["keys"], arrays["sounds"]
        """The tries read these bytes in place, and do not keep them alive."""
        self._keys = marisa_trie.Trie().map(arrays["keys"])
        self._sounds = marisa_trie.Trie().map(arrays["sounds"])
        """Each long name's sound, followed by its key."""
        starts = np.zeros(len(self._keys) + 1, np.int32)
        arrays["counts"].cumsum(dtype=np.int32, out=starts[1:])
        rows = np.left_shift(arrays["tags"] >> ROLE_BITS, 16, dtype=np.int32)
        rows |= arrays["rows"]
        self._starts, self._rows, self._users = starts.data, rows.data, arrays["users"].data
        self._roles = (arrays["tags"] & (1 << ROLE_BITS) - 1).tobytes()
        self._words, self._is_phrase = (
            arrays["words"].data,
            np.unpackbits(arrays["is_phrase"]).view(bool).data,
        )
        self._override({})

    def with_overrides(self, overrides: Mapping[str, Name]) -> "NameIndex":
        if not overrides:
            return self
        index = copy(self)
        index._override({**self._overrides, **overrides})
        return index

    def _override(self, overrides: Mapping[str, Name]) -> None:
        self._overrides = overrides
        stored, added = self._keys, marisa_trie.Trie([key for key in overrides if key not in self._keys])
        self.keys_at_start: Callable[[str], list[str]] = stored.prefixes
        """The keys that a text begins with, shortest first."""
        if len(added):
            self.keys_at_start = lambda text: sorted(stored.prefixes(text) + added.prefixes(text), key=len)
        self.get = lru_cache(CACHED_NAMES)(self._get)

    def rows(self, key: str) -> Iterable[tuple[int, int]]:
        """The row and the role of each holder of a key, greatest first. It is quicker than `get`."""
        if name := self._overrides.get(key):
            return [(row, role) for _, row, role in (name.as_code or name).holders]
        if (number := self._keys.get(key)) is None:
            return ()
        held = slice(self._starts[number], self._starts[number + 1])
        return zip(self._rows[held], self._roles[held], strict=True)

    def keys(self) -> Iterable[str]:
        """The stored keys."""
        yield from self._keys.iterkeys()

    def misspelt(self, key: str) -> Name | None:
        """The greatest well-known name that is one slip from a key. Its first letter must be right."""
        key = _STRETCHED.sub(r"\1", key)
        clipped = clippings(key)
        tries = [key, CLIPPED + key, *clipped, *map(CLIPPED.__add__, clipped)]
        best = None
        for name in filter(None, map(self.get, filter(self._keys.__contains__, tries))):
            users = 0 if name.is_word else name.users
            if is_well_known(users, len(key)) and (best is None or users > best.users):
                best = name
        return best

    def sounding_like(self, key: str) -> Name | None:
        """The long name that sounds like a key and is spelt most nearly like it."""
        sound = sound_of(key)
        # Many short names sound alike, so these must also begin alike.
        alike = self._sounds.iterkeys(sound + key[: len(key) < VERY_LONG_NAME])
        keys = [found[len(sound) :] for found in islice(alike, MOST_COMPLETIONS)]
        close = get_close_matches(key, keys, 1, LEAST_LIKENESS) if keys else ()
        name = self.get(close[0]) if close else None
        return name if name and not name.is_word else None

    def completed(self, start: str) -> Name | None:
        """The greatest name whose key begins with `start`, unless too many do."""
        keys = list(islice(self._keys.iterkeys(start), MOST_COMPLETIONS + 1))
        names = filter(None, map(self.get, keys if len(keys) <= MOST_COMPLETIONS else ()))
        return max((name for name in names if not name.is_word), key=lambda name: name.users, default=None)

    def postal(self, code: str) -> Name | None:
        """The smallest known area of a postal code, if its shape tells its country. It has no spaces."""
        shape = code.translate(SHAPES)
        keys = (POSTAL + code[:known] + shape[known:] for known in range(min(len(code), 6), -1, -1))
        return next(map(self.get, filter(self._keys.__contains__, keys)), None)

    def _get(self, key: str) -> Name | None:
        if key in self._overrides:
            return self._overrides[key]
        if (number := self._keys.get(key)) is None:
            return None
        users, rows, roles = self._users, self._rows, self._roles
        start, end = self._starts[number], self._starts[number + 1]
        holders = [_holder_of((WEIGHTS[users[at]], rows[at], roles[at])) for at in range(start, end)]
        make = _name_of if CODE in roles[start:end] else Name
        return make(holders, WEIGHTS[self._words[number]], self._is_phrase[number])


def _name_of(holders: Sequence[Holder], word: float, is_phrase: bool) -> Name:
    named = [holder for holder in holders if holder.role != CODE]
    return Name(named, word, is_phrase, Name(holders, word) if len(named) < len(holders) else None)


@cache
def name_index() -> NameIndex:
    return with_fixes(NameIndex(read_matching(FILE)), data_path(FIXES).read_text("utf-8"))


def fixed_names() -> set[str]:
    """The names that the shipped fixes change. This does not load the index."""
    return {line.partition("\t")[0] for line in data_path(FIXES).read_text("utf-8").splitlines()[1:]}


def with_fixes(index: NameIndex, table: str) -> NameIndex:
    """An index changed by the lines of a table: a normalised name, a GeoNames id or "word", and its users."""
    fixed: dict[str, Name] = {}
    for line in filter(None, table.splitlines()[1:]):
        try:
            name, place, number = line.split("\t")[:3]
            row, users = None if place == "word" else gazetteer().row_of(int(place)), float(number)
        except (ValueError, KeyError) as error:
            raise Seq2SeqError(
                f"{FIXES} needs a name, a known id or 'word', and a number: {line!r}"
            ) from error
        key = lookup_key(name)
        known = fixed.get(key) or index.get(key) or Name([], 0, False)
        holders = (known.as_code or known).holders
        role = next((holder.role for holder in holders if holder.row == row), Role.OTHER)
        holders = [holder for holder in holders if holder.row != row]
        if row is not None and users:
            holders = sorted([*holders, Holder(users, row, role)], reverse=True)
        fixed[key] = _name_of(
            holders, users if row is None else known.word, known.is_phrase or not name.isalnum()
        )
    return index.with_overrides(fixed)


def places_called(name: str, *roles: Role) -> list[int]:
    """The rows of the places that have a normalised name, in one of these roles. The greatest is first."""
    return [row for row, role in name_index().rows(lookup_key(name)) if role in roles]
