"""Languages: their scripts, their words, and the countries that write them."""

import unicodedata
from functools import cache

import wordfreq

SCRIPTS = {
    language: script
    for script, languages in {
        "ARABIC": "ar fa ur ps",
        "ARMENIAN": "hy",
        "BENGALI": "bn",
        "CJK": "ja zh",
        "CYRILLIC": "ru uk be bg sr mk kk ky mn tg",
        "DEVANAGARI": "hi ne",
        "ETHIOPIC": "am",
        "GEORGIAN": "ka",
        "GREEK": "el",
        "HANGUL": "ko",
        "HEBREW": "he",
        "KHMER": "km",
        "LAO": "lo",
        "MYANMAR": "my",
        "SINHALA": "si",
        "THAI": "th",
    }.items()
    for language in languages.split()
}
COUNTED = frozenset(wordfreq.available_languages())
"""The languages that have word counts, which are also the ones most tweeted in."""
READERSHIP = {"en": 1, "es": 0.4, "pt": 0.4, "ja": 0.3, "fr": 0.2, "id": 0.2, "tr": 0.15, "de": 0.15}
READERSHIP |= {"ar": 0.15, "it": 0.1, "ru": 0.1, "nl": 0.05}


def script_of(text: str) -> str:
    """The script of the first letter, or "" without one."""
    for character in text:
        if character.isalpha():
            return _script_of_letter(character)
    return ""


@cache
def _script_of_letter(letter: str) -> str:
    script = unicodedata.name(letter, "?").split()[0]
    return "CJK" if script in ("HIRAGANA", "KATAKANA") else script


@cache
def frequencies(language: str) -> dict[str, float]:
    """Each word's share of running text, commonest first."""
    if language not in COUNTED:
        return {}
    return dict(wordfreq.get_frequency_dict(language, "large" if language == "en" else "small"))


@cache
def everyday_frequencies() -> dict[str, float]:
    """How often each word is written by anyone, whatever it means."""
    everyday: dict[str, float] = {}
    for language, readership in READERSHIP.items():
        for word, frequency in frequencies(language).items():
            everyday[word] = max(everyday.get(word, 0), frequency * readership)
    return everyday
