"""From a tweet's GPS point or Twitter Place to an entry of the gazetteer."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.places.nearest import entries_at
from carmen_seq2seq.places.written import entries_called
from carmen_seq2seq.tweets.location import Method
from carmen_seq2seq.tweets.tweet import Box, Point, Tweet, TweetPlace

CACHED_PLACES = 100_000
MARGIN_DEGREES = 0.15
"""A namesake this near a Place's box is the Place. Twitter and GeoNames draw cities differently."""
SMALL_BOX_DEGREES = 0.5
"""A box up to this size is looked up by its centre. A larger one may cover many entries."""
AGREEMENT = 0.75
"""The share of a large box that an entry must cover to stand for it."""

_cached: dict[TweetPlace, Entry | None] = {}


class Geotag(NamedTuple):
    entry: Entry
    method: Method


def geotags(tweets: Sequence[Tweet]) -> list[Geotag | None]:
    """Each tweet's entry by its GPS point, or else by its Place."""
    points = list({tweet.point for tweet in tweets if tweet.point})
    at = dict(zip(points, entries_at(points), strict=True))
    places = list({tweet.place for tweet in tweets if tweet.place and not (tweet.point and at[tweet.point])})
    of = dict(zip(places, entries_of(places), strict=True))
    found: list[Geotag | None] = []
    for tweet in tweets:
        if tweet.point and (entry := at[tweet.point]):
            found.append(Geotag(entry, "geocode"))
        elif tweet.place and (entry := of[tweet.place]):
            found.append(Geotag(entry, "place"))
        else:
            found.append(None)
    return found


def entries_of(places: Sequence[TweetPlace]) -> list[Entry | None]:
    """Each Place's entry: by name within its country, else by what its box covers, else its country."""
    known = {place: _cached[place] if place in _cached else _by_name(place) for place in places}
    samples = {
        place: _samples(place.box)
        for place, entry in known.items()
        if entry is None and place.box and place not in _cached
    }
    covered = iter(entries_at([point for points in samples.values() for point in points]))
    for place, points in samples.items():
        known[place] = _by_box(place, list(islice(covered, len(points))))
    for place, entry in known.items():
        if entry is None and place.country_code:
            known[place] = gazetteer().country(place.country_code)
    known = {place: entry and gazetteer().reported(entry) for place, entry in known.items()}
    if len(_cached) + len(known) > CACHED_PLACES:
        _cached.clear()
    _cached.update(islice(known.items(), CACHED_PLACES))
    return [known[place] for place in places]


def _named(name: str, place: TweetPlace, *levels: str) -> list[Entry]:
    entries = entries_called(name)
    if state := gazetteer().admin("US", name.strip().upper()):  # as in "Austin, TX"
        entries.append(state)
    return [e for e in entries if e.level in levels and place.country_code in (None, e.country_code)]


def _by_name(place: TweetPlace) -> Entry | None:
    start, _, end = (place.full_name or "").rpartition(",")
    name, within = place.name or start or end, end if start else ""
    if place.type == "country" or not (place.type or within or place.box):
        code = place.country_code
        return gazetteer().country(code) if code else _shared(_named(name, place, "country"))
    if place.box is None:
        return _by_full_name(place, name, within)
    if place.type == "admin" and (admin := _shared(_named(name, place, "admin"))) and admin.level == "admin":
        return admin
    if place.type in ("poi", "neighborhood"):
        return None
    for level in ("city", "county"):
        if near := _greatest_in(_named(name, place, level), place.box):
            return near
    return None


def _by_full_name(place: TweetPlace, name: str, within: str) -> Entry | None:
    """For tables that keep only "Paris, KY": the end of the name must do the box's work."""
    regions = _named(within, place, "country", "admin")
    if place.type in ("poi", "neighborhood"):
        return _shared(_named(within, place, "city") or regions)
    for level in ("admin", "city", "county"):
        if level == "admin" and place.type == "city":
            continue
        entries = _named(name, place, level)
        if regions:
            entries = [e for e in entries if any(above in regions for above in gazetteer().ancestors(e))]
        entries = [e for e in entries if gazetteer().in_carmen[e.row]] or entries  # A city before a village.
        if entries and (regions or (place.country_code and len(entries) == 1)):
            return _shared(entries)
    return _shared([region for region in regions if region.level == "country"] or regions)


def _greatest_in(entries: Iterable[Entry], box: Box) -> Entry | None:
    west, south, east, north = box
    inside = [
        (
            -gazetteer().population[e.row],
            abs(2 * e.latitude - south - north) + abs(2 * e.longitude - west - east),
            e.id,
        )
        for e in entries
        if e.latitude is not None
        and e.longitude is not None
        and south - MARGIN_DEGREES <= e.latitude <= north + MARGIN_DEGREES
        and west - MARGIN_DEGREES <= e.longitude <= east + MARGIN_DEGREES
    ]
    return gazetteer()[min(inside)[2]] if inside else None


def _samples(box: Box) -> list[Point]:
    west, south, east, north = box
    if east - west > 180:  # it crosses the date line, and its sides say nothing of where its land is
        return []
    steps = (0.5,) if max(east - west, north - south) <= SMALL_BOX_DEGREES else (0.25, 0.5, 0.75)
    return [(south + (north - south) * up, west + (east - west) * across) for up in steps for across in steps]


def _by_box(place: TweetPlace, covered: Sequence[Entry | None]) -> Entry | None:
    entries = [entry for entry in covered if entry and place.country_code in (None, entry.country_code)]
    return _shared(entries, AGREEMENT)


def _shared(entries: Sequence[Entry], share: float = 1.0) -> Entry | None:
    """The smallest entry that is, or contains, this share of `entries`."""
    lineages = [[entry, *gazetteer().ancestors(entry)] for entry in entries]
    counts = Counter(entry.id for lineage in lineages for entry in lineage)
    enough = [
        (len(lineage) - index, entry.id)
        for lineage in lineages
        for index, entry in enumerate(lineage)
        if counts[entry.id] >= share * len(entries)
    ]
    return gazetteer()[max(enough)[1]] if enough else None
