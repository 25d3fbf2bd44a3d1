"""JSON objects: which of them are tweets or users, and what they say.

A retweet or a quote is located by the account that sent it, never by the tweet inside it.
"""

from functools import lru_cache
from typing import Any

from carmen_seq2seq.tweets.columns import TweetColumns
from carmen_seq2seq.tweets.pages import Json
from carmen_seq2seq.tweets.tweet import Detail, Tweet, included

_TWEET_KEYS = ("text", "full_text", "user", "author", "author_id", "place", "coordinates", "geo", "legacy")
_USER_KEYS = ("screen_name", "username", "location")
_NOTICE_KEYS = (
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"),
    *("errors", "meta", "info", "search_metadata", "__twarc"),
)


def read_tweet(
    record: Json, chosen: tuple[str, ...] = (), detail: Detail = "usual", prefer: str | None = None
) -> Tweet | None:
    """What a tweet or user object says. None for anything else, such as a notice or a page."""
    if "data" in record:
        record = _with_data(record)
    columns = _columns(tuple(record), chosen, prefer)
    return None if columns is None else columns.tweet(record, detail)


def has_field(record: Json, name: str) -> bool:
    """Whether a record has the field that a user chose, even if it is null."""
    record = _with_data(record)
    columns = _columns(tuple(record), (name,))
    for *parents, last in columns.chosen[name] if columns else ():
        value: Any = record
        for key in parents:
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, dict) and last in value and not isinstance(value[last], dict | list):
            return True
    return False


def is_user(record: Json) -> bool:
    """Whether `location`, there or not, is the record's own field: a user's profile text, or Gnip's Place."""
    if isinstance(record.get("user"), dict) or isinstance(record.get("author"), dict):
        return False
    if isinstance(data := record.get("data"), dict):
        return data.keys().isdisjoint(_TWEET_KEYS)
    if isinstance(record.get("location"), str) or "actor" in record:
        return True
    return record.keys().isdisjoint(_TWEET_KEYS) and not record.keys().isdisjoint(_USER_KEYS)


def is_notice(record: Json) -> bool:
    """Whether an object is an empty page, or a message that Twitter's APIs send between tweets."""
    return all(key in _NOTICE_KEYS for key, value in record.items() if value != [])


def _with_data(record: Json) -> Json:
    """API v2 and Zeeschuimer keep the tweet in `data`. Its fields are raised to the top."""
    data = record.get("data")
    if not isinstance(data, dict) or isinstance(record.get("user"), dict):
        return record
    record = record | data
    if "author_id" in data and "author" not in data:
        record["author"] = included(record, "users", data["author_id"])
    if isinstance(geo := data.get("geo"), dict):
        record["geo"] = included(record, "places", geo.get("place_id")) | geo
    return record


@lru_cache(maxsize=4096)
def _columns(
    keys: tuple[str, ...], chosen: tuple[str, ...], prefer: str | None = None
) -> TweetColumns | None:
    columns = TweetColumns(keys, chosen, prefer, is_json=True)
    is_record = not set(keys).isdisjoint((*_TWEET_KEYS, *_USER_KEYS)) or any(columns.chosen.values())
    return columns if is_record or columns.has_evidence else None
