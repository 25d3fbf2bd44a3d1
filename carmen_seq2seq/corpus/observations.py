"""What one geotagged tweet says about its author, without saying who that is."""

from collections import Counter
from collections.abc import Sequence
from hashlib import blake2b
from typing import NamedTuple

from carmen_seq2seq.places.gazetteer import Entry
from carmen_seq2seq.places.nearest import entries_at
from carmen_seq2seq.text import MAX_CHARACTERS, normalise
from carmen_seq2seq.tweets.geotags import entries_of
from carmen_seq2seq.tweets.tweet import Tweet

USERS = 2**63
"""A user's hash is below this."""
MAX_BOX_DEGREES = 2
"""The centre of a larger Place says little about where anyone is."""


class Observation(NamedTuple):
    """`user` is a hash. Coordinates are rounded to a tenth of a degree, so that they show nobody's home."""

    user: int
    place: int
    text: str | None
    language: str | None
    year: int | None
    latitude: float | None
    longitude: float | None


def observations(tweets: Sequence[Tweet], seed: int, tally: Counter[str]) -> list[Observation]:
    """One for each tweet with an author and a geotag. `tally` counts the tweets and those left out."""
    tagged = [tweet for tweet in tweets if tweet.place or tweet.point]
    signed = [tweet for tweet in tagged if tweet.user_id]
    places = list({tweet.place for tweet in signed if tweet.place})
    of = dict(zip(places, entries_of(places), strict=True))
    points = list({tweet.point for tweet in signed if tweet.point and not (tweet.place and of[tweet.place])})
    at = dict(zip(points, entries_at(points), strict=True))
    found = []
    for tweet in signed:
        if entry := (tweet.place and of[tweet.place]) or (tweet.point and at[tweet.point]):
            user = blake2b(f"{seed} {tweet.user_id}".encode(errors="replace"), digest_size=8).digest()
            found.append(
                Observation(
                    int.from_bytes(user, "big") % USERS,
                    entry.id,
                    _text(tweet.profile),
                    _text(tweet.language),
                    tweet.year,
                    *_rough_point(tweet, entry),
                )
            )
    tally["tweets"] += len(tweets)
    tally["tweets_without_geotag"] += len(tweets) - len(tagged)
    tally["tweets_without_user"] += len(tagged) - len(signed)
    tally["tweets_with_unknown_geotag"] += len(signed) - len(found)
    return found


def _text(text: str | None) -> str | None:
    if not text or not normalise(text):
        return None
    # Half an emoji, left where a field was cut, cannot be stored.
    return text[:MAX_CHARACTERS].encode(errors="ignore").decode()


def _rough_point(tweet: Tweet, entry: Entry) -> tuple[float | None, float | None]:
    point = tweet.point
    if point is None and tweet.place and tweet.place.box:
        west, south, east, north = tweet.place.box
        if max(east - west, north - south) <= MAX_BOX_DEGREES:
            point = (south + north) / 2, (west + east) / 2
    if point is None and entry.level == "city" and entry.latitude is not None and entry.longitude is not None:
        point = entry.latitude, entry.longitude
    return (None, None) if point is None else (round(point[0], 1), round(point[1], 1))
