"""Columns by name, whatever their letter case and punctuation."""

import re
from collections.abc import Sequence
from functools import lru_cache

_PUNCTUATION = re.compile(r"[\W_]+")


@lru_cache(maxsize=4096)
def column_key(name: str) -> str:
    """A column's name whatever its case and punctuation: `User Location` is `user_location`."""
    return _PUNCTUATION.sub("_", name.lower()).strip("_")


def find_column(header: Sequence[str], names: Sequence[str]) -> int | None:
    """The index of the first of `names` that the header has. An exact spelling beats a loose one."""
    keys = [column_key(cell).replace("_", "") for cell in header]
    for name in names:
        if name in header:
            return header.index(name)
        if (key := column_key(name).replace("_", "")) and key in keys:
            return keys.index(key)
    return None
