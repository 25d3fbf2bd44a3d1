"""The ways people write one place: a name, and perhaps its city, county, admin, country and code."""

from carmen_seq2seq.corpus.synthetic import postcodes
from carmen_seq2seq.corpus.synthetic.atlas import Atlas
from carmen_seq2seq.corpus.synthetic.knowledge import Subject, flag
from carmen_seq2seq.corpus.synthetic.namesakes import bare_rate
from carmen_seq2seq.corpus.synthetic.noise import respell
from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.text import unaccent

COMMAS = [", "] * 30 + [" "] * 9 + [","] * 6 + [" - "] * 4 + ["-", "-", "/", " / ", ". ", " , ", " | ", " · "]

# Habits by country: how often each thing is written. The last figure of a look-up is everyone else's.
_LOCAL_NAME = dict.fromkeys(["IN", "PK", "BD", "NP", "LK", "MY"], 0.35)
_COUNTY = {"GB": 0.3, "IE": 0.4, "PH": 0.35, "ES": 0.15, "IT": 0.12, "FR": 0.08, "ID": 0.45}
_ADMIN = {"US": 0.93} | dict.fromkeys(["CA", "AU", "BR", "JP", "MX"], 0.7)
_ADMIN_CODE = {"US": 0.62} | dict.fromkeys(["CA", "AU", "BR"], 0.45)
_ADMIN_CODE_ALONE = {"US": 0.16} | dict.fromkeys(["CA", "AU", "BR"], 0.05)
_COUNTRY_TOO = {"US": 0.12, "JP": 0.12}
_CITY_SUFFIX = {"PH": 0.2} | dict.fromkeys(["ID", "VN", "EG", "BR"], 0.02)
_USUAL_CODES = {"US": ["usa", "usa", "usa", "us", "u.s.a."], "GB": ["uk", "uk", "uk", "u.k."]}
NOT_LATIN = "\u0370"
"""Text that sorts after this begins in another script."""


def code_rate(subject: Subject) -> float:
    """How often a place is named by its code alone."""
    if subject.kind == "admin":
        return _ADMIN_CODE_ALONE.get(subject.country, 0.004)
    return 0.012 if subject.kind == "country" else 0.002


class Mentions:
    def __init__(self, atlas: Atlas, rng: Rng) -> None:
        self._atlas, self._rng, self._random = atlas, rng, rng.random
        self._namesakes = atlas.namesakes
        self._state_codes = atlas.state_codes

    def is_local(self, country: str) -> bool:
        """Whether to write in the country's own language this time."""
        return self._random() < _LOCAL_NAME.get(country, 0.65)

    def name(self, subject: Subject, local: bool) -> str:
        roll, odds = self._random(), subject.nick_odds
        if odds and self._random() < odds / (1 + odds):
            pool = subject.nick
        elif roll < 0.18 and roll < 0.035 * len(subject.other):
            pool = subject.other
        else:
            pool = subject.local if subject.local and local == (roll < 0.92) else subject.main
        name = self._rng.weighted(pool)
        return unaccent(name) if not name.isascii() and self._random() < 0.35 else name

    def qualifier(self, subject: Subject, local: bool) -> str:
        """The subject's name as it is written after a smaller place."""
        roll, rng, country = self._random, self._rng, subject.country
        if subject.kind == "country":
            if roll() < 0.06:
                return flag(country)
            if country in _USUAL_CODES and roll() < 0.6:
                return rng.choice(_USUAL_CODES[country])
            coded = 0.06
        else:
            coded = _ADMIN_CODE.get(country, 0.12) if subject.kind == "admin" else 0.3
        if subject.short and roll() < coded:
            return self._dotted(rng.weighted(subject.short), 0.03)
        if subject.nick and roll() < min(subject.nick_odds, 0.04 if country == "US" else 0.2):
            return rng.weighted(subject.nick)
        if subject.other and roll() < 0.04:
            return rng.weighted(subject.other)
        return rng.weighted(subject.local if local and subject.local else subject.main)

    def mention(self, subject: Subject, brief: bool = False) -> tuple[str, Subject | None]:
        """Text that names the subject, and what that text is taken for (None: an everyday word)."""
        roll, rng, country = self._random, self._rng, subject.country
        if subject.kind == "country":
            return self._nation(subject)
        if subject.kind == "admin" and subject.short and roll() < code_rate(subject):
            name, written, local = "", self._dotted(rng.weighted(subject.short), 0.03), False
        else:
            local = self.is_local(country)
            name = self.name(subject, local)
            written = self._spelling(subject, name)
            if subject.kind in ("part", "region") and name >= NOT_LATIN:
                local = True
        if roll() < (0.8 if brief else bare_rate(subject)):
            return written, self._namesakes.meant(rng, subject, name)

        parts, admin = [written], None
        if subject.city and roll() < (0.8 if subject.kind == "part" else 0.35):
            parts.append(self.qualifier(subject.city, local))
        elif subject.county and roll() < _COUNTY.get(country, 0.015):
            parts.append(self.qualifier(subject.county, local))
        settled = len(parts) > 1
        if subject.admin and roll() < _ADMIN.get(country, 0.42) * (0.5 if settled else 1):
            admin = subject.admin
            parts.append(self.qualifier(admin, local))
        if roll() < 0.025:
            self._add_postcode(subject, parts)
        if len(parts) == 1 or roll() < _COUNTRY_TOO.get(country, 0.3):
            parts.append(self.qualifier(self._atlas.nations[country], local))
        meant = subject if settled else self._namesakes.meant_within(rng, subject, name, admin)
        return self.join(parts, country, local), meant

    def join(self, parts: list[str], country: str, local: bool) -> str:
        """An address from its parts, which are given smallest first."""
        roll, rng = self._random(), self._rng
        language = self._atlas.countries[country].language if local and parts[0] >= NOT_LATIN else ""
        if language in ("ja", "zh", "ko") and roll < 0.8:
            glue = rng.choice([" ", " ", ""] if language == "ko" else ["", "", "", " ", "・"])
            return glue.join(reversed(parts))
        if roll < (0.3 if language in ("ar", "ru", "fa") else 0.1 if country in ("RU", "TR") else 0.05):
            parts = parts[::-1]
        if roll > 0.98:
            return f"{parts[0]} ({', '.join(parts[1:])})"
        return rng.choice(["، ", " - ", " ", ", "] if language == "ar" else COMMAS).join(parts)

    def postcode(self, subject: Subject) -> str | None:
        """A code of the subject or of what it lies in; failing those, any of its country's."""
        around = (subject, subject.city, subject.county, subject.admin)
        templates = next((s.postcodes for s in around if s and s.postcodes), None)
        if not templates and subject.country != "US":  # a made-up ZIP code would be some other town's
            templates = self._atlas.countries[subject.country].postcodes
        return postcodes.fill(self._rng, self._rng.choice(templates)) if templates else None

    def with_postcode(self, name: str, code: str, country: str) -> str:
        first = self._atlas.countries[country].postcode_first
        if country == "JP" and self._random() < 0.7:
            code = f"〒{code}"
        elif country in ("GB", "CA") and self._random() < 0.3:
            code = code[:-3].strip()  # the district alone
        elif first and code.isdigit() and self._random() < 0.04:
            code = f"{country.lower()[: 1 + self._rng.below(2)]}-{code}"
        if self._random() < (0.85 if first else 0.05):
            return f"{code} {name}"
        return name + self._rng.choice([" ", " ", ", "]) + code

    def _add_postcode(self, subject: Subject, parts: list[str]) -> None:
        if code := self.postcode(subject):
            at = 0 if self._atlas.countries[subject.country].postcode_first else -1
            parts[at] = self.with_postcode(parts[at], code, subject.country)

    def _nation(self, nation: Subject) -> tuple[str, Subject | None]:
        roll, country = self._random(), nation.country
        if roll < 0.04:
            return flag(country), nation
        if roll < 0.043 and (calling_code := self._atlas.countries[country].calling_code):
            return calling_code, nation
        if (
            roll < 0.043 + code_rate(nation)
            and (code := self._rng.weighted(nation.short)) not in self._state_codes
        ):
            return self._dotted(code, 0.1), nation
        name = self.name(nation, self.is_local(country))
        return self._spelling(nation, name), self._namesakes.meant(self._rng, nation, name)

    def _spelling(self, subject: Subject, name: str) -> str:
        roll = self._random()
        if roll < 0.12:
            if len(name) > 4:
                return respell(self._rng, name)
            return self._dotted(name, 0.6) if name in subject.nick or subject.kind == "part" else name
        if subject.kind in ("city", "town") and roll > 1 - _CITY_SUFFIX.get(subject.country, 0):
            return name.removeprefix("city of ").removesuffix(" city") + " city"
        return name

    def _dotted(self, letters: str, rate: float) -> str:
        if self._random() < rate and letters.isascii() and letters.isalpha():
            return ".".join(letters) + self._rng.choice([".", ""])
        return letters
