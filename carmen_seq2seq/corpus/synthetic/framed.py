"""Texts made by filling frames with places: profiles with words around a name, affiliations and addresses."""

import re
from collections.abc import Callable

from carmen_seq2seq.build.names.knowledge import NamedPlace, flag
from carmen_seq2seq.corpus.synthetic.frames import GAP, demonyms, frames
from carmen_seq2seq.corpus.synthetic.invented import Inventor
from carmen_seq2seq.corpus.synthetic.kinds import ASIDES, Example, Kinds, is_only_a_name
from carmen_seq2seq.corpus.synthetic.noise import roughen
from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.corpus.synthetic.tables import SamplingTables

MEANINGS = {
    "home": 0.43,
    "origin": 0.03,
    "move": 0.17,
    "direction": 0.03,
    "support": 0.05,
    "wish": 0.035,
    "denial": 0.02,
    "employer": 0.015,
    "word": 0.035,
    "nowhere": 0.185,
}
"""How often a profile's frame has each meaning."""
_PLAIN_WORD = re.compile(r"(?<![^ ])[a-z]{4,}(?![^ ])")
_SEPARATORS = [", "] * 14 + [" ", " ", ",", " - ", ". ", "; "]


class FramedKinds(Kinds):
    def __init__(self, tables: SamplingTables, inventor: Inventor, rng: Rng, held_back: bool) -> None:
        super().__init__(tables, inventor, rng)
        self._frames = frames(held_back)

    def framed(self) -> Example:
        """A profile whose words say what its places are to the writer."""
        rng = self._rng
        country = rng.draw(self._tables.known).country
        language, meaning = self._chatter.tongue(country), rng.weighted(MEANINGS)
        frame, language = self._frame(language, meaning)
        if meaning in ("home", "nowhere") and " " in frame and self._random() < 0.45:
            frame = _PLAIN_WORD.sub(self._other_word, frame)
        if self._random() < 0.15:
            aside = self._frame(language, "nowhere")[0] if self._random() < 0.6 else "<words>"
            frame = rng.choice(ASIDES).join([frame, aside][:: rng.choice([1, -1])])
        frame = self._chatter.fill(frame, language)
        written, homes, others = [], list[NamedPlace](), list[NamedPlace]()
        for role, kind in GAP.findall(frame):
            is_abroad = self._random() < (0.5 if role == "other" else 0.1 if language == "en" else 0.2)
            text, meant = self._place(kind, None if is_abroad else country, language, role == "other")
            if meant is None:
                return None
            written.append(text)
            (homes if role == "home" else others).append(meant)
        home = homes[0] if homes else None
        if home and any(
            home in (other, other.admin, self._tables.nations[other.country]) for other in others
        ):
            return None
        text = GAP.sub(lambda _: written.pop(0), frame)
        if home and self._random() < 0.08:  # What lies around the home, said apart from it
            around = home.admin if home.admin and self._random() < 0.3 else self._tables.nations[home.country]
            name = flag(home.country) if self._random() < 0.4 else self._mentions.qualifier(around, False)
            text = rng.choice(ASIDES).join([text, name][:: 1 if self._random() < 0.8 else -1])
        if is_only_a_name(text):  # "west" and "virginia" make another place
            return None
        return roughen(rng, text, False), home, country

    def affiliation(self) -> Example:
        """Units and institutions, then as much of an address as the author gave. A stated town wins."""
        rng, tables = self._rng, self._tables
        organisation = rng.draw(tables.organisations) if tables.organisations.items else None
        if not (organisation and organisation.city and self._random() < 0.6):
            organisation, town = None, self._town()
        else:
            town = organisation.city
        country, roll = town.country, self._random()
        language = tables.countries[country].language if self._random() < 0.25 else "en"
        institution, seat = self._institution(organisation, town, language)
        parts = [self._line(language, "unit", town) for _ in range(rng.choice([0, 1, 1, 1, 2, 2, 3]))]
        parts.insert(len(parts) if self._random() < 0.85 else 0, institution)
        if roll < 0.75:
            if self._random() < 0.3:  # A branch, a partner, or a name that misleads
                other = tables.draw(rng, "organisation", country if self._random() < 0.8 else None)
                elsewhere = tables.draw(rng, "city", country) or town
                parts.insert(rng.below(len(parts) + 1), self._institution(other, elsewhere, language)[0])
            if self._random() < 0.15 and (branch := tables.draw(rng, "city", country)):
                town = branch
            if self._random() < 0.22:
                parts.append(self._line(language, "street", town))
            address, meant = self._address(town, language)
            return self._joined([*parts, address]), meant, country
        if roll < 0.85:  # The town is left out, or is one that we do not know.
            region = town.admin if town.admin and self._random() < 0.4 else tables.nations[country]
            parts += filter(None, [self._inventor.name(rng, country) if self._random() < 0.4 else None])
            parts += [
                self._mentions.qualifier(each, False)
                for each in dict.fromkeys([region, tables.nations[country]])
            ]
            return self._joined(parts), seat if seat and seat.kind != "country" else region, country
        return self._joined(parts), seat, country

    def postal_address(self) -> Example:
        """A street, perhaps with a business before it, then the town."""
        town = self._town()
        language = self._chatter.tongue(town.country)
        parts = [self._line(language, "street", town) for _ in range(1 + (self._random() < 0.2))]
        if self._random() < 0.2:
            parts.insert(0, self._chatter.fill("<words>", language))
        address, meant = self._address(town, language)
        return self._joined([*parts, address]), meant, town.country

    def _other_word(self, word: re.Match[str]) -> str:
        """Real profiles have words that no frame has, and some of those are also names of places."""
        roll = self._random()
        return "<word>" if roll < 0.25 else "<homograph>" if roll < 0.42 else word[0]

    def _frame(self, language: str, meaning: str) -> tuple[str, str]:
        """A frame and its language, which is English if the one asked for has none."""
        if language not in self._frames or not self._frames[language].by_meaning.get(meaning):
            language = "en"
        return self._frames[language].draw(self._rng, meaning), language

    def _place(
        self, kind: str, country: str | None, language: str, brief: bool
    ) -> tuple[str, NamedPlace | None]:
        """Text for a gap of this kind, and what it is taken for."""
        rng, tables, mentions = self._rng, self._tables, self._mentions
        if kind == "demonym":
            code = rng.choice(list(demonyms())) if country is None else country
            codes = [each for each in demonyms() if each.startswith(f"{code}-") and self._random() < 0.6]
            code = rng.choice(codes) if codes else code
            return (
                (rng.choice(demonyms()[code]), tables.by_code.get(code)) if code in demonyms() else ("", None)
            )
        if is_any := not kind:
            kind = rng.weighted({"city": 0.5, "state": 0.27, "country": 0.13, "any": 0.1})
            kind = (
                "city" if kind == "state" and country not in (None, "US") and self._random() < 0.5 else kind
            )
        named = tables.draw(rng, "country" if kind == "flag" else kind, country)
        if named is None or kind == "flag":
            return (flag(named.country) if named else ""), named
        local = language != "en" and language == tables.countries[named.country].language
        if kind in ("state", "country"):
            if named.country == "US" and self._random() < 0.5:
                return mentions.qualifier(named, local), named
            if self._random() < 0.85:
                name = mentions.name(named, local)
                return name, tables.namesakes.meant(rng, named, name) if is_any else named
        if self._random() < (0.95 if brief else 0.5):
            name = mentions.name(named, local)
            return name, tables.namesakes.meant(rng, named, name)
        return mentions.mention(named)

    def _town(self) -> NamedPlace:
        return self._rng.draw(self._tables.cities if self._random() < 0.75 else self._tables.towns)

    def _institution(
        self, organisation: NamedPlace | None, town: NamedPlace, language: str
    ) -> tuple[str, NamedPlace | None]:
        """A real organisation or a made-up one in a town, and where its name alone says that it is."""
        if organisation:
            return self._mentions.name(organisation, language != "en"), organisation
        roll = self._random()
        seat = town if roll < 0.7 else (roll < 0.88 and town.admin) or self._tables.nations[town.country]
        frame = self._frame(language, "institution")[0]
        text = self._filled(frame, language, lambda: self._mentions.name(seat, language != "en"))
        return text, seat if GAP.search(frame) else None

    def _line(self, language: str, meaning: str, town: NamedPlace) -> str:
        """A unit or a street. A street may be called after any place in the country."""
        rng, frame = self._rng, self._frame(language, meaning)[0]
        return self._filled(
            frame, language, lambda: rng.weighted(rng.draw(self._tables.within[town.country]).main)
        )

    def _filled(self, frame: str, language: str, name: Callable[[], str]) -> str:
        return GAP.sub(lambda _: name(), self._chatter.fill(frame, language))

    def _address(self, town: NamedPlace, language: str) -> tuple[str, NamedPlace]:
        """A town with its postal code, admin and country, each if the writer gave it."""
        mentions, local = self._mentions, language != "en"
        name = self._rng.weighted(town.local if local and town.local else town.main)
        admin = town.admin if self._random() < (0.9 if town.country == "US" else 0.3) else None
        parts = [name, *([mentions.qualifier(admin, local)] if admin else ())]
        if self._random() < 0.3:
            mentions.add_postcode(town, parts)
        if self._random() < 0.85:
            parts.append(mentions.qualifier(self._tables.nations[town.country], local))
        return self._joined(parts), self._tables.namesakes.meant_within(self._rng, town, name, admin)

    def _joined(self, parts: list[str]) -> str:
        return self._rng.choice(_SEPARATORS).join(parts)
