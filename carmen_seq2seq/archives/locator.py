"""The choice of evidence for each tweet."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING, Literal

from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.tweets.geotags import geotags
from carmen_seq2seq.tweets.location import Location, Method
from carmen_seq2seq.tweets.tweet import Tweet

if TYPE_CHECKING:
    from carmen_seq2seq.geolocator import Geolocator


@dataclass(frozen=True)
class RecordResolver:
    """Locates a tweet by its GPS point, else its Place, else its author's profile; or by profile alone."""

    geolocator: "Geolocator"
    use: Literal["best", "profile"] = "best"

    def locate(self, tweets: Sequence[Tweet]) -> list[Location | None]:
        tags = geotags(tweets) if self.use == "best" else [None] * len(tweets)
        untagged = (tweet for tweet, tag in zip(tweets, tags, strict=True) if tweet.profile and not tag)
        profiles = list(dict.fromkeys((tweet.profile, tweet.stated_country) for tweet in untagged))
        texts, countries = ([profile[part] for profile in profiles] for part in (0, 1))
        matches = self.geolocator.locate_many(texts, countries=countries if any(countries) else None)
        found = {
            key: _shared(match, "profile") for key, match in zip(profiles, matches, strict=True) if match
        }
        least = self.geolocator.options["min_population"]
        return [
            _tagged(tag.entry.row, tag.method, least)
            if tag
            else found.get((tweet.profile, tweet.stated_country))
            for tweet, tag in zip(tweets, tags, strict=True)
        ]


_shared = lru_cache(maxsize=1 << 16)(Location)
"""Records with one match share a `Location`, so that its fields are written out once."""


@lru_cache(maxsize=1 << 14)
def _tagged(row: int, method: Method, min_population: int) -> Location:
    return Location(gazetteer().entry(gazetteer().reported_row(row, min_population)), method)
