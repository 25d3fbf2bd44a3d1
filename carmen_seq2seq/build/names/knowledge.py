"""Everything the generator knows, as one portable file."""

import lzma
from collections.abc import Iterator
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import Any, Literal, NamedTuple

import orjson

from carmen_seq2seq.errors import InputError

FORMAT_VERSION = 2
"""Version 1 has the same layout. Its places are all Carmen's, and its phrases lack some purposes."""

Kind = Literal["country", "admin", "county", "city", "town", "part", "region", "organisation"]
Pool = dict[str, float]
"""Normalised names, each with how often it is chosen over the others."""


@dataclass(eq=False, slots=True)
class NamedPlace:
    """What people name: an entry, an unlisted village, a quarter, an informal region or a university."""

    place: int
    """The entry that answers for it: itself, or the smallest one around it."""
    country: str
    kind: Kind
    weight: float
    """Roughly how many users name it."""
    main: Pool
    local: Pool = field(default_factory=dict)
    """Names in the country's own language or script."""
    other: Pool = field(default_factory=dict)
    """Foreign, former and rare names."""
    short: Pool = field(default_factory=dict)
    """Codes, which mostly follow another name."""
    nick: Pool = field(default_factory=dict)
    nick_odds: float = 0
    """Uses of a nickname for each use of a proper name."""
    postcodes: list[str] = field(default_factory=list)
    """Codes, in which # stands for any digit and @ for any letter."""
    admin: "NamedPlace | None" = None
    county: "NamedPlace | None" = None
    city: "NamedPlace | None" = None
    """A larger place that people write after it."""

    def names(self) -> Iterator[str]:
        for pool in (self.main, self.local, self.other, self.short, self.nick):
            yield from pool

    def holding(self, kind: Kind, name: str, weight: float) -> "NamedPlace":
        """A new named place inside this one, which this one's entry answers for."""
        return NamedPlace(
            self.place,
            self.country,
            kind,
            weight,
            {name: 1},
            admin=self if self.kind == "admin" else self.admin,
            county=self if self.kind == "county" else None,
            city=self if self.kind in ("city", "town") else None,
        )


class Country(NamedTuple):
    language: str
    calling_code: str
    neighbours: list[str]
    postcodes: list[str]
    """The shapes of its postal codes."""
    postcode_first: bool
    """Whether addresses put the code before the town."""


_COLUMNS = [column.name for column in fields(NamedPlace)]
_LINKS = ("admin", "county", "city")


def flag(country: str) -> str:
    return "".join(chr(ord("🇦") - ord("A") + ord(letter)) for letter in country)


@dataclass
class Knowledge:
    named_places: list[NamedPlace]
    countries: dict[str, Country]
    words: dict[str, list[str]]
    """Each language's words that are not mainly place names, commonest first."""
    everyday: dict[str, float]
    """How many users write a word or a phrase and mean no place, on the scale of `NamedPlace.weight`."""
    phrases: dict[str, dict[str, list[str]]]
    """Phrases and templates, by purpose and then by language or country."""
    held_back: list[tuple[str, str]]
    """Real towns (name, country code) that no pair is about, to show that a name needs no training."""

    def names(self) -> Iterator[tuple[str, int]]:
        """Every name that the generator uses for a place, with its entry. No postal codes."""
        for named in self.named_places:
            for name in named.names():
                yield name, named.place
            if named.kind == "country":
                yield flag(named.country), named.place
                if calling_code := self.countries[named.country].calling_code:
                    yield calling_code, named.place

    def save(self, path: Path) -> None:
        """Write xz-compressed JSON. Subjects go column by column, which compresses better."""
        position = {named: i for i, named in enumerate(self.named_places)}
        columns = {name: [getattr(named, name) for named in self.named_places] for name in _COLUMNS}
        for link in _LINKS:
            columns[link] = [position.get(target) for target in columns[link]]
        countries = {code: list(country) for code, country in self.countries.items()}
        stored = {"format_version": FORMAT_VERSION, **vars(self), "subjects": columns, "countries": countries}
        del stored["named_places"]
        Path(path).write_bytes(lzma.compress(orjson.dumps(stored)))

    @classmethod
    def load(cls, path: Path) -> "Knowledge":
        stored = _read(Path(path))
        columns = stored["subjects"]
        named_places = list(map(NamedPlace, *(columns[name] for name in _COLUMNS if name not in _LINKS)))
        for link in _LINKS:
            for named, target in zip(named_places, columns[link], strict=True):
                if target is not None:
                    setattr(named, link, named_places[target])
        countries = {code: Country(*row) for code, row in stored["countries"].items()}
        held_back = [(name, country) for name, country in stored["held_back"]]
        return cls(named_places, countries, stored["words"], stored["everyday"], stored["phrases"], held_back)


def _read(path: Path) -> dict[str, Any]:
    try:
        stored = orjson.loads(lzma.decompress(path.read_bytes()))
    except (OSError, lzma.LZMAError, orjson.JSONDecodeError) as error:
        raise InputError(f"cannot read {path} as a knowledge file: {error}") from error
    version = stored.get("format_version") if isinstance(stored, dict) else None
    if version not in range(1, FORMAT_VERSION + 1):
        raise InputError(
            f"{path} has format version {version}, and this release reads 1 to {FORMAT_VERSION}: "
            "upgrade carmen-seq2seq, or build it again with 'carmen-seq2seq corpus --synthetic'"
        )
    return dict(stored)
