"""The one form of text that the model sees, in training and in use."""

import re
import unicodedata
from string import ascii_lowercase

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
    (0x20E3, 0x20E3),  # the key around a digit
    (0xD800, 0xDFFF),  # half an emoji, left where a field was cut
    (0xFE00, 0xFE0F),  # variation selectors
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
    wavy = zip("ᗩᗷᑕᗪᗴᖴᕼᒍᒪᗰᑎᑭᑫᖇᔕᑌᐯᗯ᙭ᘔ", "abcdefhjlmnpqrsuvwxz", strict=True)  # borrowed syllabics
    return table | {ord(shape): letter for shape, letter in wavy}


_SPELLINGS = _spellings()
# Letters of other alphabets that stand in for Latin ones, as in "ραяιѕ".
_GREEK, _CYRILLIC, _SIGNS = "αβεηικνορσςτυχω", "авгдеєикмнопрстухшяѕії", "∂¢ƒנ"
_LOOK_ALIKES = str.maketrans(
    _GREEK + _CYRILLIC + _SIGNS, "abenikvopostuxw" + "abraeenkmhonpctyxwrsii" + "dcfj"
)
_ALPHABETS = [frozenset(letters) for letters in (ascii_lowercase, _GREEK, _CYRILLIC, _SIGNS)]
_LOOKS_LATIN = re.compile(rf"(?<!\w)[a-z{_GREEK}{_CYRILLIC}{_SIGNS}]{{3,}}(?!\w)")
_HAS_LOOK_ALIKE = re.compile(f"[{_GREEK}{_CYRILLIC}{_SIGNS}]")
# Two of these make a flag. One on its own is a letter in a box.
_INDICATOR = "[\U0001f1e6-\U0001f1ff]"
_BOXED_LETTER = re.compile(f"(?<!{_INDICATOR}){_INDICATOR}(?!{_INDICATOR})")
_ACCENTS = dict.fromkeys(range(0x300, 0x370)) | str.maketrans(
    {"ø": "o", "ł": "l", "đ": "d", "ð": "d", "ħ": "h", "ß": "ss", "æ": "ae", "œ": "oe", "ə": "e"}
)
# Thai, Lao, Burmese, Khmer, kana, Han and Hangul join their words, so there each character counts as one.
_UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
_FLAGS = "[\U0001f1e6-\U0001f1ff]{2}|\U0001f3f4[\U000e0060-\U000e007f]+"
_WORD = re.compile(rf"[{_UNSPACED}]|[^\W_{_UNSPACED}]+|{_FLAGS}")
_ASCII_WORD = re.compile("[a-z0-9]+")
_HIRAGANA = {code: code - 0x60 for code in range(0x30A1, 0x30F7)}


def normalise(text: str) -> str:
    """Lower case, single spaces, NFKC, and one spelling for each family of interchangeable letters."""
    text = text[:MAX_CHARACTERS]
    if text.isascii():
        return " ".join(text.lower().split())
    text = _BOXED_LETTER.sub(lambda box: chr(ord(box[0]) - 0x1F1E6 + ord("a")), text)
    text = unicodedata.normalize("NFKC", text).lower().translate(_SPELLINGS)
    if _HAS_LOOK_ALIKE.search(text):
        text = _LOOKS_LATIN.sub(_latin_if_mixed, text)
    return " ".join(unicodedata.normalize("NFC", text).replace("i\u0307", "i").split())


def _latin_if_mixed(word: re.Match[str]) -> str:
    """No real word mixes alphabets."""
    is_mixed = sum(not alphabet.isdisjoint(word[0]) for alphabet in _ALPHABETS) > 1
    return word[0].translate(_LOOK_ALIKES) if is_mixed else word[0]


def unaccent(text: str) -> str:
    """Normalised text as it is typed on a keyboard without accents."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(_ACCENTS))


def words(text: str) -> list[str]:
    """The words of a normalised text, without accents and with one kind of kana."""
    return _ASCII_WORD.findall(text) if text.isascii() else _WORD.findall(unaccent(text).translate(_HIRAGANA))


def name_key(name: str | None) -> str:
    """What two spellings of a name share: case, spaces, punctuation and accents make no difference."""
    return "".join(words(normalise(name or "")))
