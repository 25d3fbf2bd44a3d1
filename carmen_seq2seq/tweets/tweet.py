"""What is known of a tweet, whatever its layout."""

from typing import Any, NamedTuple

Point = tuple[float, float]
"""Latitude, then longitude."""
Box = tuple[float, float, float, float]
"""West, south, east, north."""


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
    preferred: str | None = None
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
