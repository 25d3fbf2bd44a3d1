"""The choice of evidence for each tweet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from carmen_seq2seq.tweets.geotags import geotags
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.tweet import Tweet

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
            text: _location(match, "profile") for text, match in zip(texts, matches, strict=True) if match
        }
        return [
            _location(tag.entry, tag.method) if tag else by_text.get(tweet.profile)
            for tweet, tag in zip(tweets, tags, strict=True)
        ]


_location = lru_cache(maxsize=1 << 16)(Location)
"""Records of one place share a `Location`, so that its fields are written out once."""
