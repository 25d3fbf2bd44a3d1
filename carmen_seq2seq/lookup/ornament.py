"""Takes the ornament off a text, so that it cannot change the answer."""

import re

from carmen_seq2seq.text import FLAGS, WORD

_MOTION = re.compile("[→⇒⇢⇨⇾➔➙-➯➱-➾⟶⟹⤑⮕▶►⏩✈🛫🛬🛩🔜👉]+")
_BOTH_WAYS = re.compile("[↔⇄⇆⇔⇌⟷⟺🔁🔄]+")
_PICTURE = (
    "[\u2190\u2191\u2193\u2195-\u21ff\u2300-\u23ff\u2500-\u27bf\u2900-\u297f\u2b00-\u2bff\ue000-\uf8ff"
    "\U0001f000-\U0001f1e5\U0001f200-\U0001faff](?![\U000e0060-\U000e007f])\u200d?"
)
_HEART = r"</?3+(?!\d)"
_PICTURES = re.compile(rf" ?(?:(?:{_PICTURE}|{_HEART}) ?)+")
_MAY_HOLD_ONE = re.compile("<|[^\0-\u218f]")
"""Every arrow, picture and flag is U+2190 or above, and a heart may be typed as <3."""
_PLACELESS_FLAGS = ("🇪🇺", "🇺🇳")
_FLAGS = re.compile(FLAGS)
_MEANINGFUL_START = re.compile(r"[@/]\w|[+〒]\d")
"""A handle, a path, a calling code or a postal code."""


def without_ornament(text: str) -> str:
    """A normalised text from its first word to its last, with one sign for all arrows and one for pictures.

    A text that has no word stays as it is.
    """
    if text.isascii() and text[:1].isalnum() and text[-1].isalnum() and "<" not in text:
        return text
    plain = text
    if _MAY_HOLD_ONE.search(text):
        plain = _FLAGS.sub(lambda flag: "★" if flag[0] in _PLACELESS_FLAGS else flag[0], text)
        plain = _PICTURES.sub(_separator, _BOTH_WAYS.sub("↔", _MOTION.sub("→", plain)))
    if not (words := list(re.finditer(WORD, plain))):
        return text
    start = words[0].start()
    return plain[start - bool(start and _MEANINGFUL_START.match(plain, start - 1)) : words[-1].end()]


def _separator(pictures: re.Match[str]) -> str:
    """Pictures part two words, unless a sign already does."""
    beside = pictures.string[: pictures.start()][-1:] + pictures.string[pictures.end() :][:1]
    return " " if any(sign in ",;|/-•·→↔" for sign in beside) else " * "
