"""Texts that name one place, with the place that a careful reader would give them."""

from carmen_seq2seq.build.names.postcodes import tells_country
from carmen_seq2seq.corpus.synthetic.kinds import (
    ASIDES,
    LEAST_KNOWN,
    READABLE_WITH_SLIPS,
    TOWNS,
    Example,
    Kinds,
    is_only_a_name,
)
from carmen_seq2seq.corpus.synthetic.mentions import COMMAS, NOT_LATIN
from carmen_seq2seq.corpus.synthetic.noise import FIELD_LENGTH, postal_code, roughen, slip


class OnePlaceKinds(Kinds):
    def one_place(self) -> Example:
        named = self._rng.draw(self._tables.any_place)
        text, meant = self._mentions.mention(named)
        if len(text) > FIELD_LENGTH and self._random() < 0.3:
            text = text[:FIELD_LENGTH]
        slips = named.weight > READABLE_WITH_SLIPS or "," in text
        return roughen(self._rng, text, slips), meant, named.country

    def unlikely_place_with_region(self) -> Example:
        """A hamlet, or a town whose name is an everyday word, with the region that shows it to be meant."""
        rng, tables = self._rng, self._tables
        named = tables.draw(rng, "hamlet", rng.draw(tables.known).country)
        if self._random() < 0.35 and tables.homographs.items:
            named = rng.weighted(self._holders[rng.draw(tables.homographs)])
        if not (named and named.admin) or named.kind not in TOWNS:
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
        if self._random() < 0.65 and named.weight > READABLE_WITH_SLIPS:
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
        elif named.weight < LEAST_KNOWN and len(name) < 8:
            return None
        elif named.weight < LEAST_KNOWN or self._random() < 0.6:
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
