"""The ways people write one place: a name, and perhaps its city, county, admin, country and code."""

from carmen_seq2seq.build.names.knowledge import NamedPlace, flag
from carmen_seq2seq.build.names.namesakes import bare_rate, code_rate
from carmen_seq2seq.corpus.synthetic.noise import postal_code, respell
from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.corpus.synthetic.tables import SamplingTables
from carmen_seq2seq.text import unaccent

COMMAS = [", "] * 30 + [" "] * 9 + [","] * 6 + [" - "] * 4 + ["-", "-", "/", " / ", ". ", " , ", " | ", " · "]

# Habits by country: how often each thing is written. The last figure of a look-up is everyone else's.
_LOCAL_NAME = dict.fromkeys(["IN", "PK", "BD", "NP", "LK", "MY"], 0.35)
_COUNTY = {"GB": 0.3, "IE": 0.4, "PH": 0.35, "ES": 0.15, "IT": 0.12, "FR": 0.08, "ID": 0.45}
_ADMIN = {"US": 0.93} | dict.fromkeys(["CA", "AU", "BR", "JP", "MX"], 0.7)
_ADMIN_CODE = {"US": 0.62} | dict.fromkeys(["CA", "AU", "BR"], 0.45)
_COUNTRY_TOO = {"US": 0.12, "JP": 0.12}
_CITY_SUFFIX = {"PH": 0.2} | dict.fromkeys(["ID", "VN", "EG", "BR"], 0.02)
_USUAL_CODES = {"US": ["usa", "usa", "usa", "us", "u.s.a."], "GB": ["uk", "uk", "uk", "u.k."]}
_WITH_ARTICLE = ("country", "region", "organisation")
_SPOTS = ("part", "organisation")
NOT_LATIN = "\u0370"
"""Text that sorts after this begins in another script."""


class Mentions:
    def __init__(self, tables: SamplingTables, rng: Rng) -> None:
        self._tables, self._rng, self._random = tables, rng, rng.random
        self._namesakes = tables.namesakes
        self._state_codes = tables.state_codes

    def is_local(self, country: str) -> bool:
        """Whether to write in the country's own language this time."""
        return self._random() < _LOCAL_NAME.get(country, 0.65)

    def name(self, named: NamedPlace, local: bool) -> str:
        roll, odds = self._random(), named.nick_odds
        if odds and self._random() < odds / (1 + odds):
            pool = named.nick
        elif roll < 0.18 and roll < 0.035 * len(named.other):
            pool = named.other
        else:
            pool = named.local if named.local and local == (roll < 0.92) else named.main
        name = self._rng.weighted(pool)
        return unaccent(name) if not name.isascii() and self._random() < 0.35 else name

    def qualifier(self, named: NamedPlace, local: bool) -> str:
        """The subject's name as it is written after a smaller place."""
        roll, rng, country = self._random, self._rng, named.country
        if named.kind == "country":
            if roll() < 0.06:
                return flag(country)
            if country in _USUAL_CODES and roll() < 0.6:
                return rng.choice(_USUAL_CODES[country])
            coded = 0.06
        else:
            coded = _ADMIN_CODE.get(country, 0.12) if named.kind == "admin" else 0.3
        if named.short and roll() < coded:
            return self._dotted(rng.weighted(named.short), 0.03)
        if named.nick and roll() < min(named.nick_odds, 0.04 if country == "US" else 0.2):
            return rng.weighted(named.nick)
        if named.other and roll() < 0.04:
            return rng.weighted(named.other)
        return rng.weighted(named.local if local and named.local else named.main)

    def mention(self, named: NamedPlace, brief: bool = False) -> tuple[str, NamedPlace | None]:
        """Text that names the subject, and what that text is taken for (None: an everyday word)."""
        roll, rng, country = self._random, self._rng, named.country
        if named.kind == "country":
            return self._nation(named)
        if named.kind == "admin" and named.short and roll() < code_rate(named):
            name, written, local = "", self._dotted(rng.weighted(named.short), 0.03), False
        else:
            local = self.is_local(country)
            name = self.name(named, local)
            written = self._spelling(named, name)
            if named.kind in (*_SPOTS, "region") and name >= NOT_LATIN:
                local = True
        if roll() < (0.8 if brief else bare_rate(named)):
            return written, self._namesakes.meant(rng, named, name)

        parts, admin = [written], None
        if named.city and roll() < (0.8 if named.kind in _SPOTS else 0.35):
            parts.append(self.qualifier(named.city, local))
        elif named.county and roll() < _COUNTY.get(country, 0.015):
            parts.append(self.qualifier(named.county, local))
        settled = len(parts) > 1
        if named.admin and roll() < _ADMIN.get(country, 0.42) * (0.5 if settled else 1):
            admin = named.admin
            parts.append(self.qualifier(admin, local))
        if roll() < 0.025:
            self.add_postcode(named, parts)
        if len(parts) == 1 or roll() < _COUNTRY_TOO.get(country, 0.3):
            parts.append(self.qualifier(self._tables.nations[country], local))
        meant = named if settled else self._namesakes.meant_within(rng, named, name, admin)
        return self.join(parts, country, local), meant

    def join(self, parts: list[str], country: str, local: bool) -> str:
        """An address from its parts, which are given smallest first."""
        roll, rng = self._random(), self._rng
        language = self._tables.countries[country].language if local and parts[0] >= NOT_LATIN else ""
        if language in ("ja", "zh", "ko") and roll < 0.8:
            glue = rng.choice([" ", " ", ""] if language == "ko" else ["", "", "", " ", "・"])
            return glue.join(reversed(parts))
        if roll < (0.3 if language in ("ar", "ru", "fa") else 0.1 if country in ("RU", "TR") else 0.05):
            parts = parts[::-1]
        if roll > 0.98:
            return f"{parts[0]} ({', '.join(parts[1:])})"
        return rng.choice(["، ", " - ", " ", ", "] if language == "ar" else COMMAS).join(parts)

    def postcode(self, named: NamedPlace) -> str | None:
        """A code of the subject or of what it lies in; failing those, any of its country's."""
        around = (named, named.city, named.county, named.admin)
        templates = next((s.postcodes for s in around if s and s.postcodes), None)
        if not templates and named.country != "US":  # a made-up ZIP code would be some other town's
            templates = self._tables.countries[named.country].postcodes
        return postal_code(self._rng, self._rng.choice(templates)) if templates else None

    def with_postcode(self, name: str, code: str, country: str) -> str:
        first = self._tables.countries[country].postcode_first
        if country == "JP" and self._random() < 0.7:
            code = f"〒{code}"
        elif country in ("GB", "CA") and self._random() < 0.3:
            code = code[:-3].strip()  # the district alone
        elif first and code.isdigit() and self._random() < 0.04:
            code = f"{country.lower()[: 1 + self._rng.below(2)]}-{code}"
        if self._random() < (0.85 if first else 0.05):
            return f"{code} {name}"
        return name + self._rng.choice([" ", " ", ", "]) + code

    def add_postcode(self, named: NamedPlace, parts: list[str]) -> None:
        if code := self.postcode(named):
            at = 0 if self._tables.countries[named.country].postcode_first else -1
            parts[at] = self.with_postcode(parts[at], code, named.country)

    def _nation(self, nation: NamedPlace) -> tuple[str, NamedPlace | None]:
        roll, country = self._random(), nation.country
        if roll < 0.04:
            return flag(country), nation
        if roll < 0.043 and (calling_code := self._tables.countries[country].calling_code):
            return calling_code, nation
        if (
            roll < 0.043 + code_rate(nation)
            and (code := self._rng.weighted(nation.short)) not in self._state_codes
        ):
            return self._dotted(code, 0.1), nation
        name = self.name(nation, self.is_local(country))
        return self._spelling(nation, name), self._namesakes.meant(self._rng, nation, name)

    def _spelling(self, named: NamedPlace, name: str) -> str:
        roll = self._random()
        if roll < 0.12:
            if len(name) > 4:
                return respell(self._rng, name)
            return self._dotted(name, 0.6) if name in named.nick or named.kind in _SPOTS else name
        if roll < 0.2 and name.isascii() and (named.kind in _WITH_ARTICLE or name in named.nick):
            return f"the {name.removeprefix('the ')}"
        if named.kind in ("city", "town") and roll > 1 - _CITY_SUFFIX.get(named.country, 0):
            return name.removeprefix("city of ").removesuffix(" city") + " city"
        return name

    def _dotted(self, letters: str, rate: float) -> str:
        if self._random() < rate and letters.isascii() and letters.isalpha():
            return ".".join(letters) + self._rng.choice([".", ""])
        return letters
