"""The counts behind `stats`, in memory that does not grow with the collection."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any

from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.tweet import Tweet

KEPT_STRINGS = 50_000
STRING_LENGTH = 160
"""Longer than Twitter's field."""
KEPT_LANGUAGES = 500
LEVELS = ("city", "county", "admin", "country")
METHODS = ("geocode", "place", "profile")
FORMAT_VERSION = 1
_RENAMED_LANGUAGES = {"in": "id", "iw": "he", "ji": "yi"}
"""Twitter has used both the withdrawn and the current ISO 639 codes of these languages."""

COUNTS = ("records", "with_gps", "with_place", "with_profile", "located")
Answers = Counter[tuple[int, str]]
"""Counts by GeoNames id and method."""
Kind = tuple[int | None, str | None, bool, bool, bool, bool]
"""A year, a language, and whether there is GPS, a Place, a profile location, and an answer."""


@dataclass
class Tally:
    kinds: Counter[Kind] = field(default_factory=Counter)
    answers: Answers = field(default_factory=Counter)
    unresolved: Counter[str] = field(default_factory=Counter)
    undercount: int = 0
    """The most by which a count in `unresolved` may be too low."""
    faults: int = 0
    unread_files: int = 0
    _languages: set[str | None] = field(default_factory=set)

    @classmethod
    def of(cls, tweets: Sequence[Tweet], locations: Sequence[Location | None]) -> "Tally":
        pairs = list(zip(tweets, locations, strict=True))
        return cls(
            Counter(
                (
                    t.year,
                    t.language and language_code(t.language),
                    bool(t.point),
                    bool(t.place),
                    bool(t.profile),
                    bool(at),
                )
                for t, at in pairs
            ),
            Counter((at.match.id, at.resolution_method) for at in locations if at),
            Counter(t.profile[:STRING_LENGTH] for t, at in pairs if t.profile and not at),
        )

    def add(self, other: "Tally") -> None:
        for kind, count in other.kinds.items():
            if len(self._languages) < KEPT_LANGUAGES:
                self._languages.add(kind[1])
            known = kind[1] is None or kind[1] in self._languages
            self.kinds[kind if known else (kind[0], "other", *kind[2:])] += count
        self.answers.update(other.answers)
        self.unresolved.update(other.unresolved)
        self.undercount += other.undercount
        if len(self.unresolved) > 2 * KEPT_STRINGS:
            # Misra and Gries's summary: taking the same from every count leaves the common strings on top.
            cut = sorted(self.unresolved.values(), reverse=True)[KEPT_STRINGS]
            self.unresolved = Counter({text: n - cut for text, n in self.unresolved.items() if n > cut})
            self.undercount += cut

    def as_json(self, top: int) -> dict[str, Any]:
        """The figures about records, other than those by region. `top` cuts the strings."""
        years, languages = self._grouped(0), self._grouped(1)
        return {
            "format_version": FORMAT_VERSION,
            **self._grouped(None).get(None, _no_records()),
            "years": [{"year": year, **years[year]} for year in sorted(years, key=lambda year: year or 9999)],
            "languages": [
                {"language": code, **languages[code]}
                for code in sorted(languages, key=lambda code: (-languages[code]["records"], code or ""))
            ],
            "coverage": coverage(self.answers),
            "unresolved": [{"text": text, "records": n} for text, n in _ranked(self.unresolved)[:top]],
            "unresolved_undercount": self.undercount,
            "faults": self.faults,
            "unread_files": self.unread_files,
        }

    def _grouped(self, by: int | None) -> dict[Any, dict[str, int]]:
        groups: dict[Any, dict[str, int]] = {}
        for kind, count in self.kinds.items():
            group = groups.setdefault(None if by is None else kind[by], _no_records())
            for name, has in zip(group, (True, *kind[2:]), strict=True):
                group[name] += count * has
        return groups


def coverage(answers: Answers) -> dict[str, dict[str, int]]:
    """The counts by method and level."""
    counts = {method: dict.fromkeys(LEVELS, 0) for method in METHODS}
    for (place, method), count in answers.items():
        counts[method][gazetteer()[place].level] += count
    return counts


@lru_cache(maxsize=KEPT_LANGUAGES)
def language_code(code: str) -> str:
    code = code[:20].lower().encode(errors="replace").decode()  # A lone surrogate cannot be written out.
    return _RENAMED_LANGUAGES.get(code, code)


def _no_records() -> dict[str, int]:
    return dict.fromkeys(COUNTS, 0)


def _ranked(counts: Counter[Any]) -> list[tuple[Any, int]]:
    # Ties go by name, so that the order does not depend on --jobs.
    return sorted(counts.items(), key=lambda item: (-item[1], item[0]))
