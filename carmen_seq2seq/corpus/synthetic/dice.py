"""Seeded random draws, cheaper than the standard library's."""

import random
from array import array
from bisect import bisect
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate
from typing import Generic, TypeVar

T = TypeVar("T")


class Urn(Generic[T]):
    """Many weighted items, prepared for repeated draws."""

    def __init__(self, items: Sequence[T], weights: Iterable[float]) -> None:
        self.items = items
        self.totals = array("d", accumulate(weights))  # compact, so that searching it stays in cache


class Dice:
    def __init__(self, seed: int) -> None:
        self.roll = random.Random(seed).random

    def below(self, limit: int) -> int:
        return int(self.roll() * limit)

    def one_of(self, items: Sequence[T]) -> T:
        return items[int(self.roll() * len(items))]

    def draw(self, urn: Urn[T]) -> T:
        return urn.items[bisect(urn.totals, self.roll() * urn.totals[-1])]

    def weighted(self, weights: Mapping[T, float]) -> T:
        """One of a few weighted items."""
        if len(weights) > 1:
            left = self.roll() * sum(weights.values())
            for item, weight in weights.items():
                left -= weight
                if left < 0:
                    return item
        return next(iter(weights))
