"""The JSON shapes of a tweet, evened out.

- API v1.1: the author is `user`, GPS is `coordinates`, and the Place is `place`.
- API v2: the tweet is `data`; its `author_id` and `geo.place_id` point into `includes`.
- twarc's flattened v2: the author is `author`, and the Place is merged into `geo`.

A retweet or a quote is located by the account that sent it, never by the tweet inside it.
"""

import re
from collections.abc import Iterable
from typing import Any, NamedTuple

Point = tuple[float, float]
"""Latitude, then longitude."""
Box = tuple[float, float, float, float]
"""West, south, east, north."""

# Standing alone or after "31.12.", but no fraction of a second or time zone; or the start of 20181231.
_YEAR = re.compile(
    r"20\d\d(?:(?!\d)(?:(?<![\d.+]....)|(?<=\.\d\d\.....)|(?<=\.\d\.....))|(?<=^....)(?=\d{4}(?!\d)))"
)
_NOTHING: dict[str, Any] = {}


class TweetPlace(NamedTuple):
    """A Twitter Place. `type` is poi, neighborhood, city, admin or country."""

    type: str | None = None
    name: str | None = None
    full_name: str | None = None
    country_code: str | None = None
    box: Box | None = None


class Tweet(NamedTuple):
    """What a tweet, user object or table row says about where it is from. What it lacks is None."""

    user_id: str | None = None
    profile: str | None = None
    point: Point | None = None
    place: TweetPlace | None = None
    language: str | None = None
    year: int | None = None


def profile_location(tweet: Any) -> str | None:
    """The text in the location field of a tweet's author. Never raises."""
    try:
        text = tweet["user"]["location"]
    except (LookupError, TypeError):
        text = _v2_author(tweet).get("location") if isinstance(tweet, dict) else None
    return text if isinstance(text, str) and text else None


def _v2_author(record: dict[str, Any]) -> dict[str, Any]:
    data = record.get("data", record)
    tweets = objects(data) if isinstance(data, list) else [as_object(data)]
    if not tweets or any(tweet.get("author_id") != tweets[0].get("author_id") for tweet in tweets):
        return _NOTHING
    return as_object(tweets[0].get("author")) or _included(record, "users", tweets[0].get("author_id"))


def read_tweet(record: dict[str, Any]) -> Tweet | None:
    """Even out one tweet or user object. None for anything else, such as a notice or a page."""
    user = record.get("user")
    if isinstance(user, dict):
        return _tweet(record, user)
    data = record.get("data")
    if isinstance(data, dict):
        if not _is_tweet(data):
            return _user(data) if is_user(data) else None
        place = _included(record, "places", as_object(data.get("geo")).get("place_id"))
        return _tweet(data, _v2_author(record), place)
    if is_user(record):
        return _user(record)
    return _tweet(record, as_object(record.get("author"))) if _is_tweet(record) else None


def is_user(record: dict[str, Any]) -> bool:
    """Whether `location`, there or not, is the record's own field for profile text."""
    if isinstance(record.get("user"), dict) or isinstance(record.get("author"), dict):
        return False
    if isinstance(data := record.get("data"), dict):
        return not _is_tweet(data)
    if isinstance(record.get("location"), str):
        return True
    return not _is_tweet(record) and not record.keys().isdisjoint(("screen_name", "username", "location"))


def _is_tweet(record: dict[str, Any]) -> bool:
    return not record.keys().isdisjoint(
        ("text", "full_text", "user", "author", "author_id", "place", "coordinates", "geo")
    )


def _user(user: dict[str, Any]) -> Tweet:
    # Its `created_at` and `lang` are the account's, so they are no tweet's year or language.
    return Tweet(as_id(user.get("id_str") or user.get("id")), as_text(user.get("location")))


def _tweet(tweet: dict[str, Any], author: dict[str, Any], included: dict[str, Any] = _NOTHING) -> Tweet:
    point = place = None
    if tweet.get("coordinates") or tweet.get("geo") or tweet.get("place"):
        geo = as_object(tweet.get("geo"))
        point = _point(tweet, geo)
        place = _place(as_object(tweet.get("place")) or included or geo)
    return Tweet(
        as_id(author.get("id_str") or author.get("id") or tweet.get("author_id")),
        as_text(author.get("location")),
        point,
        place,
        as_text(tweet.get("lang")),
        as_year(tweet.get("created_at")),
    )


def _point(tweet: dict[str, Any], geo: dict[str, Any]) -> Point | None:
    geojson = as_object(tweet.get("coordinates")) or as_object(geo.get("coordinates"))
    if point := as_point(geojson.get("coordinates")):
        return point
    # v1.1's deprecated `geo` is the one field with latitude first.
    pair = geo.get("coordinates")
    return as_point(pair[::-1]) if isinstance(pair, list) else None


def _place(place: dict[str, Any]) -> TweetPlace | None:
    try:
        box = box_around(*zip(*place["bounding_box"]["coordinates"][0], strict=True))
    except (LookupError, TypeError, ValueError):
        box = as_box(as_object(place.get("geo")).get("bbox"))
    return as_place(
        place.get("place_type"), place.get("name"), place.get("full_name"), place.get("country_code"), box
    )


def _included(record: dict[str, Any], kind: str, wanted: Any) -> dict[str, Any]:
    if (wanted := as_id(wanted)) is not None:
        for item in objects(as_object(record.get("includes")).get(kind)):
            if as_id(item.get("id")) == wanted:
                return item
    return _NOTHING


def as_object(value: Any) -> dict[str, Any]:
    return value if isinstance(value, dict) else _NOTHING


def objects(value: Any) -> list[dict[str, Any]]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def as_text(value: Any) -> str | None:
    return (value.strip() or None) if isinstance(value, str) else None


def as_id(value: Any) -> str | None:
    if isinstance(value, str):
        return value or None
    if isinstance(value, float):
        return f"{value:.0f}" if value.is_integer() else None
    return str(value) if isinstance(value, int) else None


def as_year(value: Any) -> int | None:
    """The year of a date that spells all its four digits, of Unix time, or of a spreadsheet's day."""
    if isinstance(value, str) and (found := _YEAR.search(value)):
        return int(found[0])
    try:
        number = float(value)
    except (TypeError, ValueError, OverflowError):
        return getattr(value, "year", None)
    from datetime import date, timedelta

    for days in (number - 25_569, number / 86_400, number / 86_400_000):
        if 13_000 < days < 30_000:  # from before Twitter's first year to 2052
            return (date(1970, 1, 1) + timedelta(days)).year
    return None


def as_point(pair: Any) -> Point | None:
    """A GeoJSON pair, longitude first. Clients without a fix send (0, 0), which is no point."""
    if not isinstance(pair, list):
        return None
    try:
        longitude, latitude = map(float, pair)
    except (TypeError, ValueError, OverflowError):
        return None
    valid = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (latitude, longitude) if valid else None


def as_box(sides: Any) -> Box | None:
    """A GeoJSON `bbox`."""
    return box_around(sides[::2], sides[1::2]) if isinstance(sides, list) and len(sides) == 4 else None


def box_around(longitudes: Iterable[Any], latitudes: Iterable[Any]) -> Box | None:
    try:
        across, up = sorted(map(float, longitudes)), sorted(map(float, latitudes))
        box = west, south, east, north = across[0], up[0], across[-1], up[-1]
    except (IndexError, TypeError, ValueError, OverflowError):
        return None
    return box if -180 <= west <= east <= 180 and -90 <= south <= north <= 90 and any(box) else None


def as_place(kind: Any, name: Any, full_name: Any, country_code: Any, box: Box | None) -> TweetPlace | None:
    kind, code = as_text(kind), as_text(country_code)
    place = TweetPlace(kind and kind.lower(), as_text(name), as_text(full_name), code and code.upper(), box)
    return place if any(place[1:]) else None
