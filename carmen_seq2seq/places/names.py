"""The names that a model was taught, so that its answers can be checked against the text."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import accumulate, chain
from pathlib import Path
from typing import NamedTuple

import marisa_trie
import numpy as np

from carmen_seq2seq.places.database import database
from carmen_seq2seq.text import name_key, normalise, unaccent, words

_GENERIC = re.compile(
    r"\b(province|provincia|provincie|region|regione|state|estado|county|district|department|departamento"
    r"|departement|governorate|prefecture|oblast|krai|republic|municipality|municipio|city|metropolitan"
    r"|borough|parish|voivodeship|canton|autonomous|community|division|kabupaten|kota|landkreis|kommun"
    r"|kommune|gemeente|amphoe|partido|royal|regional|shi|gun|ilcesi|citta|metropolitana|comuna|oras"
    r"|municipiul|huyen|powiat|okres|of|de|del|di|du|da|do|the|and)\b"
)
GLUED_LENGTH = 5
"""A name this long counts at the start of a longer word too, as in a hashtag."""


class Support(NamedTuple):
    """What a text's words say for one country."""

    places: set[int]
    """The entries that it names there, and the admins that hold them."""
    share: float
    """The share of its letters that those names account for. Postal codes count as accounted for."""

    @property
    def is_unnamed(self) -> bool:
        """Whether the text has words, and none of them names anything in the country."""
        return not self.places and self.share < 1


def core_name(name: str) -> str:
    """A name without accents, punctuation or words such as "province", for matching across sources."""
    plain = unaccent(normalise(name))
    return " ".join(_GENERIC.sub(" ", re.sub(r"\W", " ", plain)).split()) or plain


class NameIndex:
    """Entries by country and name. Spaces, punctuation, accents and the kind of kana make no difference."""

    def __init__(self, keys: marisa_trie.Trie, counts: np.ndarray, places: np.ndarray) -> None:
        self._keys = keys
        self._starts = np.concatenate([[0], counts.cumsum(dtype=np.int64)]).astype(np.int32).data
        self._places = places.data

    @classmethod
    def build(cls, names: Iterable[tuple[str, int]]) -> "NameIndex":
        """Index (name, entry id) pairs."""
        return cls._of(defaultdict(set), names)

    def extended(self, names: Iterable[tuple[str, int]]) -> "NameIndex":
        """A new index that also holds these (name, entry id) pairs."""
        held = {key: set(self._places_of(number)) for key, number in self._keys.iteritems()}
        return self._of(defaultdict(set, held), names)

    @classmethod
    def _of(cls, places: defaultdict[str, set[int]], names: Iterable[tuple[str, int]]) -> "NameIndex":
        entries = database()
        for name, place in names:
            entry = entries[place]
            if key := name_key(name):
                admin = entry.state_code and entries.admin(entry.country_code, entry.state_code)
                places[entry.country_code + key].update((place, admin.id if admin else place))
        keys = marisa_trie.Trie(places)
        groups = [sorted(places[keys.restore_key(number)]) for number in range(len(keys))]
        counts = np.array([len(group) for group in groups], np.int32)
        return cls(keys, counts, np.fromiter(chain.from_iterable(groups), np.int32))

    def save(self, path: Path) -> None:
        ids, numbers = np.unique(self._places, return_inverse=True)
        # Small numbers, stored a byte plane at a time, compress to about half.
        planes = numbers.astype("<i4").view(np.uint8).reshape(-1, 4).T.copy()
        keys = np.frombuffer(self._keys.tobytes(), np.uint8)
        with path.open("wb") as file:
            np.savez_compressed(file, keys=keys, counts=np.diff(self._starts), ids=ids, planes=planes)

    @classmethod
    def load(cls, path: Path) -> "NameIndex":
        with np.load(path) as arrays:
            keys = marisa_trie.Trie().frombytes(arrays["keys"].tobytes())
            numbers = arrays["planes"].T.copy().view("<i4")[:, 0]
            return cls(keys, arrays["counts"], arrays["ids"][numbers])

    def places_called(self, name: str, country_code: str) -> list[int]:
        """A country's entries that have exactly this name, and the admins that hold them."""
        number = self._keys.get(country_code + name_key(name))
        return [] if number is None else list(self._places_of(number))

    def support(self, text: str, country_code: str) -> Support:
        """Find a country's names in a normalised text."""
        pieces = words(text)
        joined = "".join(pieces)
        ends = list(accumulate(map(len, pieces)))
        places: set[int] = set()
        start = reached = explained = 0
        for word, word_end in zip(pieces, ends, strict=True):
            end = start
            for key, number in self._keys.iter_prefixes_with_ids(country_code + joined[start:]):
                length = len(key) - 2
                if length >= GLUED_LENGTH or start + length in ends:
                    places.update(self._places_of(number))
                    end = start + length
            if end < word_end and not word.isalpha() and word.isascii():
                end = word_end  # a postal code or a house number, which is no unknown name
            if end > reached:
                explained += end - max(start, reached)
                reached = end
            start = word_end
        return Support(places, explained / len(joined) if joined else 0.0)

    def _places_of(self, number: int) -> memoryview:
        return self._places[self._starts[number] : self._starts[number + 1]]
