"""The choice of evidence for each tweet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from carmen_seq2seq.match import Match
from carmen_seq2seq.places.database import Entry, database
from carmen_seq2seq.places.geotags import geotags
from carmen_seq2seq.records.location import Location, Method
from carmen_seq2seq.records.tweets import Tweet

if TYPE_CHECKING:
    from carmen_seq2seq.geolocator import Geolocator


@dataclass(frozen=True)
class TweetLocator:
    """Locates a tweet by its GPS point, else its Place, else its author's profile; or by profile alone."""

    geolocator: "Geolocator"
    use: Literal["best", "profile"] = "best"

    def locate(self, tweets: Sequence[Tweet]) -> list[Location | None]:
        tags = geotags(tweets) if self.use == "best" else [None] * len(tweets)
        texts = list(
            dict.fromkeys(t.profile for t, tag in zip(tweets, tags, strict=True) if t.profile and not tag)
        )
        matches = self.geolocator.locate_many(texts) if texts else []
        by_text: dict[str | None, Location] = {
            text: _location(match, "profile", round(match.confidence, 4))
            for text, match in zip(texts, matches, strict=True)
            if match
        }
        return [
            _tagged(tag.entry.id, tag.method) if tag else by_text.get(tweet.profile)
            for tweet, tag in zip(tweets, tags, strict=True)
        ]


@lru_cache(maxsize=1 << 14)
def _tagged(place: int, method: Method) -> Location:
    return _location(database()[place], method, 1.0)


def _location(place: Match | Entry, method: Method, confidence: float) -> Location:
    return Location(
        place.id,
        place.city,
        place.county,
        place.state,
        place.country,
        place.country_code,
        place.latitude,
        place.longitude,
        method,
        place.level,
        confidence,
    )
