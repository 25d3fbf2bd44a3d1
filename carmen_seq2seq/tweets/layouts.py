"""Where each tool keeps what a tweet says about its origin, as a table of field paths.

A path such as ``user.location`` matches nested JSON, a Parquet struct, and a flattened key or column in any
case and punctuation (``User Location``). Where several paths match, the earlier one wins.
A point's path means what the first layout that names it says.

The roles:

- ``profile``, ``user``, ``language``, ``date``: the author's text and id; the tweet's language and date.
- ``username``: the author's name, which tells accounts apart where there is no id.
- ``utc_offset``: the collector's distance from UTC, which tells apart time zones of one name.
- ``id``, ``text``: the tweet's own id and text.
- ``lon_lat``, ``lat_lon``, or ``lat`` and ``lon``: the GPS point.
- ``rough_lon_lat``, or ``rough_lat`` and ``rough_lon``: GPS, or else a point on the edge of the Place's box.
- ``type``, ``name``, ``full_name``, ``country``: the Place.
- ``sides`` (west, south, east, north), ``ring`` (corners) or ``lons_lats`` (four of each): the Place's box.
"""

from typing import NamedTuple

from carmen_seq2seq.profile_columns import TABLE_PROFILES


class Layout(NamedTuple):
    """Paths by role, with spaces between them. They apply only to records that have all of `marks`."""

    paths: dict[str, str]
    marks: str = ""


def _v1(prefix: str) -> dict[str, str]:
    paths = {
        "id": "id_str id",
        "text": "note_tweet.text extended_tweet.full_text full_text text",
        "language": "lang",
        "date": "created_at",
        "lon_lat": "coordinates.coordinates",
        "type": "place.place_type",
        "name": "place.name",
        "full_name": "place.full_name",
        "country": "place.country_code",
        "ring": "place.bounding_box.coordinates",
    }
    return {role: " ".join(prefix + path for path in names.split()) for role, names in paths.items()}


def _v2_place(prefix: str) -> dict[str, str]:
    paths = {"type": "place_type", "name": "name", "full_name": "full_name", "country": "country_code"}
    return {role: prefix + path for role, path in (paths | {"sides": "geo.bbox"}).items()}


_GRAPHQL_USER = "core.user_results.result"

LAYOUTS = {
    "API v2, flattened by twarc or twarc-csv": Layout(
        {
            "profile": "author.location",
            "user": "author.id author_id",
            "lon_lat": "geo.coordinates.coordinates",
            **_v2_place("geo."),
        }
    ),
    "API v1.1": Layout({"profile": "user.location", "user": "user.id_str user.id", **_v1("")}),
    "API v1.1's deprecated point, and Gnip's": Layout({"lat_lon": "geo.coordinates"}, marks="geo.type"),
    # twscrape writes snscrape's fields and `id_str`, but never makes up a point from a Place.
    "twscrape": Layout(
        {"lat": "coordinates.latitude", "lon": "coordinates.longitude"}, marks="id_str rawContent"
    ),
    "snscrape": Layout(
        {
            "text": "rawContent content",
            "rough_lat": "coordinates.latitude",
            "rough_lon": "coordinates.longitude",
            "type": "place.type",
            "full_name": "place.fullName",
            "country": "place.countryCode",
        }
    ),
    "Gnip activities": Layout(
        {
            "profile": "actor.location.displayName",
            "user": "actor.id",
            "text": "long_object.body body",
            "language": "twitter_lang",
            "date": "postedTime",
        }
    ),
    "Gnip's Place": Layout(
        {
            "type": "location.twitter_place_type",
            "name": "location.name",
            "full_name": "location.displayName",
            "country": "location.twitter_country_code",
            "ring": "location.geo.coordinates",
        },
        marks="actor",
    ),
    "X's web site, as Zeeschuimer and scrapers save it": Layout(
        {
            "profile": f"{_GRAPHQL_USER}.location.location {_GRAPHQL_USER}.legacy.location",
            "user": f"legacy.user_id_str user_id_str {_GRAPHQL_USER}.rest_id",
            "id": "rest_id",
            "text": "note_tweet.note_tweet_results.result.text",
        }
    ),
    "The web site's `legacy`, which is API v1.1": Layout(_v1("legacy."), marks="legacy"),
    "4CAT's JSON of API v2": Layout({"profile": "author_user.location", **_v2_place("geo.place.")}),
    "4CAT's tables from Zeeschuimer": Layout({"rough_lon_lat": "long_lat"}, marks="is_withheld"),
    "4CAT's tables": Layout({"language": "language_guess", "lon_lat": "long_lat"}),
    # twint's `geo` and `near` are the search's options, and say nothing about a tweet.
    "twint": Layout(
        {
            "lat_lon": "place.coordinates place",
            "full_name": "place",
            "text": "tweet",
            "utc_offset": "timezone",
        },
        marks="tweet username",
    ),
    "Hydrator and twarc 1": Layout(
        {"lon_lat": "coordinates", "full_name": "place"}, marks="tweet_url user_screen_name"
    ),
    "rtweet": Layout(
        {
            "lon_lat": "coords_coords",
            "lat_lon": "geo_coords",
            "country": "country_code",
            "lons_lats": "bbox_coords",
        }
    ),
    "DMI-TCAT": Layout({"user": "from_user_id", "lat": "geo_lat", "lon": "geo_lng"}),
    "Other tables": Layout(
        {
            "profile": TABLE_PROFILES,
            "id": "tweet_id status_id",
            "username": "screen_name user.screen_name login handle username user.username author.username",
            "text": "tweet_text tweet message post comment caption",
            "language": "language tweet_language",
            "date": "tweet_created_at tweet_time tweet_date datetime date timestamp posted_at published_at "
            "tweet_created tweet_datetime tweet_timestamp tweetcreatedts post_date post_time pubdate "
            "created_utc date_utc utc_date datetime_utc timestamp_utc timestamp_ms recorded_date",
            "lat": "lat latitude",
            "lon": "lng lon long longitude",
        }
    ),
    "Other tables of accounts' records": Layout(
        {"date": "created date_created created_time create_time creation_date day time"}, marks="user_id"
    ),
}

ACCOUNT = Layout(
    {
        "profile": "location.location legacy.location location",
        "user": "user_id rest_id id_str id",
        "username": "screen_name core.screen_name legacy.screen_name login username",
        "date": "created_at legacy.created_at created",
    }
)
"""A record that is an account, of the APIs, X's web site or GitHub. Its date is the day it was opened."""

WRAPPERS = ("data", "tweet", "result", "user.result", "user_results", "tweet_results", "tweetResult")
"""Where an object may hold its tweet or user. X's web site nests several of them."""
