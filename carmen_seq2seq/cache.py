"""A bounded cache whose hits cost one look-up in a dictionary."""

from collections.abc import Callable, Hashable, Sequence
from itertools import islice
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
MISSING: Any = object()


class RecentCache(Generic[Key, Value]):
    """Holds up to `size` keys in `recent`. When it is full, the quarter that came first is dropped.

    It is safe across threads, since `recent` is only added to or replaced whole.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self.recent: dict[Key, Value] = {}

    def get_many(self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[Value]]) -> list[Value]:
        """The value of each key. `compute` is given the distinct keys that are not held."""
        recent = self.recent
        values = {key: recent.get(key, MISSING) for key in keys}
        if missing := [key for key, value in values.items() if value is MISSING]:
            computed = dict(zip(missing, compute(missing), strict=True))
            values.update(computed)
            self.recent.update(computed)
            if (excess := len(self.recent) - self._size) > 0:
                self.recent = dict(islice(self.recent.copy().items(), excess + self._size // 4, None))
        return [values[key] for key in keys]
