"""The choice of evidence for each tweet."""

from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Literal

from carmen_seq2seq.cache import RecentCache
from carmen_seq2seq.geolocator import CACHE_SIZE, Geolocator
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import MAX_CHARACTERS
from carmen_seq2seq.tweets.geotags import geotags
from carmen_seq2seq.tweets.location import Location, Method, packed_confidences
from carmen_seq2seq.tweets.tweet import Tweet

Profile = str | tuple[str, str]
"""A profile text, or a text and the region to prefer for it."""
PackedMatch = tuple[int, int] | None
"""A GeoNames id and the packed confidences. That is quick to pass to another process."""


class SharedAnswers:
    """The answers that this process has found, or that it has been told by others."""

    def __init__(self) -> None:
        self._cache: RecentCache[Profile, PackedMatch] = RecentCache(CACHE_SIZE)
        self._news: deque[tuple[Profile, PackedMatch]] = deque(maxlen=CACHE_SIZE // 8)

    def get_many(
        self, profiles: list[Profile], find: Callable[[list[Profile]], list[PackedMatch]]
    ) -> list[PackedMatch]:
        def found(new: list[Profile]) -> list[PackedMatch]:
            self._news.extend(zip(new, answers := find(new), strict=True))
            return answers

        return self._cache.get_many(profiles, found)

    def take_news(self) -> dict[Profile, PackedMatch]:
        """The latest answers that this process has found since the last call."""
        news = dict(self._news)
        self._news.clear()
        return news

    def learn(self, news: dict[Profile, PackedMatch]) -> None:
        self._cache.get_many(list(news), lambda new: [news[profile] for profile in new])


@dataclass(frozen=True)
class RecordResolver:
    """Locates a tweet by its GPS point, else its Place, else its author's profile; or by profile alone."""

    geolocator: Geolocator
    use: Literal["best", "profile"] = "best"
    answers: SharedAnswers = field(default_factory=SharedAnswers)

    def locate(self, tweets: Sequence[Tweet]) -> list[Location | None]:
        tagged = self._by_geotag(tweets) if self.use == "best" else {}
        texts = [tweet.profile and tweet.profile[:MAX_CHARACTERS] for tweet in tweets]
        profiles: list[Profile | None] = [
            (text, tweet.preferred) if tweet.preferred and text else text
            for text, tweet in zip(texts, tweets, strict=True)
        ]
        for row in tagged:
            profiles[row] = None
        distinct = list(filter(None, dict.fromkeys(profiles)))
        answers = self.answers.get_many(distinct, self._ask_model)
        found: dict[Profile | None, Location | None] = dict(
            zip(distinct, map(_location_of, answers), strict=True)
        )
        locations = list(map(found.get, profiles))
        for row, location in tagged.items():
            locations[row] = location
        return locations

    def _by_geotag(self, tweets: Sequence[Tweet]) -> dict[int, Location | None]:
        """The locations of the rows whose geotag is on the map. One beyond `within` has None."""
        rows = [row for row, tweet in enumerate(tweets) if tweet.point or tweet.place]
        least, allows = self.geolocator.options["min_population"], self.geolocator.allows
        tags = zip(rows, geotags([tweets[row] for row in rows]), strict=True)
        return {
            row: _tagged(tag.entry.row, tag.method, least) if allows(tag.entry) else None
            for row, tag in tags
            if tag
        }

    def _ask_model(self, profiles: list[Profile]) -> list[PackedMatch]:
        texts, regions = zip(*((one, None) if isinstance(one, str) else one for one in profiles), strict=True)
        matches = self.geolocator.locate_many(texts, countries=regions if any(regions) else None)
        return [(match.id, packed_confidences(match)) if match else None for match in matches]


@lru_cache(maxsize=1 << 15)
def _location_of(answer: PackedMatch) -> Location | None:
    """Records with one answer share a `Location`, so that its fields are written out once."""
    return answer and Location(answer[0], "profile", answer[1])


@lru_cache(maxsize=1 << 14)
def _tagged(row: int, method: Method, min_population: int) -> Location:
    return Location(gazetteer().ids[gazetteer().reported_row(row, min_population)], method)
