"""Finds the known names in a text."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate, takewhile

from carmen_seq2seq.lookup.names import ACCENTED, BREAK, Name, NameIndex, Role, is_well_known, pieces
from carmen_seq2seq.text import UNSPACED

MOST_GUESSES, LONGEST_GUESS = 4, 24
"""Misspellings are looked for at this many words of a text, and up to this many letters."""
CUT_LENGTHS = (29, 30)
"""Twitter cut the location field at 30 characters for most of its history."""
COMMON_WORD, OBSCURE_USERS = 1e4, 50
"""The users who write a word that is in any sentence, and those of a name that hardly anyone writes."""
SENTENCE_GAIN = 15
"""A name that two words follow, as in "reading a book", is this much likelier to be a word itself."""
PHRASE_SHARE = 0.05
"""Each everyday word added to the rarest word of a phrase leaves this share of its users."""


class Backing(IntEnum):
    """What the other names in a text say for a place, weakest first."""

    NONE = 0
    SAME_COUNTRY = 1
    NEAR = 2
    IN_COUNTRY = 3
    IN_REGION = 4


class Span:
    """A name at `start` to `end` of a text. `readings.weigh` fills in what it probably means."""

    __slots__ = (
        *("after_word", "backing", "before_word", "end", "is_inexact", "is_qualified", "length", "name"),
        *("qualifies", "readings", "role", "start", "users", "wordiness"),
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
        self.readings: Sequence[tuple[float, int]] = ()
        """The score and the gazetteer's row of each place that it could well mean, likeliest first."""
        self.users = 0.0
        """How many users mean the likeliest one by this name."""
        self.role = 0
        self.backing = Backing.NONE
        self.is_qualified = False
        """Whether a place that contains the likeliest one stands beside it, as in an address."""
        self.qualifies: Span | None = None


def find_spans(text: str, index: NameIndex) -> list[Span]:
    """The names in a normalised text, taking the longest from the left."""
    found, parts = pieces(text)
    joined, ends, count = "".join(parts), list(accumulate(map(len, parts))), len(parts)
    spans: list[Span] = []
    at, guesses, may_be_cut = 0, MOST_GUESSES, len(text) in CUT_LENGTHS
    is_after_word = False
    previous: Name | None = None  # The name of the last span, if that ends right before this word.
    while at < count:
        part = parts[at]
        if part == BREAK:
            at, is_after_word, previous = at + 1, False, None
            continue
        start, is_last = ends[at] - len(part), at + 1 == count
        if is_last:
            last, name = at, index.get(part)
        else:
            last, name = _longest(parts, ends, at, index.keys_at_start(joined[start:]), index)
        guess, is_number = None, False
        if not part.isalpha():
            is_number = part.isdigit()
            last, name = _postal_code(text, found, at, index) or (last, name)
        elif guesses and last == at and (name is None or not (is_last or parts[at + 1] == BREAK)):
            guess, guesses = _guess(parts, at, name is None, index), guesses - 1
        if may_be_cut and (name is None or last + 1 < count):
            guess = _cut_short(parts, at, joined[start:], index) or guess
        if guess:
            last, name = guess
        elif name and not text.isascii():
            name = index.get(ACCENTED + text[found[at].start() : found[last].end()]) or name

        is_word = not is_number and (name is None or name.is_word)
        if previous and not _ends_address(spans, name, is_number):
            _continue_as_sentence(spans, previous, is_word or is_after_word)
        if is_word and is_after_word:
            for earlier in spans[-2:]:
                earlier.wordiness *= SENTENCE_GAIN if earlier.end == found[at - 2].end() else 1
        may_be_code = name and name.as_code and (previous or not (is_after_word and name.as_code.is_word))
        meant, previous = name.as_code if name and may_be_code else name, None
        if meant and meant.holders:
            span = Span(
                found[at].start(), found[last].end(), ends[last] - start, meant, is_after_word, bool(guess)
            )
            if last > at:
                span.wordiness = max(
                    span.wordiness, _as_phrase(parts[at : last + 1], index) / meant.holders[0].users
                )
            spans.append(span)
            previous = name
        at, is_after_word = last + 1, is_word
    return spans


def _ends_address(spans: list[Span], name: Name | None, is_number: bool) -> bool:
    """Whether what follows the last span is a country or a postal code, as in "Newport OR USA"."""
    is_ending = is_number or bool(name and (name.as_code or name).ends_an_address)
    return is_ending and (len(spans) > 1 or not spans[-1].name.is_word)


def _continue_as_sentence(spans: list[Span], name: Name, before_word: bool) -> None:
    """The last span is no code after all, as in "Newport or Cardiff". `name` is what else it is."""
    span = spans[-1]
    span.before_word = before_word
    if span.name is not name:
        span.name, span.wordiness = name, name.wordiness
    if not name.holders:
        spans.pop()


def _longest(
    parts: list[str], ends: list[int], at: int, keys: list[str], index: NameIndex
) -> tuple[int, Name | None]:
    """The last word and the name of the longest of `keys` that is made of whole words from `at` on."""
    start = ends[at] - len(parts[at])
    for key in reversed(keys):
        if start + len(key) in ends:
            last, name = ends.index(start + len(key)), index.get(key)
            if last == at or (name and not key.isdigit() and _is_one_name(parts[at : last + 1], name, index)):
                return last, name
    return at, None


def _is_one_name(words: list[str], name: Name, index: NameIndex) -> bool:
    """Whether some words that spell a name are meant as it. "U S A" is, and "in a" is not."""
    is_obscure = bool(name.holders) and name.holders[0].users < OBSCURE_USERS
    if (name.is_phrase and not is_obscure) or words[0] >= UNSPACED[0] or max(map(len, words)) == 1:
        return True
    alone = list(filter(None, map(index.get, words)))
    has_initial = min(map(len, words)) == 1
    if not name.is_phrase:
        return not (has_initial or any(each.word > COMMON_WORD for each in alone))
    is_doubtful = (has_initial and len(words) == 2) or name.holders[0].role != Role.OWN
    return not (is_doubtful and any(not each.is_word and each.holders[0].users > 1e4 for each in alone))


def _postal_code(text: str, found: list[re.Match[str]], at: int, index: NameIndex) -> tuple[int, Name] | None:
    """A postal code of two words or of one that starts here, with its last word."""
    for last in (at + 1, at)[at + 1 == len(found) :]:
        code = text[found[at].start() : found[last].end()].replace(" ", "")
        if 4 < len(code) < 10 and not code.isdigit() and (name := index.postal(code)):
            return last, name
    return None


def _cut_short(parts: list[str], at: int, rest: str, index: NameIndex) -> tuple[int, Name] | None:
    """The name whose beginning is the rest of a text that Twitter cut."""
    is_distinct = len(rest) > (4 if at and parts[at - 1] == BREAK else 11)
    name = index.completed(rest) if is_distinct and rest.isalpha() else None
    return (len(parts) - 1, name) if name and is_well_known(name.holders[0].users, 9) else None


def _guess(parts: list[str], at: int, is_unknown: bool, index: NameIndex) -> tuple[int, Name] | None:
    """A well-known name that starts at a word and is misspelt or run into the next, with its last word."""
    words = list(takewhile(str.isalpha, parts[at : at + 3]))
    if not words or max(words) >= UNSPACED[0]:
        return None
    for count in range(len(words), 0, -1):
        key = "".join(words[:count])
        is_garbled = is_unknown or (count > 1 and index.get(words[count - 1]) is None)
        if is_garbled and 5 < len(key) < LONGEST_GUESS and (name := index.misspelt(key)):
            return at + count - 1, name
    for key in reversed(index.keys_at_start(words[0])) if is_unknown else ():
        name, rest = index.get(key), words[0][len(key) :]
        is_famous = name and not name.is_word and is_well_known(name.holders[0].users, len(key) + 1)
        if name and is_famous and len(rest) > 1 and index.get(rest):
            return at, name
    return None


def _as_phrase(words: list[str], index: NameIndex) -> float:
    """How many users write these words in their everyday senses, as with Good Hope."""
    rarest = float("inf")
    for word in words:
        name = index.get(word)
        if name is None or not name.is_word or word >= "\u0e00":  # Single characters say nothing.
            return 0.0
        rarest = min(rarest, name.word)
    return PHRASE_SHARE ** (len(words) - 1) * rarest
