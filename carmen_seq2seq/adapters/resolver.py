"""The Carmen resolver."""

import copy
import re
from collections.abc import Callable
from functools import cached_property, partial
from os.path import realpath
from typing import TYPE_CHECKING, Any

from carmen.location import Location
from carmen.resolver import AbstractResolver, ResolverCollection

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.geolocator import Geolocator

if TYPE_CHECKING:
    from carmen_seq2seq.adapters.locations import Translation

Resolution = tuple[bool, Location] | None
Resolve = Callable[[Any], Resolution]
_HINTS = ("prefer", "within", "min_population", "overrides")
"""The options that can make another place the right answer to one of our aliases."""
_PLAIN = re.compile(r"[\w ,.'-]+")
"""Carmen's normaliser blanks any other character, though a flag or a vowel sign may change the meaning."""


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
        self._has_hints = any(map(self.geolocator.options.get, _HINTS))
        self._has_limit = bool(self.geolocator.options["within"])
        self._has_our_aliases = False

    def add_location(self, location: Location) -> None:
        if location.country:  # not Earth
            # Carmen's file repeats some ids. Its own resolvers keep the later row.
            self._loaded[location.id] = location
            self.__dict__.pop("_translation", None)

    def load_locations(self, location_file: str | None = None) -> None:
        """Load the named database, or else the one that this package ships."""
        self._load_into(self, location_file)

    @cached_property
    def _profile_text(self) -> Callable[[Any], str | None]:
        """Imported at the first tweet, since every program that uses Carmen imports this module."""
        from carmen_seq2seq.tweets.objects import profile_text

        return profile_text

    def resolve_tweet(self, tweet: Any) -> Resolution:
        match = self.geolocator.locate(self._profile_text(tweet))
        if match is None:
            return None
        level, fields = self._translation[match.id]
        if fields is None:
            return None
        location = _new_location(fields, self.name)
        location.confidence = match.confidence_in(level)
        location.match = match
        return False, location

    def join_chain(self, chain: ResolverCollection) -> None:
        """Called once by ``get_resolver``, with the chain that this resolver is part of."""
        chain.load_locations = partial(self._load_into, chain)
        for name, resolver in chain.resolvers:
            if type(resolver).__module__.startswith("carmen."):
                resolve, confidence = resolver.resolve_tweet, None if name == "profile" else 1.0
                if name == "profile":
                    resolve = partial(self._by_rules, resolve)
                if self.geolocator.options["min_population"]:
                    resolve = partial(self._large_enough, resolve)
                resolver.resolve_tweet = partial(_like_ours, resolve, confidence)
        names = [name for name, _ in chain.resolvers]
        position = names.index(self.name)
        if "profile" in names[:position]:
            # Behind Carmen's own rules the model only fills gaps, so even a provisional answer stands.
            rules, rest = copy.copy(chain), copy.copy(chain)
            rules.resolvers, rest.resolvers = chain.resolvers[:position], chain.resolvers[position:]
            chain.resolve_tweet = lambda tweet: rules.resolve_tweet(tweet) or rest.resolve_tweet(tweet)
        if self._has_limit:
            unlimited = chain.resolve_tweet
            chain.resolve_tweet = lambda tweet: self._limited(unlimited(tweet))

    @cached_property
    def _translation(self) -> "Translation":
        from carmen_seq2seq.adapters.locations import Translation

        return Translation(self._loaded)

    def _load_into(self, chain: AbstractResolver, location_file: str | None = None) -> None:
        from carmen_seq2seq.lookup.names import fixed_names
        from carmen_seq2seq.places.database import database_path, read_rows

        if location_file is not None and realpath(str(location_file)) != realpath(database_path()):
            AbstractResolver.load_locations(chain, location_file)
            return
        other_spellings, fixed = [], fixed_names()
        for row in read_rows():
            # A fix may be newer than the file, so the model decides.
            if not fixed.isdisjoint(row["aliases"]):
                row["aliases"] = [alias for alias in row["aliases"] if alias not in fixed]
            location = chain.location_id_to_location[row["id"]] = Location(known=True, **row)
            chain.add_location(location)
            if "centre" in row:  # Set only now, so that the geocode resolver does not offer it for a point.
                location.latitude, location.longitude = (degrees or 0.0 for degrees in row["centre"])
            other_spellings += [(copy.copy(location), names) for names in row.get("place_names", ())]
        if by_place := dict(getattr(chain, "resolvers", ())).get("place"):
            for location, names in other_spellings:
                location.canonical = partial(tuple, names)  # The key that the Place resolver files it under.
                by_place.add_location(location)
                del location.canonical
        self._has_our_aliases = True

    def _by_rules(self, resolve: Resolve, tweet: Any) -> Resolution:
        """Carmen's profile rules. On our database, they answer only a text that is an alias as a whole."""
        if not self._has_our_aliases:
            return self._limited(resolve(tweet))
        if not (text := tweet.get("user", {}).get("location")):
            return None
        # Without a comma, Carmen does not fall back on the state or the country that follows one.
        found = resolve({"user": {"location": text.replace(",", ";")}} if "," in text else tweet)
        if not (found and (text.isalpha() or _PLAIN.fullmatch(text))):
            return None
        if self._has_hints and getattr(self.geolocator.locate(text), "id", None) != found[1].id:
            return None
        return found

    def _large_enough(self, resolve: Resolve, tweet: Any) -> Resolution:
        """One of Carmen's answers, or in place of a small one the region that `min_population` allows."""
        from carmen_seq2seq.places.gazetteer import gazetteer

        if not ((found := resolve(tweet)) and (entry := self._translation.entry(found[1]))):
            return None
        place = gazetteer().reported_id(entry.id, self.geolocator.options["min_population"])
        if place == found[1].id:
            return found
        fields = self._translation[place][1]
        return (found[0], _new_location(fields, found[1].resolution_method)) if fields else None

    def _limited(self, found: Resolution) -> Resolution:
        if not (found and self._has_limit):
            return found
        place = getattr(found[1], "match", None) or self._translation.entry(found[1])
        return found if place and self.geolocator.allows(place) else None


def _new_location(fields: dict[str, Any], method: str) -> Location:
    location = Location.__new__(Location)  # its constructor takes longer than all the rest
    location.__dict__ = fields.copy()
    location.aliases = fields["aliases"].copy()
    location.resolution_method = method
    return location


def _like_ours(resolve: Resolve, confidence: float | None, tweet: Any) -> Resolution:
    """Run one of Carmen's own resolvers, and give its result the two attributes that ours have."""
    try:
        found = resolve(tweet)
    except (AttributeError, LookupError, TypeError, ValueError):
        return None  # They raise on a null user, a NaN location or an odd geotag, before ours is asked.
    if found:
        found[1].confidence, found[1].match = confidence, None
    return found
