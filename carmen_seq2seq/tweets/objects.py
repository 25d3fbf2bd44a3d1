"""JSON objects: which of them are tweets or users, and what they say.

A retweet or a quote is located by the account that sent it, never by the tweet inside it.
"""

from functools import lru_cache
from typing import Any

from carmen_seq2seq.tweets.columns import TweetColumns
from carmen_seq2seq.tweets.layouts import WRAPPERS
from carmen_seq2seq.tweets.options import DEFAULT_READING, Reading
from carmen_seq2seq.tweets.pages import Json, as_object, included, page_items
from carmen_seq2seq.tweets.tweet import Tweet

_TWEET_KEYS = ("text", "full_text", "user", "author", "author_id", "place", "coordinates", "geo", "legacy")
_USER_KEYS = ("screen_name", "username", "login", "location")
_WRAPPERS = [(key, inner) for key, _, inner in (path.partition(".") for path in WRAPPERS)]
_NOTICE_KEYS = (
    *("delete", "limit", "scrub_geo", "status_withheld", "user_withheld", "disconnect", "warning"),
    *("errors", "meta", "info", "search_metadata", "__twarc"),
)


def read_tweet(record: Json) -> Tweet | None:
    """What a tweet or user object says. None for anything else, such as a notice or a page."""
    record, columns = opened(record)
    return columns.tweets_of([record])[0] if columns else None


def profile_text(record: Any) -> str | None:
    """The profile text of a tweet, a user, or a page whose tweets have one author. Never raises."""
    try:
        if text := record["user"]["location"].strip():  # The commonest layout needs no look-up.
            return text
    except (AttributeError, LookupError, TypeError):
        pass
    if not isinstance(record, dict) or not all(isinstance(key, str) for key in record):
        return None
    fields, columns = opened(record)
    if columns:
        return columns.profile(fields)
    authors = {tweet and (tweet.user_id, tweet.profile) for tweet in map(read_tweet, page_items(record))}
    return author[1] if len(authors) == 1 and (author := authors.pop()) else None


def has_field(record: Json, name: str) -> bool:
    """Whether a record has the field that a user chose, even if it is null."""
    record, columns = opened(record, Reading(columns=(name,)))
    for *parents, last in columns.chosen[name] if columns else ():
        value: Any = record
        for key in parents:
            value = value.get(key) if isinstance(value, dict) else None
        if isinstance(value, dict) and last in value and not isinstance(value[last], dict | list):
            return True
    return False


def is_user(record: Json) -> bool:
    """Whether `location`, there or not, is the record's own field: a user's profile text, or Gnip's Place."""
    if _has_author(record):
        return False
    if inner := _inner(record):
        return is_user(_unwrapped(inner))
    if isinstance(record.get("location"), str) or "actor" in record or _is_web_user(record):
        return True
    return record.keys().isdisjoint(_TWEET_KEYS) and not record.keys().isdisjoint(_USER_KEYS)


def is_notice(record: Json) -> bool:
    """Whether an object is an empty page, or a message that Twitter's APIs send between tweets."""
    return all(key in _NOTICE_KEYS for key, value in record.items() if value != [])


def opened(record: Json, reading: Reading = DEFAULT_READING) -> tuple[Json, TweetColumns | None]:
    """A record's fields, out of any wrappers, and their reader."""
    columns, needs_a_look = reader_of(tuple(record), reading)
    if needs_a_look:
        record = _unwrapped(record)
        columns, _ = reader_of(tuple(record), reading, _is_web_user(record))
    return record, columns


def _has_author(record: Json) -> bool:
    user = record.get("user")
    return "result" not in user if isinstance(user, dict) else isinstance(record.get("author"), dict)


def _inner(record: Json) -> Json | None:
    for key, inner in _WRAPPERS:
        if key in record and (
            found := as_object(as_object(record[key]).get(inner) if inner else record[key])
        ):
            return found
    return None


def _unwrapped(record: Json) -> Json:
    """The record with the fields of what it wraps raised to the top, and API v2's `includes` joined."""
    inner = record
    while not _has_author(inner) and "rest_id" not in inner and (found := _inner(inner)):
        inner = found
        record = record | inner
    if "includes" in record and inner is not record:
        if "author_id" in inner and "author" not in inner:
            record["author"] = included(record, "users", inner["author_id"])
        if isinstance(geo := inner.get("geo"), dict):
            record["geo"] = included(record, "places", geo.get("place_id")) | geo
    return record


def _is_web_user(record: Json) -> bool:
    """On X's web site a user has the same keys as a tweet, so only what they hold tells them apart."""
    return "rest_id" in record and (
        record.get("__typename") == "User"
        or any("screen_name" in as_object(record.get(key)) for key in ("core", "legacy"))
        or any("location" in as_object(record.get(key)) for key in ("location", "legacy"))
    )


@lru_cache(maxsize=4096)
def reader_of(
    keys: tuple[str, ...], reading: Reading, is_account: bool = False
) -> tuple[TweetColumns | None, bool]:
    """The reader of objects with these keys, and whether their values may call for another."""
    columns = TweetColumns(keys, reading, is_json=True, is_account=is_account)
    is_record = not set(keys).isdisjoint((*_TWEET_KEYS, *_USER_KEYS)) or any(columns.chosen.values())
    # A tweet has `user` too, but beside other keys.
    may_wrap = any(key in keys and not (inner and len(keys) > 1) for key, inner in _WRAPPERS)
    return columns if is_record or is_account or columns.has_evidence else None, may_wrap or "rest_id" in keys
