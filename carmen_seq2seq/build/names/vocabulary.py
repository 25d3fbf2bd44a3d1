"""Words and phrases for text that names no place, kept apart from the names that places have."""

from collections import defaultdict
from functools import cache
from importlib import import_module
from itertools import chain, islice

from carmen_seq2seq.build.names import wordlists
from carmen_seq2seq.build.names.knowledge import NamedPlace
from carmen_seq2seq.build.names.languages import READERSHIP, everyday_frequencies, frequencies
from carmen_seq2seq.text import fold, normalise, unaccent

USERS_PER_FREQUENCY = 5e7
"""Turns a word's share of running text into the number of users who would write it as their location."""
_WEAK = 1500
_FIRST_NAME_USERS, _LAST_NAME_USERS = 1200, 100
_STOCK_PHRASE_USERS = 3000
_RAREST_NAMED_WORD, _RAREST_WORD = 1e-7, 1e-5
"""Words are weighed down to these frequencies: one that is also a name, and any other."""
_LOCALES = (
    "en_US en_GB en_IN es_ES es_MX pt_BR ja_JP tr_TR id_ID ar_AA fr_FR de_DE it_IT ru_RU ko_KR th_TH nl_NL "
    "zh_CN"
)
_WORDS_FIRST = ("us", "my", "solo", "mass", "nova")
"""Nicknames that are words more often than not."""


@cache
def _personal_names(kind: str) -> dict[str, list[str]]:
    """Faker's first_names or last_names, by language."""
    names: dict[str, list[str]] = defaultdict(list)
    for locale in _LOCALES.split():
        names[locale[:2]] += map(
            normalise, getattr(import_module(f"faker.providers.person.{locale}").Provider, kind)
        )
    return dict(names)


def word_users() -> dict[str, float]:
    """By key, how many users write any counted word or personal name, however rare, and mean no place."""
    users: dict[str, float] = defaultdict(float)
    for word, frequency in everyday_frequencies().items():
        key = fold(word)
        users[key] = max(users[key], frequency * USERS_PER_FREQUENCY)
    for kind, weight in (("first_names", _FIRST_NAME_USERS), ("last_names", _LAST_NAME_USERS)):
        for name in set(chain(*_personal_names(kind).values())):
            users[fold(name)] += weight
    return dict(users)


class Vocabulary:
    def __init__(self, named_places: list[NamedPlace]) -> None:
        self._strength: dict[str, float] = {}
        self._nicknames = {n for s in named_places for n, odds in s.nick.items() if odds * s.weight > 3e4}
        for named in named_places:
            for name in named.names():
                rare = name in named.other or name in named.short
                rare = rare and name not in named.main and name not in named.local and name not in named.nick
                if rare and name in named.short:
                    continue
                weight = named.weight * (0.01 if rare else 1)
                if name in named.nick and name not in named.main and name not in named.local:
                    weight *= named.nick[name] / (1 + named.nick_odds)
                if rare and named.kind == "country":
                    weight = 5000
                plain = unaccent(name)
                for spelling in (name, plain, plain.replace(" ", "")):
                    self._strength[spelling] = max(self._strength.get(spelling, 0), weight)

    def words(self, language: str) -> list[str]:
        """Commonest first. A word that is also a name stays only if it is mostly the word."""
        most = 90_000 if language == "en" else 20_000 if language in READERSHIP else 8000
        kept = []
        for rank, (written, frequency) in enumerate(islice(frequencies(language).items(), most)):
            word = normalise(written)
            strength = self._strength.get(word, 0)
            mostly_word = strength < max(_WEAK, 2 * frequency * USERS_PER_FREQUENCY)
            if word.isalpha() and (not strength or mostly_word or (rank < 150 and len(word) < 4)):
                kept.append(word)
        return kept

    def everyday(self) -> dict[str, float]:
        """How many users write a word, a first name or a stock phrase and mean no place."""
        users: dict[str, float] = {}
        for written, frequency in everyday_frequencies().items():
            word = normalise(written)
            is_nickname = word in self._nicknames and word not in _WORDS_FIRST
            if (
                frequency > (_RAREST_NAMED_WORD if word in self._strength else _RAREST_WORD)
                and not is_nickname
            ):
                users[word] = max(users.get(word, 0), round(frequency * USERS_PER_FREQUENCY))
        for name in set(chain(*_personal_names("first_names").values())) & self._strength.keys():
            users[name] = users.get(name, 0) + _FIRST_NAME_USERS
        for phrase in set(map(normalise, chain(*self.phrases()["nowhere"].values()))):
            users[phrase] = users.get(phrase, 0) + _STOCK_PHRASE_USERS
        return dict(sorted(users.items()))

    def phrases(self) -> dict[str, dict[str, list[str]]]:
        """phrases.json, with the list of non-places merged in."""
        phrases = dict(wordlists.phrases())
        books: dict[str, list[str]] = defaultdict(list)
        # The few phrases of phrases.json are the commonest, so they must not drown in the long list.
        nowhere = defaultdict(list, {language: stock * 3 for language, stock in phrases["nowhere"].items()})
        for row in wordlists.table("nowhere"):
            names = [normalise(name) for name in row["names"].split("|")]
            if row["kind"] == "scripture":
                books[row["language"]] += names
            else:
                nowhere[row["language"]] += [name for name in names if self._strength.get(name, 0) < 3e4]
        phrases |= {kind: _personal_names(kind) for kind in ("first_names", "last_names")}
        return phrases | {"nowhere": dict(nowhere), "scripture": dict(books)}
