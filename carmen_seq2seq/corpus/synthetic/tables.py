"""Knowledge arranged for drawing from. It holds no random state, so forked workers share one."""

from collections import Counter, defaultdict
from itertools import chain

import numpy as np

from carmen_seq2seq.build.names import wordlists
from carmen_seq2seq.build.names.knowledge import Knowledge, NamedPlace
from carmen_seq2seq.build.names.postcodes import tells_country
from carmen_seq2seq.corpus.synthetic.meanings import Meanings
from carmen_seq2seq.corpus.synthetic.sampling import Rng, WeightedSampler
from carmen_seq2seq.places.gazetteer import STEPS_PER_DEGREE, gazetteer
from carmen_seq2seq.text import normalise, unaccent

KNOWN = 3e4
"""The weight of a place that most of its country has heard of."""
FAMOUS = 1e5
"""The weight of a place whose name keeps its meaning whatever is written beside it."""
_LEAST_WORDINESS = 0.02
_KINDS = {
    "country": (("country",), 0.6),
    "state": (("admin",), 0.8),
    "city": (("city",), 1.0),
    "hamlet": (("town",), -0.3),
    "organisation": (("organisation",), 0.5),
    "any": (("county", "city", "town", "part", "region"), 0.9),
}
"""For each kind that can be drawn, the kinds of its places, and the power of their weights."""


class SamplingTables:
    def __init__(self, knowledge: Knowledge) -> None:
        held_back = [normalise(name) for name, _ in knowledge.held_back]
        self.held_back = {*held_back, *map(unaccent, held_back)}
        named_places = [s for s in knowledge.named_places if next(iter(s.main)) not in self.held_back]
        self.countries, self.phrases = knowledge.countries, knowledge.phrases
        self.everyday = knowledge.everyday
        self.namesakes = Meanings(knowledge)
        self.nations = {named.country: named for named in named_places if named.kind == "country"}

        # Part true frequency, so that namesakes rank rightly; part flattened, so small places are learnt.
        weight = np.array([named.weight for named in named_places])
        share = 0.45 * weight / weight.sum() + 0.55 * weight**0.5 / (weight**0.5).sum()
        self.any_place = WeightedSampler(named_places, share.tolist())
        self.known = _by_weight([named for named in named_places if named.weight > KNOWN], 1)
        self.famous_cities = _by_weight(
            [s for s in self.known.items if s.kind == "city" and s.weight > FAMOUS], 0.5
        )
        self.containers = _by_weight(
            [s for s in named_places if s.weight > 1e4 and s.kind not in ("town", "part", "organisation")],
            0.7,
        )
        coded = [named for named in named_places if named.postcodes]
        self.with_postcodes = WeightedSampler(coded, [s.weight**0.8 * _written_alone(s) for s in coded])
        self.any_nation = _by_weight(list(self.nations.values()), 0.3)
        self.admins = _by_weight([named for named in named_places if named.kind == "admin"], 0.8)
        self.state_codes = {
            code for admin in self.admins.items if admin.country == "US" for code in admin.short
        }
        self.towns = _by_weight([named for named in named_places if named.kind == "town"], 0.5)
        self.cities = _by_weight([named for named in named_places if named.kind == "city"], 0.7)
        self._squares: dict[tuple[str, int, int], list[NamedPlace]] = defaultdict(list)
        for town in (*self.cities.items, *self.towns.items):
            self._squares[_square_of(town)].append(town)
        self.organisations = _by_weight(
            [named for named in named_places if named.kind == "organisation"], 0.5
        )
        regions = [*self.nations.values(), *self.admins.items]
        self.by_code = {gazetteer()[named.place].state_iso or named.country: named for named in regions[::-1]}
        """Countries and states by ISO code."""
        self._by_kind: dict[tuple[str, str | None], WeightedSampler[NamedPlace]] = {}
        names = (name for town in self.towns.items for name in town.main)
        self.word_counts = Counter(word for name in names for word in name.split())
        """In how many towns' names each word stands."""
        phrases = chain(*self.phrases["around"].values(), *self.phrases["university"].values())
        self.phrase_words = {word for phrase in phrases for word in phrase.split()}
        """Words that leave a place what it is: north, greater, city."""

        areas = defaultdict(list)
        for named in named_places:
            areas[named.country].append(named)
        self.wider = [
            (area, names)
            for listed, names in self.phrases["wider"].items()
            for area in listed.split("|")
            if area[:2] in self.nations
        ]
        """Areas, each with the continents and informal regions that people write after its places."""
        for area, _ in self.wider:
            country, _, admin = area.partition("/")
            if admin:
                areas[area] = [s for s in areas[country] if s.admin and admin in s.admin.main]
        self.within = {area: _by_weight(group, 1.3) for area, group in areas.items()}
        """The subjects of each country, and of each "country/admin" that a phrase is tied to."""
        homographs = {name: users for name, users in self.everyday.items() if name in self.namesakes.holders}
        homographs = {
            name: users
            for name, users in homographs.items()
            if users > _LEAST_WORDINESS * self.namesakes.strength(name)
        }
        self.homographs = WeightedSampler(list(homographs), [users**0.5 for users in homographs.values()])
        """Names of places that are also everyday words or first names."""
        self.words = {
            language: WeightedSampler(words, ((np.arange(len(words)) + 30.0) ** -0.85).tolist())
            for language, words in knowledge.words.items()
        }

    def draw(self, rng: Rng, kind: str, country: str | None) -> NamedPlace | None:
        """A place of a kind that frames ask for, in a country or anywhere. None if it has no such place."""
        if (kind, country) not in self._by_kind:
            pool = self.within.get(country, WeightedSampler([], [])) if country else self.any_place
            items = [named for named in pool.items if named.kind in _KINDS[kind][0]]
            self._by_kind[kind, country] = _by_weight(items, _KINDS[kind][1])
        sampler = self._by_kind[kind, country]
        return rng.draw(sampler) if sampler.items else None

    def neighbours(self, town: NamedPlace) -> list[NamedPlace]:
        """The settlements of its country in the same square of the map, itself among them."""
        return self._squares[_square_of(town)]

    def phrases_for(self, purpose: str, language: str) -> list[str]:
        """Phrases in this language, or else in English."""
        by_language = self.phrases.get(purpose) or wordlists.phrases()[purpose]  # An older file lacks some.
        return by_language.get(language) or by_language["en"]


def _square_of(town: NamedPlace) -> tuple[str, int, int]:
    places = gazetteer()
    row, side = places.row_of(town.place), STEPS_PER_DEGREE // 3
    return town.country, places.latitude[row] // side, places.longitude[row] // side


def _written_alone(named: NamedPlace) -> float:
    if named.kind == "country":
        return 0.3
    return 1 if named.country == "US" else 3 if tells_country(named.postcodes[0]) else 0.15


def _by_weight(named_places: list[NamedPlace], power: float) -> WeightedSampler[NamedPlace]:
    return WeightedSampler(named_places, [named.weight**power for named in named_places])
