"""Models that read plain text, without hints: those of format 1, and those made by the paper's method.

One of format 1 has a list of the names that it was taught, to check its answers against.
"""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence, Set
from itertools import accumulate, chain
from pathlib import Path
from typing import Any, NamedTuple

import marisa_trie
import numpy as np

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.lookup.evidence import Evidence, no_doubts
from carmen_seq2seq.lookup.lookup import TaughtNames
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.labels import Labels, carmen_labels
from carmen_seq2seq.text import FLAGS, UNSPACED, fold, normalise

_WORD = rf"[{UNSPACED}]|[^\W_{UNSPACED}]+|{FLAGS}"
"""The words that format 1 made its keys of. They leave Indic vowel signs out."""
GLUED_LENGTH = 5
"""A name this long counts at the start of a longer word too, as in a hashtag."""


def _words(text: str) -> list[str]:
    return re.findall(_WORD, fold(text))


class KnownNames:
    """Entries by country and name. Spaces, punctuation, accents and the kind of kana make no difference."""

    def __init__(self, keys: marisa_trie.Trie, counts: np.ndarray, places: np.ndarray) -> None:
        self._keys = keys
        self._starts = np.concatenate([[0], counts.cumsum(dtype=np.int64)]).astype(np.int32).data
        self._places = places.data

    def extended(self, names: Iterable[tuple[str, int]]) -> "KnownNames":
        """A new index that also holds these (name, entry id) pairs."""
        held = {key: set(self._places_of(number)) for key, number in self._keys.iteritems()}
        places, entries = defaultdict(set, held), gazetteer()
        for name, place in names:
            entry = entries[place]
            if key := "".join(_words(normalise(name))):
                places[entry.country_code + key].update((place, entry.state_id or place))
        keys = marisa_trie.Trie(places)
        groups = [sorted(places[keys.restore_key(number)]) for number in range(len(keys))]
        counts = np.array([len(group) for group in groups], np.int32)
        return KnownNames(keys, counts, np.fromiter(chain.from_iterable(groups), np.int32))

    def save(self, path: Path) -> None:
        ids, numbers = np.unique(self._places, return_inverse=True)
        # Small numbers, stored a byte plane at a time, compress to about half.
        planes = numbers.astype("<i4").view(np.uint8).reshape(-1, 4).T.copy()
        keys = np.frombuffer(self._keys.tobytes(), np.uint8)
        with path.open("wb") as file:
            np.savez_compressed(file, keys=keys, counts=np.diff(self._starts), ids=ids, planes=planes)

    @classmethod
    def load(cls, path: Path) -> "KnownNames":
        with np.load(path) as arrays:
            keys = marisa_trie.Trie().frombytes(arrays["keys"].tobytes())
            numbers = arrays["planes"].T.copy().view("<i4")[:, 0]
            return cls(keys, arrays["counts"], arrays["ids"][numbers])

    def evidence(self, text: str, country_code: str) -> Evidence:
        """Find a country's names in a normalised text."""
        pieces = _words(text)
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
        return Evidence(set(map(gazetteer().row_of, places)), explained / len(joined) if joined else 0.0)

    def _places_of(self, number: int) -> memoryview:
        return self._places[self._starts[number] : self._starts[number + 1]]


class PlainText(NamedTuple):
    """Stands in for `Annotated`."""

    text: str
    names: KnownNames | None

    def readings(self, pointer: str) -> Sequence[tuple[float, int]]:
        return []

    def label_for(self, place: int, labels: Labels) -> str:
        return labels.by_place[labels.labelled(place)]

    def evidence(self, country: int) -> Evidence:
        code = gazetteer().entry(country).country_code
        return self.names.evidence(self.text, code) if self.names else no_doubts()


class NoLookup:
    """Stands in for `Lookup`."""

    FILE = "names.npz"
    kept_tokens = 31, 1

    def __init__(self, names: KnownNames | None = None) -> None:
        self._names = names

    def annotate(
        self, text: str, preferred: Set[int] = frozenset(), within: Set[int] = frozenset()
    ) -> PlainText:
        if preferred:
            raise OptionError(
                "this model reads plain text, so it cannot prefer a region: "
                "leave the option out, or use the shipped model or one that was trained from it"
            )
        return PlainText(text, self._names)

    def with_names(self, taught: TaughtNames) -> "NoLookup":
        named = ((text, carmen_labels().labelled(place)) for text, place in taught.items() if place)
        return NoLookup(self._names and self._names.extended(named))

    @property
    def settings(self) -> dict[str, Any]:
        return {"annotated": False, "names": self._names is not None}

    def save_names(self, path: Path) -> None:
        assert self._names is not None
        self._names.save(path)
