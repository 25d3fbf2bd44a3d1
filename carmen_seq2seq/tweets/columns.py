"""The table shapes of a tweet: which columns say what, in twarc-csv, Hydrator, rtweet and plain tables."""

import re
from collections.abc import Sequence
from typing import Any

from carmen_seq2seq.files.tables import column_key, find_column
from carmen_seq2seq.tweets.tweet import (
    Box,
    Point,
    Tweet,
    TweetPlace,
    as_box,
    as_id,
    as_place,
    as_point,
    as_text,
    as_year,
    box_around,
)

PROFILE = (
    "author.location",
    "user_location",
    "profile_location",
    "user_profile_location",
    "account_location",
    "location",
    "location_text",
    "raw_location",
)
# Dotted names are twarc-csv's, or v1.1 JSON that was flattened or kept as Parquet structs.
_ROLES = {
    "user": ("author_id", "user_id_str", "user_id"),
    "language": ("lang", "language", "tweet_language"),
    "date": ("created_at", "tweet_created_at", "date", "timestamp"),
    "lon_lat": ("geo.coordinates.coordinates", "coordinates.coordinates", "coords_coords"),
    "lat_lon": ("geo_coords",),
    "type": ("geo.place_type", "place.place_type", "place_type"),
    "name": ("geo.name", "place_name"),
    "full_name": ("geo.full_name", "place_full_name"),
    "country": ("place.country_code", "geo.country_code", "country_code"),
    "sides": ("geo.geo.bbox",),
    "ring": ("place.bounding_box.coordinates",),
    "lons_lats": ("bbox_coords",),
}
_MISSING = frozenset(("NA", "NaN", "nan", "NULL", "null", "None", "<NA>"))
"""How R, pandas and databases write an empty cell."""
_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e-?\d+)?")


class TweetColumns:
    """Reads tweets from the rows under `header`, whose profile text is at index `profile`."""

    def __init__(self, header: Sequence[str], profile: int) -> None:
        found = {role: find_column(header, names) for role, names in _ROLES.items()}
        # Names as plain as these mean a geotag, longitude first, only in Hydrator's and twarc 1's layout.
        if None not in (find_column(header, ["tweet_url"]), find_column(header, ["user_screen_name"])):
            found["lon_lat"] = find_column(header, ["coordinates"])
            found["full_name"] = find_column(header, ["place"])
        of_users = find_column(header, ["username", "screen_name"]) is not None and (
            find_column(header, ["text", "full_text", "tweet", "status_id", "tweet_id"]) is None
        )
        if of_users and column_key(header[profile]) == "location":
            # The date and language of an account are no tweet's.
            found.update(user=find_column(header, ["user_id", "id_str", "id"]), date=None, language=None)
        if found["name"] is None and found["full_name"] is None:
            found["country"] = None  # a survey's own column, or one that an earlier run added
        self.indices = {"profile": profile} | {role: at for role, at in found.items() if at is not None}
        self._escapes_newlines = header[profile] == "author.location"

    def tweet(self, row: Any) -> Tweet:
        """`row` gives a cell for each of `indices`: text, or any value that Parquet or JSON can hold."""
        cells = {role: row[index] for role, index in self.indices.items()}
        profile = _text(cells["profile"])
        if profile and self._escapes_newlines:
            profile = profile.replace("\\n", "\n")
        user = as_id(cells.get("user"))
        if user is not None:
            user = _text(user.strip().removesuffix(".0"))  # pandas makes floats of ids with gaps
            if user and user[0] == "x" and user[1:].isdigit():  # rtweet's guard against rounding
                user = user[1:]
        language, date = _text(cells.get("language")), cells.get("date")
        return Tweet(user, profile, _point(cells), _place(cells), language, as_year(date) if date else None)


def _text(cell: Any) -> str | None:
    text = as_text(cell)
    return None if text in _MISSING else text


def _numbers(cell: Any) -> list[str]:
    return _NUMBER.findall(str(cell)) if cell else []


def _point(cells: dict[str, Any]) -> Point | None:
    pair = _numbers(cells.get("lon_lat")) or _numbers(cells.get("lat_lon"))[::-1]
    return as_point(pair) if pair else None


def _place(cells: dict[str, Any]) -> TweetPlace | None:
    name, full_name, box = _text(cells.get("name")), _text(cells.get("full_name")), _box(cells)
    if not (name or full_name or box):
        return None
    # The code is read as it stands, since NA is Namibia's.
    return as_place(_text(cells.get("type")), name, full_name, cells.get("country"), box)


def _box(cells: dict[str, Any]) -> Box | None:
    if sides := _numbers(cells.get("sides")):
        return as_box(sides)
    if ring := _numbers(cells.get("ring")):
        return box_around(ring[::2], ring[1::2])
    numbers = _numbers(cells.get("lons_lats"))
    return box_around(numbers[:4], numbers[4:]) if numbers else None
