"""Finds the known names in a text."""

import re
from collections.abc import Sequence
from enum import IntEnum

from carmen_seq2seq.lookup.designators import AFTER_NAME, ARABIC_PREFIXES, BEFORE_NAME, DESIGNATORS
from carmen_seq2seq.lookup.guesses import cut_short, doubtful_words, garbled, respelt
from carmen_seq2seq.lookup.names import ACCENTED, BREAK, Name, NameIndex
from carmen_seq2seq.lookup.words import Words
from carmen_seq2seq.places.gazetteer import ADMIN, gazetteer

MOST_GUESSES = 4
"""A garbled name is looked for at this many words of a text."""
CUT_LENGTHS = (29, 30)
"""Twitter cut the location field at 30 characters for most of its history."""
WELL_USED_CODE, RARE_CODE_WORD = 5000, 2e4
"""An admin's code with this many users is one anywhere, unless more than these write it as a word."""
DESIGNATED_SHARE = 0.1
"""After a word such as "village", a name is this much less likely to be a word itself."""
OPENING_SIGNS = '#"«“'
"""One of these may stand between such a word and its name."""
SENTENCE_GAIN = 15
"""A name that two words follow, as in "reading a book", is this much likelier to be a word itself."""
PHRASE_SHARE = 0.05
"""Each everyday word added to the rarest word of a phrase leaves this share of its users."""
FAMOUS_IN_KANA = 3e4
"""A name with this many users is recognised even in the middle of other kana."""
_KATAKANA = re.compile("[ァ-ヺー]+")
_KANA_RUN = re.compile(f"[ぁ-ゖー]+|{_KATAKANA.pattern}")


class Backing(IntEnum):
    """What the other names in a text say for a place, weakest first."""

    NONE = 0
    SAME_COUNTRY = 1
    NEAR = 2
    IN_COUNTRY = 3
    IN_REGION = 4


NO_BACKING, SAME_COUNTRY, NEAR, IN_COUNTRY, IN_REGION = Backing  # These are read faster than its attributes.


class Span:
    """A name at `start` to `end` of a text. `readings.weigh` fills in what it probably means."""

    __slots__ = (
        *("after_word", "backing", "before_word", "end", "is_inexact", "is_qualified", "length", "name"),
        *("qualifies", "readings", "role", "sentence_gain", "start", "users", "wordiness"),
    )

    def __init__(
        self, start: int, end: int, length: int, name: Name, after_word: bool, is_inexact: bool
    ) -> None:
        self.start, self.end, self.name = start, end, name
        self.length = length
        """The number of letters in its key."""
        self.after_word, self.before_word = after_word, False
        """Whether a word that is no name stands right before it, or right after it."""
        self.is_inexact = is_inexact
        """Whether the name is misspelt, cut short, or run together with another word."""
        self.wordiness = name.wordiness
        """How often these words mean no place, for each time that they mean their best-known one."""
        self.sentence_gain = 1
        """The factor in `wordiness` that is owed to the words after it."""
        self.readings: Sequence[tuple[float, int]] = ()
        """The score and the gazetteer's row of each place that it could well mean, likeliest first."""
        self.users = 0.0
        """How many users mean the likeliest one by this name."""
        self.role = 0
        self.backing = NO_BACKING
        self.is_qualified = False
        """Whether a place that contains the likeliest one stands beside it, as in an address."""
        self.qualifies: Span | None = None


def find_spans(text: str, index: NameIndex) -> list[Span]:
    """The names in a normalised text, taking the longest from the left."""
    words = Words(text, index)
    found, parts, joined, ends, count = words.pieces, words.parts, words.joined, words.ends, len(words.parts)
    spans: list[Span] = []
    guesses, may_be_cut, is_ascii = MOST_GUESSES, len(text) in CUT_LENGTHS, text.isascii()
    at = first = 0  # A name here starts at word `first`: this one, or a designator before it.
    is_after_word = False
    previous: Name | None = None  # The name of the last span, if that ends right before this word.
    while at < count:
        part = parts[at]
        if part == BREAK:
            at, first, is_after_word, previous = at + 1, at + 1, False, None
            continue
        start = ends[at] - len(part)
        last, name = (at, index.get(part)) if at + 1 == count else words.longest(at, start, joined[start:])
        if last == at and part in DESIGNATORS:
            if previous and part in AFTER_NAME and not spans[-1].name.is_word:
                spans[-1].end, spans[-1].length = found[at].end(), spans[-1].length + len(part)
                at = first = at + 1
                continue
            following = at + 1 + (at + 1 < count and found[at + 1][0] in OPENING_SIGNS)
            if part in BEFORE_NAME and following < count and parts[following].isalpha():
                at = following
                continue
        if (
            not is_ascii
            and last == at
            and (name is None or name.is_word)
            and part.startswith(ARABIC_PREFIXES)
        ):
            last, name = words.after_prefix(at, name) or (last, name)

        guess, is_number = None, False
        if not part.isalpha():
            is_number = part.isdigit()
            last, name = words.postal_code(at) or (last, name)
        elif name is None or (last + 1 < count and parts[last + 1] != BREAK):
            may_be_garbled, is_opening = guesses and last == at, not (first and parts[first - 1].isalpha())
            doubtful = doubtful_words(parts, at, index) if may_be_garbled or is_opening else None
            if may_be_garbled:
                guess, guesses = garbled(doubtful, at, name is None, index) if doubtful else None, guesses - 1
            if (
                is_opening
                and doubtful
                and (guess[0] if guess else last if name else -1) + 1 < at + len(doubtful)
            ):
                guess = respelt(doubtful, at, index) or guess
        if may_be_cut and (name is None or last + 1 < count):
            guess = cut_short(parts, at, joined[start:], index) or guess
        if guess:
            last, name = guess
        elif name and not is_ascii and not (written := text[found[at].start() : found[last].end()]).isascii():
            name = index.get(ACCENTED + written) or name
            if not previous and _is_inside_a_word(text, found[at].start(), found[last].end(), name):
                name = None

        is_word = not is_number and (name is None or name.is_word)
        if previous and not _ends_address(spans, name, is_number):
            spans[-1].before_word = is_word or is_after_word
            _continue_as_sentence(text, spans, previous, is_word)
        if is_word and is_after_word:
            for earlier in spans[-2:]:
                if earlier.end == found[at - 2].end():
                    earlier.wordiness *= SENTENCE_GAIN
                    earlier.sentence_gain *= SENTENCE_GAIN
        code = name and name.as_code
        meant = code if code and (previous or not (is_after_word and code.is_word)) else name
        previous = None
        if meant and meant.holders:
            length = ends[last] - ends[first] + len(parts[first])
            span = Span(found[first].start(), found[last].end(), length, meant, is_after_word, bool(guess))
            if last > at and (as_phrase := _as_phrase(parts[at : last + 1], index)):
                span.wordiness = max(span.wordiness, as_phrase / meant.users)
            if first < at and len(parts[first]) > 1 and parts[last + 1 : last + 2] in ([], [BREAK]):
                span.wordiness *= DESIGNATED_SHARE
            spans.append(span)
            previous = name
        at = first = last + 1
        is_after_word = is_word
    return spans


def _is_inside_a_word(text: str, start: int, end: int, name: Name) -> bool:
    """Whether a lesser foreign name is only part of a run of kana. Particles in hiragana follow any name."""
    is_continued = end < len(text) and _KATAKANA.fullmatch(text, start, end + 1)
    if not (is_continued or (start and _KANA_RUN.fullmatch(text, start - 1, end))):
        return False
    return 0 < name.users < FAMOUS_IN_KANA and gazetteer().entry(name.holders[0].row).country_code != "JP"


def _ends_address(spans: list[Span], name: Name | None, is_number: bool) -> bool:
    """Whether what follows the last span is a country or a postal code, as in "Newport OR USA"."""
    is_ending = is_number or bool(name and (name.as_code or name).ends_an_address)
    return is_ending and (len(spans) > 1 or not spans[-1].name.is_word)


def _continue_as_sentence(text: str, spans: list[Span], name: Name, is_next_a_word: bool) -> None:
    """The last span may be no code after all, as in "Newport or Cardiff". `name` is what else it is."""
    span = spans[-1]
    if span.name is name:
        return
    places, code = gazetteer(), span.name
    admins = {row for users, row, _ in code.holders if users > WELL_USED_CODE and places.level[row] == ADMIN}
    if admins and code.word < RARE_CODE_WORD and not code.is_word and text[span.end] == " ":
        return
    if admins and len(spans) > 1 and text[spans[-2].end : span.start].strip() == ",":
        is_inside = any(places.admin_row[row] in admins for _, row in spans[-2].name.readings)
        if is_inside and (is_next_a_word or not code.is_word):
            span.before_word = False  # It ends an address, as in "Dover, DE by choice".
            return
    span.name, span.wordiness = name, name.wordiness
    if not name.holders:
        spans.pop()


def _as_phrase(words: list[str], index: NameIndex) -> float:
    """How many users write these words in their everyday senses, as with Good Hope."""
    rarest = float("inf")
    for word in words:
        name = index.get(word)
        if name is None or not name.is_word or word >= "\u0e00":  # Single characters say nothing.
            return 0.0
        rarest = min(rarest, name.word)
    return PHRASE_SHARE ** (len(words) - 1) * rarest
