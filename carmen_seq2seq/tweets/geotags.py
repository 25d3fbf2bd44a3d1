"""From a tweet's GPS point or Twitter Place to an entry of the gazetteer."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from carmen_seq2seq.cache import RecentCache
from carmen_seq2seq.lookup.hints import annotate
from carmen_seq2seq.lookup.names import Role, name_index, places_called
from carmen_seq2seq.lookup.spans import Backing
from carmen_seq2seq.lookup.written import entries_called, entry_in_box
from carmen_seq2seq.match import Level
from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.places.nearest import entries_at, place_points
from carmen_seq2seq.places.sphere import miles
from carmen_seq2seq.text import name_key, normalise
from carmen_seq2seq.tweets.location import Method
from carmen_seq2seq.tweets.tweet import Box, Point, Tweet, TweetPlace

SMALL_BOX_DEGREES = 0.5
"""A box up to this size is looked up by its centre. A larger one may cover many entries."""
AGREEMENT = 0.75
"""The share of a large box that an entry must cover to stand for it."""
IN_TOWN_MILES = 15
"""A point this near a town's centre may lie in it, where the Place has no box to tell."""
FAINT_READING = 1e-4
"""A namesake this much less likely than the first does not lie where the rest of the full name says."""
_SPOTS = ("poi", "neighborhood")
_AROUND: tuple[Level, ...] = ("country", "admin", "city")
"""What the end of a full name may be. After a spot's name, the last is likeliest."""

_cached: RecentCache[TweetPlace, Entry | None] = RecentCache(100_000)


class Geotag(NamedTuple):
    entry: Entry
    method: Method


def geotags(tweets: Sequence[Tweet]) -> list[Geotag | None]:
    """Each tweet's entry by its GPS point, or else by its Place."""
    points = list({tweet.point for tweet in tweets if tweet.point})
    entries, bounds = place_points(points)
    at, bounded = dict(zip(points, entries, strict=True)), dict(zip(points, bounds, strict=True))
    places = list({tweet.place for tweet in tweets if tweet.place and not (tweet.point and at[tweet.point])})
    of = dict(zip(places, entries_of(places), strict=True))
    found: list[Geotag | None] = []
    for tweet in tweets:
        if tweet.point and (entry := at[tweet.point]):
            if tweet.place:
                entry = _settled(tweet.point, entry, bounded[tweet.point], tweet.place)
            found.append(Geotag(entry, "geocode"))
        elif tweet.place and (entry := of[tweet.place]):
            found.append(Geotag(entry, "place"))
        else:
            found.append(None)
    return found


def _settled(point: Point, entry: Entry, bounded: int, place: TweetPlace) -> Entry:
    """Inside `bounded`, the row that exact boundaries give, a Place knows better than the nearest town."""
    places, named = gazetteer(), _named_beside_gps(place)
    if not named or named.level == "country" or named.id in (entry.id, entry.county_id, entry.state_id):
        return entry
    if all(above.row != bounded for above in places.ancestors(named)):
        return entry
    if place.box:
        west, south, east, north = place.box
        holds_point = south <= point[0] <= north and west <= point[1] <= east
    else:
        is_town = named.level == "city" and place.type not in _SPOTS
        holds_point = is_town and bool(
            miles(*point, named.latitude or 0, named.longitude or 0) <= IN_TOWN_MILES
        )
    return places.reported(named) if holds_point else entry


def entries_of(places: Sequence[TweetPlace]) -> list[Entry | None]:
    """Each Place's entry: by name within its country, else by what its box covers, else its country."""
    return _cached.get_many(places, _found_anew)


def _found_anew(places: list[TweetPlace]) -> list[Entry | None]:
    new = {place: _by_name(place) for place in places}
    samples = {place: _samples(place.box) for place, entry in new.items() if entry is None and place.box}
    covered = iter(entries_at([point for points in samples.values() for point in points]))
    for place, points in samples.items():
        inside = [entry for entry in islice(covered, len(points)) if entry and _in_country(entry, place)]
        new[place] = _shared(inside, AGREEMENT)
    entries = (named or gazetteer().country(place.country_code or "") for place, named in new.items())
    return [entry and gazetteer().reported(entry) for entry in entries]


def _in_country(entry: Entry, place: TweetPlace) -> bool:
    return place.country_code in (None, entry.country_code)


def _by_name(place: TweetPlace) -> Entry | None:
    start, _, end = (place.full_name or "").rpartition(",")
    name, within, country = place.name or start or end, end if start else "", place.country_code
    if place.type == "country" or not (place.type or within or place.box):
        return gazetteer().country(country) if country else _shared(entries_called(name, "country")[:1])
    if place.box is None:
        return _by_full_name(place, normalise(name), normalise(within))
    if place.type == "admin":
        admins = [e for e in entries_called(name, "admin", country) if name_key(e.name) == name_key(name)]
        if len(admins) == 1:
            return admins[0]
    return None if place.type in _SPOTS else entry_in_box(name, place.box, country)


_named_beside_gps = lru_cache(1 << 15)(_by_name)


def _by_full_name(place: TweetPlace, name: str, within: str) -> Entry | None:
    """For tables that keep only "Paris, KY" or "Madrid, España": the end of the name does the box's work."""
    is_spot, state = place.type in _SPOTS, gazetteer().admin("US", within.upper())
    if state and _in_country(state, place):  # Only a US Place ends in a state's code.
        namesakes = entries_called(name, "city", "US") + entries_called(name, "county", "US")
        return state if is_spot else next((entry for entry in namesakes if entry.state_id == state.id), state)
    if not is_spot and (entries := _readings(name, within, place)):
        level = place.type or ("admin" if within == "usa" else None)  # "New York, USA" is the state.
        # The look-up may list a city alone, though the admin around it has the same name.
        entries += [above for above in gazetteer().ancestors(entries[0]) if above.name == entries[0].name]
        return next((entry for entry in entries if entry.level == level), entries[0])
    for level in _AROUND[::-1] if is_spot else _AROUND:
        if around := entries_called(within, level, place.country_code):
            return around[0] if level == "city" else _shared(around)
    return None


def _readings(name: str, within: str, place: TweetPlace) -> list[Entry]:
    """What the geolocator's look-up makes of the whole of `name` in `within`, likeliest first.

    Its model is not needed, because Twitter writes only real places.
    """
    country = gazetteer().country(place.country_code or "")
    text = f"{name}, {within}" if within else name
    for span in annotate(text, name_index(), {country.row} if country else set()).spans:
        is_whole = not any(map(str.isalnum, name[: span.start] + name[span.end :]))
        is_backed = span.backing != Backing.NONE or (country and not places_called(within, *Role))
        if is_whole and is_backed:
            rows = (row for score, row in span.readings if score >= FAINT_READING * span.readings[0][0])
            return [entry for entry in map(gazetteer().entry, rows) if _in_country(entry, place)]
    return []


def _samples(box: Box) -> list[Point]:
    west, south, east, north = box
    if east - west > 180:  # it crosses the date line, and its sides say nothing of where its land is
        return []
    steps = (0.5,) if max(east - west, north - south) <= SMALL_BOX_DEGREES else (0.25, 0.5, 0.75)
    return [(south + (north - south) * up, west + (east - west) * across) for up in steps for across in steps]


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
