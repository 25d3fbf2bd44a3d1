"""The steps from a raw text to its answer: normalise, look up, ask the model, rank and select."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property, partial
from typing import TYPE_CHECKING

from carmen_seq2seq.cache import RecentCache
from carmen_seq2seq.lookup.lookup import Lookup
from carmen_seq2seq.lookup.names import Role, places_called
from carmen_seq2seq.lookup.written import region_called
from carmen_seq2seq.match import Match
from carmen_seq2seq.model.beam import Reply
from carmen_seq2seq.model.loaded import LoadedModel, shared_model
from carmen_seq2seq.model.ranking import (
    RAW_SHARE,
    Candidate,
    alternatives,
    chances,
    rank,
    select,
    select_by_force,
)
from carmen_seq2seq.places.coordinates import TypedPoint, find_coordinates
from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.text import normalise

if TYPE_CHECKING:
    from carmen_seq2seq.lookup.overrides import Overrides

Request = str | tuple[str, str]
"""A text, or a text and the region to prefer for it."""
Query = tuple[str, frozenset[int]]
"""A normalised text, and the gazetteer's rows of the regions to prefer for it."""
BLANK = ("", "nan")
"""NumPy and pandas write a missing value as nan, far more often than anyone means the town in Thailand."""
CACHED_REPLIES = 20_000
LEAST_ALTERNATIVE = 0.001
SAME_TOWN_MILES = 25


class Steps:
    """The steps under one geolocator's options."""

    def __init__(
        self,
        *,
        min_confidence: float,
        prefer: Sequence[str] | None,
        within: Sequence[str] | None,
        min_population: int,
        overrides: "Overrides | None",
        model: str | None,
        device: str | None,
    ) -> None:
        self._min_confidence, self._min_population = min_confidence, min_population
        self._preferred, self._within = _rows_of(prefer or ()), _rows_of(within or ())
        self._overrides = overrides.places if overrides else {}
        self._checkpoint, self._device = model, device
        self._replies: RecentCache[str, Reply] = RecentCache(CACHED_REPLIES)

    @cached_property
    def model(self) -> LoadedModel:
        model = shared_model(self._checkpoint, self._device)
        model.lookup.annotate("", self._preferred)  # A model that cannot prefer is refused here.
        return model

    def locate(self, requests: Sequence[Request]) -> list[Match | None]:
        queries = list(map(self._query, requests))
        found = iter(self._locate([(text, rows) for text, rows in queries if text not in self._overrides]))
        matches = [self._overridden(text) if text in self._overrides else next(found) for text, _ in queries]
        return [m if m and self.allows(m) else None for m in matches] if self._within else matches

    def candidates(self, text: str) -> list[Match]:
        plain, _ = query = self._query(text)
        if plain in BLANK or plain in self._overrides or find_coordinates(plain):
            return [match for match in self.locate([text]) if match]
        [(ranked, _)] = self._ranked([query], RAW_SHARE * LEAST_ALTERNATIVE / 10, RecentCache(1))
        return [match for match in alternatives(ranked) if match.confidence >= LEAST_ALTERNATIVE]

    def allows(self, match: Match) -> bool:
        return not self._within or self._is_within(gazetteer().row_of(match.id))

    def _is_within(self, row: int) -> bool:
        return gazetteer().admin_row[row] in self._within or gazetteer().country_row[row] in self._within

    def _query(self, request: Request) -> Query:
        if isinstance(request, str):
            return normalise(request), self._preferred
        return normalise(request[0]), _rows_of(request[1:]) or self._preferred

    def _overridden(self, text: str) -> Match | None:
        place, places = self._overrides[text], gazetteer()
        return None if place is None else places.reported(places[place], self._min_population).match()

    def _locate(self, whole: Sequence[Query]) -> list[Match | None]:
        """Typed coordinates are taken out of a text, and compared with what the rest of it names."""
        queries, points = list(whole), {}
        for number, (text, preferred) in enumerate(whole):
            if point := find_coordinates(text):
                queries[number], points[number] = (point.rest, preferred), point
        matches = self._read(queries)
        if points:
            for (number, point), entry in zip(points.items(), self._entries_at(points.values()), strict=True):
                matches[number] = _reconciled(point, entry, matches[number])
                if matches[number] is None and not self._min_confidence:  # Even the open sea gets a guess.
                    [matches[number]] = self._read([whole[number]])
        return matches

    def _read(self, queries: Sequence[Query]) -> list[Match | None]:
        least = self._min_confidence
        matches: dict[Query, Match | None] = dict.fromkeys(queries)
        if distinct := [(text, preferred) for text, preferred in matches if text not in BLANK]:
            rankings = self._ranked(distinct, RAW_SHARE * least, self._replies)
            for query, (ranked, guesses) in zip(distinct, rankings, strict=True):
                chosen = select(ranked, least) if least else select_by_force(ranked, guesses)
                matches[query] = chosen.match() if chosen else None
        return [matches[query] for query in queries]

    def _ranked(
        self, queries: Sequence[Query], floor: float, cache: RecentCache[str, Reply]
    ) -> Iterator[tuple[list[Candidate], dict[int, float]]]:
        """Each text's places with a probability of `floor` or more, and its guesses at a country.

        Many texts are the same once annotated, so `cache` keeps the model's replies, for one floor.
        """
        model = self.model
        annotated = [model.lookup.annotate(text, preferred, self._within) for text, preferred in queries]
        replies = cache.get_many([each.text for each in annotated], partial(model.replies, floor=floor))
        for each, reply in zip(annotated, replies, strict=True):
            probabilities, guesses = chances(reply, model.labels, each, self._min_population)
            if self._within:
                probabilities = {row: chance for row, chance in probabilities.items() if self._is_within(row)}
            yield rank(probabilities, model.calibration, each.evidence, floor), guesses

    def _entries_at(self, points: Iterable[TypedPoint]) -> list[Entry | None]:
        from carmen_seq2seq.places.nearest import entries_at

        entries = entries_at([(point.latitude, point.longitude) for point in points])
        return [entry and gazetteer().reported(entry, self._min_population) for entry in entries]


def lookup_alone(texts: Iterable[str]) -> list[Match | None]:
    """A baseline without the model: each text gets the place of the hint that scores highest."""
    lookup, places = Lookup(), gazetteer()
    hinted = (lookup.annotate(normalise(text)).hinted for text in texts)
    best = (max((span.readings[0] for span in spans), default=None) for spans in hinted)
    return [reading and places.entry(places.reported_row(reading[1])).match() for reading in best]


def _rows_of(regions: Iterable[str]) -> frozenset[int]:
    return frozenset(entry.row for entry in map(region_called, regions) if entry)


def _reconciled(point: TypedPoint, entry: Entry | None, named: Match | None) -> Match | None:
    """Typed coordinates may narrow down the place that the rest of the text names, but never overrule it."""
    if entry is None:
        return named
    if named is None or named.confidence < 0.5:
        return entry.match() if point.is_clear else named
    places = gazetteer()
    is_inside = named.id in (entry.id, *(above.id for above in places.ancestors(entry)))
    if is_inside or (point.is_clear and _is_namesake(point, entry)):
        return entry.match()
    return named


def _is_namesake(point: TypedPoint, entry: Entry) -> bool:
    """Whether the rest of the text is a name of a town at the point, though it mostly means another."""
    towns = map(gazetteer().entry, places_called(point.rest, *Role))
    return any(
        town.city
        and town.country_code == entry.country_code
        and miles(town.latitude or 0, town.longitude or 0, point.latitude, point.longitude) < SAME_TOWN_MILES
        for town in towns
    )
