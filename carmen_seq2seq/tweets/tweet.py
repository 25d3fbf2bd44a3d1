"""What is known of a tweet, whatever its layout."""

from typing import Any, NamedTuple

Point = tuple[float, float]
"""Latitude, then longitude."""
Box = tuple[float, float, float, float]
"""West, south, east, north."""

_MONGO_TYPES = ("$date", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal")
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
    stated_country: str | None = None
    """The cell of the column that `--prefer-column` names."""
    group: str | None = None
    """The cell of the column that `--group` names."""
    day: int | None = None
    """The date in UTC, as days since 1970."""
    time: Any = None
    """The date as the record holds it."""
    username: str | None = None
    """Read only where `id` is taken for the account's, so that this can be checked."""
    id: str | None = None
    text: str | None = None


def included(record: dict[str, Any], kind: str, wanted: Any) -> dict[str, Any]:
    """The user or Place with the id `wanted` in an API v2 response. It is empty if there is none."""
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
        # From 2**53 on a float has lost digits, which its exponent shows.
        return f"{value:{'.0f' if value < 2**53 else '.14e'}}" if value.is_integer() else None
    return str(value) if isinstance(value, int) else None


def unwrapped(value: Any) -> Any:
    """The value inside mongoexport's wrappers, such as ``{"$date": {"$numberLong": "1539202764000"}}``."""
    while isinstance(value, dict) and len(value) == 1 and (key := next(iter(value))) in _MONGO_TYPES:
        value = value[key]
    return value
