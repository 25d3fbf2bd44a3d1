"""Texts with a second name that is no plain qualifier: lists, moves, and unknown or wrong regions."""

from carmen_seq2seq.build.names.knowledge import NamedPlace
from carmen_seq2seq.corpus.synthetic.kinds import (
    LEAST_KNOWN,
    LISTS,
    TOWNS,
    Example,
    Kinds,
)
from carmen_seq2seq.corpus.synthetic.mentions import COMMAS
from carmen_seq2seq.corpus.synthetic.tables import FAMOUS, KNOWN
from carmen_seq2seq.lookup.names import Role, places_called
from carmen_seq2seq.places.gazetteer import gazetteer

_ARROWS = [" → ", "→", " -> ", "->", " > ", " to ", " ✈ "]
_SETTLED = ("US", "CA", "AU")


class TwoNameKinds(Kinds):
    def two_places(self) -> Example:
        """The first of a list, or where a move ends."""
        rng, tables = self._rng, self._tables
        one = rng.draw(tables.known if self._random() < 0.7 else tables.any_place)
        other = rng.draw(tables.within[one.country] if self._random() < 0.55 else tables.known)
        if not (
            self._could_be_listed(one, other) or self._could_be_listed(one, other := rng.draw(tables.known))
        ):
            return None
        (first, meant), (second, _) = self._mentions.mention(one, True), self._mentions.mention(other, True)
        named = meant if meant and one.country != other.country else one
        # After a lesser name, a comma reads as "which is in".
        commas = named.weight > KNOWN and self._random() < 0.25
        names = [first, second]
        while self._random() < 0.25:
            more = rng.draw(tables.within[one.country] if self._random() < 0.5 else tables.known)
            names.append(self._mentions.mention(more, True)[0])
        if self._random() < 0.15:
            return self._typed(rng.choice(_ARROWS).join(names[::-1]), named, one.country)
        text = rng.choice([", ", ", ", " ", " * "] if commas else LISTS).join(names)
        return self._typed(text, named, one.country)

    def unknown_beside_known(self) -> Example:
        """A name that no gazetteer has, or a few words, before a place: that place is all we know."""
        container = self._rng.draw(self._tables.containers)
        country = container.country
        local = self._mentions.is_local(country)
        if self._random() < 0.7:
            unknown = self._inventor.name(self._rng, country, local)
            if not unknown:
                return None
            place, meant = self._container(container, local)
            if meant and meant.admin and country == "US" and place in meant.admin.main:
                meant = meant.admin  # After an unknown name, New York is the state.
            return self._typed(self._mentions.join([unknown, place], country, local), meant, country)
        aside = self._chatter.aside(self._chatter.tongue(country))
        if aside in self._holders:
            return None
        place, meant = self._container(container, local)
        if len(place) < 4 and place in self._tables.phrases["slots"]["code_word"]:
            return None
        return self._typed(aside + self._rng.choice(COMMAS) + place, meant, country)

    def known_before_unknown(self) -> Example:
        """A town, then a region that no source lists, or that shares its name with some lesser place."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.any_place)
        name = rng.weighted(named.main)
        if self._random() < 0.2 and named.admin and named.kind in TOWNS:
            # An address that holds together is not undone by one more name, whatever else that may mean.
            stray = rng.weighted(rng.draw(tables.admins if self._random() < 0.6 else tables.any_place).main)
            around = self._mentions.qualifier(rng.choice([named.admin, tables.nations[named.country]]), False)
            return ", ".join([name, *[stray, around][:: rng.choice([1, -1])]]), named, named.country
        if self._random() < 0.7:
            region = self._inventor.name(rng, named.country)
        else:
            region = rng.weighted(rng.draw(tables.towns).main)
        strength = tables.namesakes.strength
        if (
            not region
            or named.kind not in TOWNS
            or strength(region) > min(strength(name) * 3, LEAST_KNOWN * 8)
        ):
            return None
        meant = tables.namesakes.meant(rng, named, name)
        return self._typed(name + rng.choice(COMMAS[:30] + [" - ", "/"] * 2) + region, meant, named.country)

    def wrong_region(self) -> Example:
        """A town that has its name almost to itself, with a former or neighbouring admin of its country."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.any_place)
        name, admin = rng.weighted(named.main), rng.draw(tables.within[named.country]).admin
        towns = [holder for holder in self._holders[name] if holder.kind in TOWNS]
        rivals = sum(self._holders[name][town] for town in towns if town is not named)
        is_distinct = named in towns and self._holders[name][named] > 10 * (
            rivals + tables.namesakes.word_users(name)
        )
        if not (admin and is_distinct) or (named.country in _SETTLED and named.weight < FAMOUS):
            return None
        return self._typed(f"{name}, {rng.weighted(admin.main)}", named, named.country)

    def neighbour(self) -> Example:
        """A town, then the town or the county next to it, which people write as if it held the first."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.cities if self._random() < 0.6 else tables.towns)
        other = rng.choice(tables.neighbours(named))
        other = (self._random() < 0.5 and other.county) or other
        name, beside = rng.weighted(named.main), rng.weighted(other.main)
        if name == beside or name in tables.everyday:
            return None
        meant = tables.namesakes.meant_within(rng, named, name, named.admin)
        return self._typed(name + rng.choice(COMMAS) + beside, meant, named.country)

    def stray_code(self) -> Example:
        """A city, then a few letters that no source lists for it, and that may stand for a place far away."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.cities)
        name, admin = (
            rng.weighted(named.main),
            rng.draw(tables.admins if self._random() < 0.5 else tables.any_nation),
        )
        code = rng.weighted(admin.short) if admin.short else self._chatter.fill("<letters>", "en")[:3]
        countries = {holder.country for holder in self._holders[name]}
        if (
            admin.country in countries
            or (admin.country in _SETTLED and admin.short)
            or name in tables.everyday
        ):
            return None
        return name + rng.choice(COMMAS) + code, tables.namesakes.meant(rng, named, name), named.country

    def namesake_beside_known(self) -> Example:
        """A lesser name that we know only from elsewhere: the qualifier decides."""
        rng, tables = self._rng, self._tables
        container = rng.draw(tables.containers if self._random() < 0.6 else tables.admins)
        donor = rng.draw(tables.any_place)
        for _ in range(3):  # names are mostly shared within a language
            if tables.countries[donor.country].language != tables.countries[container.country].language:
                donor = rng.draw(tables.any_place)
        if donor.kind == "admin":
            return None
        name = rng.weighted(donor.main)
        admin = container if container.kind == "admin" else container.admin
        if admin and admin.place in (gazetteer().entry(row).state_id for row in places_called(name, *Role)):
            return None  # The index has more villages than the generator.
        for holder in self._holders[name]:
            # Settlers named towns after famous ones, so there the state overrules even those.
            overrules = (
                container.kind == "admin" and container.country in _SETTLED and holder.country not in _SETTLED
            )
            if (holder.weight > FAMOUS and not overrules) or holder.kind == "country":
                return None
            near = admin is None or holder.admin in (admin, None) or container.kind != "admin"
            if holder.country == container.country and (near or container.country not in _SETTLED):
                return None
        place, meant = self._container(container, local=self._random() < 0.3)
        strength = tables.namesakes.strength
        is_city = any(holder.kind == "city" for holder in self._holders.get(place, ()))
        is_list = is_city and strength(name) > KNOWN
        is_weak_region = place in container.short or strength(name) > 0.3 * strength(place) > 0
        if container.country not in _SETTLED and (is_list or is_weak_region):
            meant = tables.namesakes.meant(rng, donor, name)
        return name + rng.choice([", ", ", ", ", ", ",", " "]) + place, meant, container.country

    def loose_qualifier(self) -> Example:
        """A place with its continent, a former or informal country, or the country next door."""
        rng, tables = self._rng, self._tables
        if self._random() < 0.25:
            named = rng.draw(tables.famous_cities)
            name = rng.weighted(named.main)
            neighbours = tables.countries[named.country].neighbours
            beside = rng.choice(neighbours) if neighbours else named.country
            if any(holder.country == beside for holder in self._holders[name]):
                return None
            wider = rng.weighted(tables.nations[beside].main)
        else:
            area, names = rng.choice(tables.wider)
            whole = area in tables.nations and self._random() < 0.4
            named = tables.nations[area] if whole else rng.draw(tables.within[area])
            name, wider = rng.weighted(named.main), rng.choice(names)
        return self._typed(name + rng.choice(COMMAS) + wider, named, named.country)

    def _could_be_listed(self, one: NamedPlace, other: NamedPlace) -> bool:
        """False where the second place would be read as the first one's qualifier."""
        if one.kind == "country":
            return other.country != one.country
        if other.kind == "admin" and one.kind != "admin":
            return one.weight > FAMOUS and self._random() < 0.3
        return other.kind != "country" or (one.weight > FAMOUS and self._random() < 0.1)

    def _container(self, container: NamedPlace, local: bool) -> tuple[str, NamedPlace | None]:
        if container.kind in ("admin", "country") and self._random() < 0.7:
            text = self._mentions.qualifier(container, local)
            if text not in self._holders or text in container.short:
                return text, container
            return text, self._tables.namesakes.meant(self._rng, container, text) or container
        text, meant = self._mentions.mention(container, brief=self._random() < 0.7)
        return text, meant or container
