"""The Carmen resolver."""

import copy
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

from carmen.location import Location
from carmen.resolver import AbstractResolver, ResolverCollection

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.tweets.tweet import profile_location

if TYPE_CHECKING:
    from carmen_seq2seq.adapters.locations import Translation

Resolution = tuple[bool, Location] | None
Resolve = Callable[[Any], Resolution]


class Seq2SeqProfileResolver(AbstractResolver):
    """Locates a tweet by its author's profile, with the model. The options are `Geolocator`'s.

    Each result is a new ``Location`` from the database that Carmen loaded: the town, else what contains
    it. It has a ``confidence``, and our whole answer as ``match``.
    """

    name = "seq2seq"

    def __init__(self, **options: Any) -> None:
        known = Geolocator().options
        if unknown := options.keys() - known:
            raise OptionError(f"seq2seq has no option {min(unknown)!r}: it takes {', '.join(known)}")
        self.geolocator = Geolocator(**options)
        if options.get("model") is not None or options.get("device") is not None:
            self.geolocator.load()  # a wrong one should stop the program now, not at some later tweet
        self._loaded: dict[int, Location] = {}
        self._translation: Translation | None = None

    def add_location(self, location: Location) -> None:
        if location.country:  # not Earth
            # Carmen's file repeats some ids. Its own resolvers keep the later row.
            self._loaded[location.id] = location
            self._translation = None

    def resolve_tweet(self, tweet: Any) -> Resolution:
        match = self.geolocator.locate(profile_location(tweet))
        if match is None:
            return None
        translation = self._translation
        if translation is None:
            from carmen_seq2seq.adapters.locations import Translation

            translation = self._translation = Translation(self._loaded)
        level, fields = translation[match.id]
        if fields is None:
            return None
        location = Location.__new__(Location)  # its constructor takes longer than all the rest
        location.__dict__ = fields.copy()
        location.aliases = fields["aliases"].copy()
        location.resolution_method = self.name
        location.confidence = match.confidence_in(level)
        location.match = match
        return False, location

    def join_chain(self, chain: ResolverCollection) -> None:
        """Called once by ``get_resolver``, with the chain that this resolver is part of."""
        for name, resolver in chain.resolvers:
            if type(resolver).__module__.startswith("carmen."):
                resolver.resolve_tweet = partial(
                    _like_ours, resolver.resolve_tweet, None if name == "profile" else 1.0
                )
        names = [name for name, _ in chain.resolvers]
        position = names.index(self.name)
        if "profile" in names[:position]:
            # Behind Carmen's own rules the model only fills gaps, so even a provisional answer stands.
            rules, rest = copy.copy(chain), copy.copy(chain)
            rules.resolvers, rest.resolvers = chain.resolvers[:position], chain.resolvers[position:]
            chain.resolve_tweet = lambda tweet: rules.resolve_tweet(tweet) or rest.resolve_tweet(tweet)


def _like_ours(resolve: Resolve, confidence: float | None, tweet: Any) -> Resolution:
    """Run one of Carmen's own resolvers, and give its result the two attributes that ours have."""
    try:
        found = resolve(tweet)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None  # They raise on a null user, a NaN location or an odd geotag, before ours is asked.
    if found:
        found[1].confidence, found[1].match = confidence, None
    return found
