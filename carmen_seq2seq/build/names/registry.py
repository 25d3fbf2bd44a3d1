"""The subjects gathered so far, and ways to find one by another source's name for it."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

from rapidfuzz import fuzz, process

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.names import wordlists
from carmen_seq2seq.build.names.knowledge import Kind, NamedPlace, Pool
from carmen_seq2seq.text import core_name, normalise, unaccent

SETTLEMENTS: tuple[Kind, ...] = ("city", "town")
WIDE_COUNTIES = ("US", "GB", "IE")
"""Where a county and the city of its name are different places."""
_LANGUAGES = {"IN": "hi", "ZA": "en", "PH": "en", "SG": "en", "PK": "ur"}
_USERS_PER_PERSON = {"EU": 0.08, "AF": 0.008, "AS": 0.02}


class Registry:
    def __init__(self, countries: Collection[str]) -> None:
        self.countries = countries
        """The codes of the countries to gather."""
        self.named_places: list[NamedPlace] = []
        self.entries: dict[int, NamedPlace] = {}
        """The subjects that are entries of the gazetteer, by id."""
        self.nations: dict[str, NamedPlace] = {}
        self.population: dict[NamedPlace, int] = {}
        self.unmatched: list[tuple[str, str, str]] = []
        """Rows of the word lists (country, admin, city) that had to make do with their country."""
        self.facts = sources.countries()
        self.language = {
            code: _LANGUAGES.get(code) or re.split("[,-]", facts["languages"])[0] or "en"
            for code, facts in self.facts.items()
        }
        known = {row["country"]: 1e6 * float(row["millions"]) for row in wordlists.table("users")}
        self.users = {
            code: known.get(code) or facts["population"] * _USERS_PER_PERSON.get(facts["continentcode"], 0.05)
            for code, facts in self.facts.items()
        }
        self.country_names = {normalise(facts["name"]) for facts in self.facts.values()}
        urban: dict[str, int] = defaultdict(int)
        for town in sources.geonames_towns().values():
            urban[town["countrycode"]] += town["population"]
        self.reach = {
            code: (self.users[code] + 100) / max(urban[code], 0.3 * facts["population"], 2000)
            for code, facts in self.facts.items()
        }
        """Users for each town dweller."""
        self._index: dict[str, dict[str, dict[NamedPlace, bool]]] = defaultdict(lambda: defaultdict(dict))

    def add(self, named: NamedPlace) -> NamedPlace:
        self.named_places.append(named)
        for name in named.main:
            self._index[named.country][core_name(name)][named] = True
        return named

    def add_within(self, parent: NamedPlace, kind: Kind, name: str, weight: float) -> NamedPlace:
        """A new subject that its parent's entry answers for."""
        return self.add(parent.holding(kind, normalise(name), weight))

    def name(self, named: NamedPlace, pool: Pool, name: str, weight: float) -> None:
        """Put a name in one of the subject's pools. A name that is there keeps its greater weight."""
        if name := normalise(name):
            pool[name] = round(max(weight, pool.get(name, 0)), 3)
            holders = self._index[named.country][core_name(name)]
            holders[named] = holders.get(named) or pool is not named.other

    def find(
        self,
        country: str,
        names: Collection[str],
        kinds: Iterable[Kind],
        admin: NamedPlace | None = None,
        likeness: int = 100,
    ) -> NamedPlace | None:
        """The greatest subject with one of these names; failing that, with one this alike (0 to 100)."""
        index, keys, wanted = self._index[country], [core_name(name) for name in names if name], set(kinds)

        spellings = {unaccent(normalise(name)) for name in names}

        def rank(named: NamedPlace, proper: bool) -> float:
            # Keys drop words such as "city", so "Mexico" must not find Mexico City first.
            verbatim = unaccent(next(iter(named.main))) in spellings
            return named.weight * (1 if proper else 0.05) * (30 if verbatim else 1)

        def best(keys: list[str]) -> NamedPlace | None:
            found = [
                (rank(named, proper), named)
                for key in keys
                for named, proper in index.get(key, {}).items()
                if named.kind in wanted and admin in (None, named.admin)
            ]
            return max(found, key=lambda pair: pair[0])[1] if found else None

        if (exact := best(keys)) or likeness == 100:
            return exact
        for key in keys:
            alike = process.extract(
                key, list(index), scorer=fuzz.token_sort_ratio, score_cutoff=likeness, limit=20
            )
            if close := next(filter(None, (best([name]) for name, _, _ in alike)), None):
                return close
        return None

    def find_region(self, country: str, names: list[str]) -> NamedPlace | None:
        """An admin or, where another source's divisions are smaller than ours, a county."""
        return (
            self.find(country, names, ["admin"])
            or self.find(country, names, ["county"])
            or self.find(country, names, ["admin"], likeness=80)
        )
