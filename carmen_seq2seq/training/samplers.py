"""Where pairs come from. A batch depends only on its number, so any worker can make it, and make it again."""

import math
import zlib
from array import array
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import Protocol

import numpy as np

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.corpus.synthetic import Generator


class Sampler(Protocol):
    def draw(self, number: int) -> tuple[list[Pair], int]:
        """A batch's pairs, and how many of the first are taught rather than replayed."""


class PairTable:
    """Pairs in flat arrays: 35 million take about a gigabyte, which forked workers share."""

    def __init__(self, pairs: Iterable[Pair]) -> None:
        self._bytes, self._ends, self._places = bytearray(), array("q", [0]), array("i")
        for text, place, country in pairs:
            self._bytes += f"{country}\t{text}".encode()
            self._ends.append(len(self._bytes))
            self._places.append(place or 0)

    def __len__(self) -> int:
        return len(self._places)

    def __getitem__(self, row: int) -> Pair:
        place = self._places[row]
        country, text = self._bytes[self._ends[row] : self._ends[row + 1]].decode().split("\t", 1)
        return Pair(text, place or None, country)

    def __iter__(self) -> Iterator[Pair]:
        return map(self.__getitem__, range(len(self)))

    def fingerprint(self) -> int:
        return zlib.crc32(self._places, zlib.crc32(self._bytes))


class ShuffledEpochs:
    """A table's pairs without end: each once in every epoch, in an order of that epoch's own."""

    def __init__(self, table: PairTable | Sequence[Pair], size: int, seed: int) -> None:
        self._table, self._size, self._seed = table, size, seed
        self._shuffled = np.random.default_rng(seed).permutation(len(table))

    def draw(self, number: int) -> tuple[list[Pair], int]:
        count = len(self._table)
        epochs, turns = np.divmod(np.arange(number * self._size, (number + 1) * self._size), count)
        for epoch in np.unique(epochs):
            # A stride that shares no factor with the count visits every row, and takes no memory.
            stride, offset = np.random.default_rng([self._seed, epoch]).integers(count, size=2).tolist()
            while math.gcd(stride, count) != 1:
                stride += 1
            turns[epochs == epoch] = (turns[epochs == epoch] * stride + offset) % count
        return [self._table[row] for row in self._shuffled[turns].tolist()], self._size


@dataclass(frozen=True)
class GeneratedPairs:
    """Newly generated pairs. `key` sets one stream apart from another."""

    generator: Generator
    size: int
    key: tuple[int, ...]

    def draw(self, number: int) -> tuple[list[Pair], int]:
        seed = int(np.random.SeedSequence(number, spawn_key=self.key).generate_state(1, np.uint64)[0])
        return list(islice(self.generator.pairs(seed), self.size)), self.size


@dataclass(frozen=True)
class WithReplay:
    """The user's pairs, with some of what the model knew before in every batch."""

    taught: Sampler
    replayed: Sampler

    def draw(self, number: int) -> tuple[list[Pair], int]:
        taught, _ = self.taught.draw(number)
        return taught + self.replayed.draw(number)[0], len(taught)
