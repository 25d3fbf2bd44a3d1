"""Answers that the user has fixed for exact texts."""

import hashlib
import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.lookup.corrections import Corrections, checked, read_table


@dataclass(frozen=True, repr=False)
class Overrides:
    """A table that has been read. It pickles whole, so that a worker needs no file."""

    places: Corrections = field(compare=False)
    digest: str
    """Two tables with the same corrections have the same digest."""
    path: Path | None = field(default=None, compare=False)

    @classmethod
    def of(cls, given: object) -> "Overrides":
        """Read a table's path, or a mapping from texts to places as the table would give them."""
        if isinstance(given, Overrides):
            return given
        path = None
        if isinstance(given, str | os.PathLike) and given:
            path = Path(given).absolute()
            if path.is_dir() or not path.exists():
                raise OptionError(f"{given}: no such file of overrides")
            places = read_table(Path(given))
        elif isinstance(given, Mapping) and all(isinstance(text, str) for text in given):
            rows = (
                (number, text, "" if place is None else str(place))
                for number, (text, place) in enumerate(given.items(), 1)
            )
            places = checked("overrides", rows)
        else:
            raise OptionError(f"overrides must be a table's path or a dict of texts to places, not {given!r}")
        return cls(places, hashlib.sha256(ascii(sorted(places.items())).encode()).hexdigest()[:16], path)

    def __repr__(self) -> str:
        return f"<overrides {self.digest} of {len(self.places):,} texts>"
