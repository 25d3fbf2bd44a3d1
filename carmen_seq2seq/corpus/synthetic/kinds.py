"""Each kind of profile text that needs no frame, with the place that a careful reader would give it."""

from carmen_seq2seq.build.names.knowledge import NamedPlace, flag
from carmen_seq2seq.build.names.postcodes import tells_country
from carmen_seq2seq.corpus.synthetic.chatter import Chatter
from carmen_seq2seq.corpus.synthetic.invented import Inventor
from carmen_seq2seq.corpus.synthetic.mentions import COMMAS, NOT_LATIN, Mentions
from carmen_seq2seq.corpus.synthetic.noise import FIELD_LENGTH, postal_code, roughen, slip
from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.corpus.synthetic.tables import FAMOUS, KNOWN, SamplingTables
from carmen_seq2seq.lookup.names import Role, lookup_key, name_index, places_called
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

Example = tuple[str, NamedPlace | None, str] | None
"""Text, its subject or no place, and the writer's country. None: this draw made nothing sound."""

_LISTS = [" | ", " | ", " / ", "/", "/", " & ", " and ", " - ", "-", " • ", " // ", " + ", " or "]
_LISTS += [
    " y ",
    " y ",
    " e ",
    " et ",
    " ve ",
    " und ",
    "・",
    "、",
    " ↔ ",
    "⇔",
    " x ",
    "|",
    "; ",
    " ~ ",
    " - ",
]
_ARROWS = [" → ", "→", " -> ", "->", " > ", " to ", " ✈ "]
ASIDES = [" * ", " ", " ", " | ", " ", ", ", " - ", " • ", ". ", " / "]
_SENTENCES = [
    "<words> <word> {}",
    "<word> <words> {} <word>",
    "<word> {} <word> <words>",
    "{} <word> <word> <words>",
]
_READABLE_WITH_SLIPS = 8e3
_LEAST_KNOWN = 1e3
_TOWNS = ("city", "town")
_SETTLED = ("US", "CA", "AU")


def is_only_a_name(text: str) -> bool:
    """Whether a whole text, but for ornament and an article, is more often a place than a word."""
    name = name_index().get(lookup_key(normalise(text).removeprefix("the ")))
    return bool(name and not name.is_word)


class TextKinds:
    def __init__(self, tables: SamplingTables, inventor: Inventor, rng: Rng) -> None:
        self._tables, self._inventor, self._rng, self._random = tables, inventor, rng, rng.random
        self._mentions, self._chatter = Mentions(tables, rng), Chatter(tables, rng)
        self._holders = tables.namesakes.holders

    def one_place(self) -> Example:
        named = self._rng.draw(self._tables.any_place)
        text, meant = self._mentions.mention(named)
        if len(text) > FIELD_LENGTH and self._random() < 0.3:
            text = text[:FIELD_LENGTH]
        slips = named.weight > _READABLE_WITH_SLIPS or "," in text
        return roughen(self._rng, text, slips), meant, named.country

    def unlikely_place_with_region(self) -> Example:
        """A hamlet, or a town whose name is an everyday word, with the region that shows it to be meant."""
        rng, tables = self._rng, self._tables
        named = tables.draw(rng, "hamlet", rng.draw(tables.known).country)
        if self._random() < 0.35 and tables.homographs.items:
            named = rng.weighted(self._holders[rng.draw(tables.homographs)])
        if not (named and named.admin) or named.kind not in _TOWNS:
            return None
        name, local = rng.weighted(named.main), self._mentions.is_local(named.country)
        regions = [named.admin, tables.nations[named.country]][: 1 + (self._random() < 0.2)]
        parts = [name, *(self._mentions.qualifier(region, local) for region in regions)]
        meant = tables.namesakes.meant_within(rng, named, name, named.admin)
        return self._mentions.join(parts, named.country, local), meant, named.country

    def misspelt(self) -> Example:
        """A long name with one slip in it, unless that makes another name."""
        named = self._rng.draw(self._tables.known if self._random() < 0.4 else self._tables.any_place)
        name = self._mentions.name(named, self._mentions.is_local(named.country))
        if len(name) < 7 or (text := slip(self._rng, name)) in self._holders:
            return None
        return text, self._tables.namesakes.meant(self._rng, named, name), named.country

    def run_together(self) -> Example:
        """A well-known place in a hashtag or a handle, or joined to its qualifier."""
        named = self._rng.draw(self._tables.known)
        text, meant = self._mentions.mention(named)
        if self._random() < 0.4 and len(text) > 5:
            text = self._rng.choice(self._tables.phrases_for("around", "en")).format(text)
        joined = "".join(filter(str.isalnum, text))
        return (self._rng.choice(["", "#"]) + joined, meant, named.country) if 5 < len(joined) < 24 else None

    def part_of_a_state(self) -> Example:
        """With a compass point, a name that a state shares with a city is the state, as New York is."""
        state = self._tables.draw(self._rng, "state", "US")
        if state is None:
            return None
        phrase = self._rng.choice(self._tables.phrases_for("within_state", "en"))
        if self._random() < 0.15:
            phrase = phrase.replace(" {}", ", {}")
        text = phrase.format(self._rng.weighted(state.main))
        return None if is_only_a_name(text) else self._typed(text, state, "US")

    def place_among_words(self) -> Example:
        """A well-known place beside words that say nothing of it, or with a word such as "greater"."""
        rng = self._rng
        named = rng.draw(self._tables.containers if self._random() < 0.6 else self._tables.any_place)
        text, meant = self._mentions.mention(named)
        language = self._chatter.tongue(named.country)
        if text >= NOT_LATIN:
            language = self._tables.countries[named.country].language
        if self._random() < 0.65 and named.weight > _READABLE_WITH_SLIPS:
            aside = self._chatter.text(language)
            ending = self._chatter.aside(language) if self._random() < 0.15 else ""
            text = rng.choice(ASIDES).join(
                [text, aside] if self._random() < 0.5 else [aside, f"{text} {ending}"]
            )
        else:
            phrase = rng.choice(self._tables.phrases_for("around", language))
            if (
                named.admin
                and text in named.admin.main
                and phrase in self._tables.phrases_for("within_state", "en")
            ):
                meant = named.admin
            if (text := phrase.format(text)) in self._holders:  # "west" and "virginia" make another place
                return None
        return self._typed(text, meant, named.country)

    def lesser_place_with_words(self) -> Example:
        """A distinctive name, in a venue's name, or beside a few words or an unknown name."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.any_place)
        name, language = rng.weighted(named.main), self._chatter.tongue(named.country)
        if len(name) < 6 or name in tables.everyday:
            return None
        if self._random() < 0.25 and (unknown := self._inventor.name(rng, named.country)):
            text = rng.choice(["{} {}", "{} {}", "{} ({})", "{1} {0}"]).format(name, unknown)
        elif named.weight < _LEAST_KNOWN and len(name) < 8:
            return None
        elif named.weight < _LEAST_KNOWN or self._random() < 0.6:
            text = rng.choice(tables.phrases_for("venue", language)).format(name)
        else:
            words = self._chatter.fill(rng.choice(["<word>", "<word> <word>"]), language)
            text = f"{name} {words}" if self._random() < 0.7 else f"{words} {name}"
        if text in self._holders:
            return None
        return self._typed(text, tables.namesakes.meant(rng, named, name), named.country)

    def path_to_place(self) -> Example:
        """From the planet or the continent down, as in a menu."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.containers if self._random() < 0.6 else tables.any_place)
        steps = [s for s in (tables.nations[named.country], named.admin) if s and s is not named]
        names = [rng.weighted(step.main) for step in (*steps[: 1 + rng.below(2)], named)]
        top = rng.choice(["earth", "world", "planet earth", "europe", "asia", "africa", "america", ""])
        glue = rng.choice([" > ", ">", "->", " -> ", "/", " / ", ", ", " » ", "::", " - "])
        return glue.join(filter(None, (top, *names))), named, named.country

    def number(self) -> Example:
        """Digits that are no ZIP code and no area code."""
        rng = self._rng
        text = "".join([str(rng.below(10)) for _ in range(rng.choice([3, 3, 4, 6, 6, 7, 8, 9]))])
        if self._random() < 0.2:
            text = " ".join(text)
        return None if text in self._holders else (text, None, rng.draw(self._tables.known).country)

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
        text = rng.choice([", ", ", ", " ", " * "] if commas else _LISTS).join(names)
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
        if self._random() < 0.2 and named.admin and named.kind in _TOWNS:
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
            or named.kind not in _TOWNS
            or strength(region) > min(strength(name) * 3, _LEAST_KNOWN * 8)
        ):
            return None
        meant = tables.namesakes.meant(rng, named, name)
        return self._typed(name + rng.choice(COMMAS[:30] + [" - ", "/"] * 2) + region, meant, named.country)

    def wrong_region(self) -> Example:
        """A town that has its name almost to itself, with a former or neighbouring admin of its country."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.any_place)
        name, admin = rng.weighted(named.main), rng.draw(tables.within[named.country]).admin
        towns = [holder for holder in self._holders[name] if holder.kind in _TOWNS]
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

    def postcode_alone(self) -> Example:
        rng = self._rng
        named = rng.draw(self._tables.with_postcodes)
        country, code = named.country, postal_code(rng, rng.choice(named.postcodes))
        if country == "JP" and self._random() < 0.6:
            code = f"〒{code}"
        elif country == "BR" and self._random() < 0.15:
            code = f"cep {code}"
        elif self._random() < 0.1 or not (country == "US" or tells_country(code)):
            code += rng.choice(COMMAS) + self._mentions.qualifier(self._tables.nations[country], False)
        return code, named, country

    def postcode_and_town(self) -> Example:
        """With a town that we do not know, the code gives a place only if no other country has its shape."""
        rng, tables = self._rng, self._tables
        named = rng.draw(tables.any_place)
        country, code = named.country, self._mentions.postcode(named)
        if not code or named.kind not in ("city", "town"):
            return None
        local = self._mentions.is_local(country)
        if self._random() < 0.6:
            name = self._mentions.name(named, local)
            if not named.postcodes:
                named = tables.namesakes.meant_within(rng, named, name, None)
        elif invented := self._inventor.name(rng, country, local):
            if not (tells_country(code) or country == "US"):
                return self._mentions.with_postcode(invented, code, country), None, country
            coded = named.postcodes or (named.admin and named.admin.postcodes)
            name, named = invented, (coded and named.admin) or tables.nations[country]
        else:
            return None
        return self._mentions.with_postcode(name, code, country), named, country

    def invented_alone(self) -> Example:
        rng = self._rng
        country = rng.draw(self._tables.towns).country
        name = self._inventor.name(rng, country, self._random() < 0.4)
        if name and self._random() < 0.12 and (second := self._inventor.name(rng, country)):
            name += rng.choice(COMMAS) + second
        return (roughen(rng, name, False), None, country) if name else None

    def named_after(self) -> Example:
        """A town's name with one word swapped for another place: Glen Dallas is not Dallas."""
        rng, tables = self._rng, self._tables
        town = rng.draw(tables.towns)
        words = rng.weighted(town.main).split()
        donor = rng.draw(tables.known if self._random() < 0.3 else tables.any_place)
        name = rng.weighted(donor.main)
        if len(words) not in (2, 3) or donor.kind not in _TOWNS or donor.weight > 3 * FAMOUS or " " in name:
            return None
        rarest = min(words, key=tables.word_counts.__getitem__)
        rest = [word for word in words if word != rarest]
        if not rest or not all(map(self._is_part_of_names, rest)):
            return None
        text = " ".join([name if word == rarest else word for word in words])
        return None if text in self._holders else (text, None, town.country)

    def many_countries(self) -> Example:
        """Four or more are a list of travels or interests, not a home."""
        rng = self._rng
        nations = [rng.draw(self._tables.any_nation) for _ in range(4 + rng.below(4))]
        if self._random() < 0.25:
            text = rng.choice(["", " "]).join([flag(nation.country) for nation in nations])
        else:
            names = [rng.weighted(nation.main) for nation in nations]
            text = rng.choice([", ", ", ", " ", " ", " ", *_LISTS[:5], " - "]).join(names)
        return text, None, nations[0].country

    def lesser_name_in_a_sentence(self) -> Example:
        """Among other words, a little-known name is likelier to be a word or a person that no list has."""
        rng = self._rng
        named = rng.draw(self._tables.any_place)
        if named.weight > _READABLE_WITH_SLIPS:
            return None
        sentence = self._chatter.fill(rng.choice(_SENTENCES), self._chatter.tongue(named.country))
        return sentence.replace("{}", self._mentions.name(named, False)), None, named.country

    def no_place(self) -> Example:
        country = self._rng.draw(self._tables.known).country
        text = self._chatter.text(self._chatter.tongue(country))
        return None if is_only_a_name(text) else self._typed(text, None, country)

    def _is_part_of_names(self, word: str) -> bool:
        """Whether a word is common in towns' names, and neither a place nor a phrase about one."""
        tables = self._tables
        is_common = tables.word_counts[word] >= 20 and word not in tables.phrase_words
        return is_common and tables.namesakes.strength(word) < _READABLE_WITH_SLIPS

    def _typed(self, text: str, named: NamedPlace | None, country: str) -> Example:
        return roughen(self._rng, text, len(text) > 9), named, country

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
