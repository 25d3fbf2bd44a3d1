"""A bounded cache whose hits cost one look-up in a dictionary."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, Generic, TypeVar

Key = TypeVar("Key", bound=Hashable)
Value = TypeVar("Value")
MISSING: Any = object()


class RecentCache(Generic[Key, Value]):
    """Holds between `size` and twice `size` of the keys last asked for. Safe across threads.

    When `recent` is full it becomes `older`, so what was not asked for in a whole generation is dropped.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self.recent: dict[Key, Value] = {}
        self.older: dict[Key, Value] = {}

    def get_many(self, keys: Sequence[Key], compute: Callable[[list[Key]], Sequence[Value]]) -> list[Value]:
        """The value of each key. `compute` is given the distinct keys that are not held."""
        recent, older = self.recent, self.older
        values = {key: recent.get(key, older.get(key, MISSING)) for key in dict.fromkeys(keys)}
        if missing := [key for key, value in values.items() if value is MISSING]:
            values.update(zip(missing, compute(missing), strict=True))
        for key, value in values.items():
            if len(self.recent) >= self._size:
                self.older, self.recent = self.recent, {}
            self.recent[key] = value
        return [values[key] for key in keys]
