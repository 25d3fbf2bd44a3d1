"""The one form of text that the model sees, in training and in use."""

import re
import unicodedata

MAX_CHARACTERS = 400
"""Text is read this far. Twitter's field holds 150 characters, and the model reads fewer."""

_DECORATIVE = re.compile(
    r"(?:LATIN (?:LETTER SMALL CAPITAL|SMALL CAPITAL LETTER)"
    r"|NEGATIVE (?:CIRCLED|SQUARED) LATIN CAPITAL LETTER) ([A-Z])"
)
_INVISIBLE = (
    (0x00AD, 0x00AD),  # soft hyphen
    (0x0332, 0x0338),  # underlines and strike-throughs
    (0x0610, 0x061A),  # Arabic honorifics
    (0x061C, 0x061C),  # Arabic letter mark
    (0x0640, 0x0640),  # Arabic tatweel, which only stretches a word
    (0x064B, 0x065F),  # Arabic vowel marks
    (0x0670, 0x0670),  # Arabic superscript alef
    (0x06D6, 0x06ED),  # Quranic marks, used as ornaments
    (0x200B, 0x200B),  # zero-width space
    (0x200E, 0x200F),  # direction marks
    (0x202A, 0x202E),
    (0x2060, 0x2069),
    (0xD800, 0xDFFF),  # half an emoji, left where a field was cut
    (0xFEFF, 0xFEFF),  # byte order mark
)


def _spellings() -> dict[int, str | None]:
    """Letters that people use for one another and that NFKC keeps apart."""
    table: dict[int, str | None] = {}
    for first, last in _INVISIBLE:
        table.update(dict.fromkeys(range(first, last + 1)))
    for block in (range(0x250, 0x2B0), range(0x1D00, 0x1D23), range(0xA730, 0xA7B0), range(0x1F150, 0x1F18A)):
        for code in block:
            if found := _DECORATIVE.fullmatch(unicodedata.name(chr(code), "")):
                table[code] = found[1].lower()
    for variants, letter in {
        "ı": "i",
        "ғ": "f",  # small-capital generators borrow these two
        "ǫ": "q",
        "’‘`ʻʼ": "'",
        "ё": "е",
        "أإآٱ": "ا",
        "ةۃہھ": "ه",
        "ىیئ": "ي",
        "ؤ": "و",
        "کڪ": "ك",
    }.items():
        table.update(dict.fromkeys(map(ord, variants), letter))
    return table


_SPELLINGS = _spellings()
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ß": "ss", "æ": "ae", "œ": "oe", "ə": "e"}
)


def normalise(text: str) -> str:
    """Lower case, single spaces, NFKC, and one spelling for each family of interchangeable letters."""
    text = text[:MAX_CHARACTERS]
    if text.isascii():
        return " ".join(text.lower().split())
    text = unicodedata.normalize("NFKC", text).lower().translate(_SPELLINGS)
    return " ".join(unicodedata.normalize("NFC", text).replace("i\u0307", "i").split())


def unaccent(text: str) -> str:
    """Normalised text as it is typed on a keyboard without accents."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(_ACCENTS))
