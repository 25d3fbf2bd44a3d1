"""Texts that mean no place, though many of them look like one."""

from carmen_seq2seq.build.names.knowledge import flag
from carmen_seq2seq.corpus.synthetic.kinds import (
    LISTS,
    READABLE_WITH_SLIPS,
    TOWNS,
    Example,
    Kinds,
    is_only_a_name,
)
from carmen_seq2seq.corpus.synthetic.mentions import COMMAS
from carmen_seq2seq.corpus.synthetic.noise import roughen
from carmen_seq2seq.corpus.synthetic.tables import FAMOUS

_SENTENCES = [
    "<words> <word> {}",
    "<word> <words> {} <word>",
    "<word> {} <word> <words>",
    "{} <word> <word> <words>",
]


class NowhereKinds(Kinds):
    def number(self) -> Example:
        """Digits that are no ZIP code and no area code."""
        rng = self._rng
        text = "".join([str(rng.below(10)) for _ in range(rng.choice([3, 3, 4, 6, 6, 7, 8, 9]))])
        if self._random() < 0.2:
            text = " ".join(text)
        return None if text in self._holders else (text, None, rng.draw(self._tables.known).country)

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
        if len(words) not in (2, 3) or donor.kind not in TOWNS or donor.weight > 3 * FAMOUS or " " in name:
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
            text = rng.choice([", ", ", ", " ", " ", " ", *LISTS[:5], " - "]).join(names)
        return text, None, nations[0].country

    def lesser_name_in_a_sentence(self) -> Example:
        """Among other words, a little-known name is likelier to be a word or a person that no list has."""
        rng = self._rng
        named = rng.draw(self._tables.any_place)
        if named.weight > READABLE_WITH_SLIPS:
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
        return is_common and tables.namesakes.strength(word) < READABLE_WITH_SLIPS
