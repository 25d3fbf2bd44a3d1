"""The one form of text that the model sees, in training and in use."""

import re
import sys
import unicodedata
from collections.abc import Iterable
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
    """Letters and digits that people use for one another and that NFKC keeps apart."""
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
    for zero in "٠۰०":  # Arabic, Persian and Devanagari digits
        table.update({ord(zero) + digit: str(digit) for digit in range(10)})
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
_CYRILLIC_LOOK_ALIKES = str.maketrans("abcehikmoptxy", "авсенікмортху")
_MIXED_CYRILLIC = re.compile(r"(?<!\w)(?=\w*[a-y])(?=\w*[а-я])[abcehikmoptxyа-яіїєґў']+(?!\w)")
# How R, Python, JSON and Excel write a character that the file's encoding lacks.
_ESCAPE = re.compile(
    r"<U\+([0-9A-F]{4,8})>|\\u\{?([0-9a-f]{4})\}?|\\U(000[0-9a-f]{5})|_x([0-9a-f]{4})_|\\x([0-9a-f]{2})",
    re.IGNORECASE,
)
_PERCENT_ESCAPE = re.compile("%(?:2[0C]|[C-F][0-9A-F]%[89AB][0-9A-F])")
_BYTES_LITERAL = re.compile(r"""b(['"])(.*)\1""")
_MAY_BE_ESCAPED = re.compile(r"""[<\\&%]|_x|^b['"]""")

UNSPACED = "\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3005\u3041-\u30fa\u30fc\u3400-\u9fff\uac00-\ud7a3"
"""Thai, Lao, Burmese, Khmer, kana, Han and Hangul join their words, so each character counts as one."""
FLAGS = "[\U0001f1e6-\U0001f1ff]{2}|\U0001f3f4[\U000e0060-\U000e007f]+"
WORD = rf"[{UNSPACED}]|(?:[^\W_{UNSPACED}]|[\u0300-\u036f\u0900-\u0963\u0970-\u0dff\u200c])+|{FLAGS}"
"""A pattern for one word. Indic vowel signs are part of it, though they are not letters.

It is slow to compile and most texts do not need it, so that is left to its first use.
"""
_FOLDED = {code: code - 0x60 for code in range(0x30A1, 0x30F7)} | {0x200C: None}
_GENERIC = re.compile(
    r"\b(province|provincia|provincie|region|regione|state|estado|county|district|department|departamento"
    r"|departement|governorate|prefecture|oblast|krai|republic|municipality|municipio|city|metropolitan"
    r"|borough|parish|voivodeship|canton|autonomous|community|division|kabupaten|kota|landkreis|kommun"
    r"|kommune|gemeente|amphoe|partido|royal|regional|shi|gun|ilcesi|citta|metropolitana|comuna|oras"
    r"|municipiul|huyen|powiat|okres|of|de|del|di|du|da|do|the|and)\b"
    r"| (si|gu|ku|machi|cho|mura|xian|qu|sheng|ken)$|^(mueang|greater) "
)


def normalise(text: str) -> str:
    """Unescaped, lower case, NFKC, single spaces, and one spelling for interchangeable letters."""
    text = text[:MAX_CHARACTERS]
    if _MAY_BE_ESCAPED.search(text):
        text = _unescaped(text)
    if text.isascii():
        return " ".join(text.lower().replace("`", "'").split())
    import ftfy  # Slow to import, and ASCII text never needs it.

    text = (ftfy.fix_encoding(text) if ftfy.badness.is_bad(text) else text).replace("´", "'")
    text = _BOXED_LETTER.sub(lambda box: chr(ord(box[0]) - 0x1F1E6 + ord("a")), text)
    text = unicodedata.normalize("NFKC", text).lower().translate(_SPELLINGS)
    if _HAS_LOOK_ALIKE.search(text):
        text = _LOOKS_LATIN.sub(_latin_if_mixed, _MIXED_CYRILLIC.sub(_cyrillic_if_mostly, text))
    return " ".join(unicodedata.normalize("NFC", text).replace("i\u0307", "i").split())


def as_texts(column: Iterable[object]) -> list[str]:
    """The beginning of each text in a collection, or in a column of Arrow, NumPy, pandas or polars.

    A value that is not text becomes empty.
    """
    if isinstance(column, str | bytes):
        raise TypeError("locate_many takes a collection of texts: for one text, call locate")
    if hasattr(column, "columns") or getattr(column, "ndim", 1) != 1:
        raise TypeError('locate_many takes one column, such as table["location"], and not a whole table')
    if hasattr(column, "to_pylist"):  # Arrow's own iterator gives its scalars.
        column = column.to_pylist()
    return [value[:MAX_CHARACTERS] if isinstance(value, str) else "" for value in column]


def _unescaped(text: str) -> str:
    from urllib.parse import unquote

    from ftfy import fixes  # Importing ftfy.fixes fails while another thread is importing ftfy.

    if literal := _BYTES_LITERAL.fullmatch(text):
        text = literal[2]
    if _PERCENT_ESCAPE.search(text):
        text = unquote(text)
    text = _ESCAPE.sub(lambda found: chr(min(int(found[found.lastindex or 0], 16), sys.maxunicode)), text)
    # Text that passed through two web pages is escaped twice.
    return fixes.fix_surrogates(fixes.unescape_html(fixes.unescape_html(text))).replace("\ufffd", "")


def _cyrillic_if_mostly(word: re.Match[str]) -> str:
    """Ukrainians without an і on their keyboard type the Latin one."""
    latin = sum(letter in ascii_lowercase for letter in word[0])
    return word[0].translate(_CYRILLIC_LOOK_ALIKES) if 2 * latin <= len(word[0]) else word[0]


def _latin_if_mixed(word: re.Match[str]) -> str:
    """No real word mixes alphabets."""
    is_mixed = sum(not alphabet.isdisjoint(word[0]) for alphabet in _ALPHABETS) > 1
    return word[0].translate(_LOOK_ALIKES) if is_mixed else word[0]


def unaccent(text: str) -> str:
    """Normalised text as it is typed on a keyboard without accents."""
    if text.isascii():
        return text
    return unicodedata.normalize("NFC", unicodedata.normalize("NFD", text).translate(_ACCENTS))


def fold(text: str) -> str:
    """Normalised text without accents, and with one kind of kana."""
    return text if text.isascii() else unaccent(text).translate(_FOLDED)


def name_key(name: str | None) -> str:
    """What two spellings of a name share: case, spaces, punctuation and accents make no difference."""
    return fold("".join(re.findall(WORD, normalise(name or ""))))


def core_name(name: str) -> str:
    """A name's words without those such as "province", for matching it across sources."""
    plain = " ".join(re.sub(r"[^\w\u0900-\u0dff]", " ", unaccent(normalise(name))).split())
    return " ".join(_GENERIC.sub(" ", plain).split()) or plain
