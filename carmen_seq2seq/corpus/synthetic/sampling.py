"""Seeded random draws, cheaper than the standard library's."""

import random
from array import array
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

T = TypeVar("T")


class WeightedSampler(Generic[T]):
    """Many weighted items, prepared for repeated draws."""

    def __init__(self, items: Sequence[T], weights: Iterable[float]) -> None:
        self.items = items
        self.totals = array("d", accumulate(weights))  # compact, so that searching it stays in cache


class Rng:
    """A random number generator."""

    def __init__(self, seed: int) -> None:
        self.random = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self.random() * limit)

    def choice(self, items: Sequence[T]) -> T:
        return items[int(self.random() * len(items))]

    def draw(self, sampler: WeightedSampler[T]) -> T:
        return sampler.items[bisect(sampler.totals, self.random() * sampler.totals[-1])]

    def weighted(self, weights: Mapping[T, float]) -> T:
        """One of a few weighted items."""
        if len(weights) > 1:
            left = self.random() * sum(weights.values())
            for item, weight in weights.items():
                left -= weight
                if left < 0:
                    return item
        return next(iter(weights))
