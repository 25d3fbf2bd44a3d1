"""Finds the known names in a text."""

import re
from collections.abc import Sequence
from enum import IntEnum
from itertools import accumulate

from carmen_seq2seq.lookup.designators import AFTER_NAME, ARABIC_PREFIXES, BEFORE_NAME, DESIGNATORS
from carmen_seq2seq.lookup.guesses import Guess, cut_short, garbled, respelt
from carmen_seq2seq.lookup.names import (
    ACCENTED,
    BREAK,
    OBSCURE_USERS,
    Name,
    NameIndex,
    Role,
    pieces,
)
from carmen_seq2seq.text import UNSPACED

MOST_GUESSES = 4
"""A garbled name is looked for at this many words of a text."""
CUT_LENGTHS = (29, 30)
"""Twitter cut the location field at 30 characters for most of its history."""
COMMON_WORD, KNOWN_USERS, METROPOLIS_USERS = 1e4, 1000, 2e5
"""The users who write a word that is in any sentence, a name that is widely known, and a great city."""
WELL_USED_CODE, RARE_CODE_WORD = 2e4, 5000
"""A code with this many users is one after a comma, and anywhere if fewer than these write it as a word."""
DESIGNATED_SHARE = 0.1
"""After a word such as "village", a name is this much less likely to be a word itself."""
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
    first = 0  # The word that a name here starts at: this one, or a designator before it.
    is_after_word = False
    previous: Name | None = None  # The name of the last span, if that ends right before this word.
    while at < count:
        part = parts[at]
        if part == BREAK:
            at, first, is_after_word, previous = at + 1, at + 1, False, None
            continue
        start, is_last = ends[at] - len(part), at + 1 == count
        last, name = (at, index.get(part)) if is_last else _longest(parts, joined, ends, at, start, index)
        if last == at and part in DESIGNATORS:
            if previous and part in AFTER_NAME and not spans[-1].name.is_word:
                spans[-1].end, spans[-1].length = found[at].end(), spans[-1].length + len(part)
                at = first = at + 1
                continue
            if part in BEFORE_NAME and not is_last and parts[at + 1].isalpha():
                at += 1
                continue
        guess, is_number = None, False
        if not part.isalpha():
            is_number = part.isdigit()
            last, name = _postal_code(text, found, at, index) or (last, name)
        elif name is None or not (last + 1 == count or parts[last + 1] == BREAK) or part > "z":
            if part.startswith(ARABIC_PREFIXES) and last == at and (name is None or name.is_word):
                last, name = _after_prefix(parts, joined, ends, at, name, index) or (last, name)
            if name is None or not (last + 1 == count or parts[last + 1] == BREAK):
                if guesses and last == at:
                    guess, guesses = garbled(parts, at, name is None, index), guesses - 1
                if not (first and parts[first - 1].isalpha()):
                    known = guess[0] + 1 - at if guess else last + 1 - at if name else 0
                    guess = respelt(parts, at, known, index) or guess
        if may_be_cut and (name is None or last + 1 < count):
            guess = cut_short(parts, at, joined[start:], index) or guess
        if guess:
            last, name = guess
        elif name and not text.isascii():
            name = index.get(ACCENTED + text[found[at].start() : found[last].end()]) or name

        is_word = not is_number and (name is None or name.is_word)
        if previous and not _ends_address(spans, name, is_number):
            _continue_as_sentence(text, spans, previous, is_word or is_after_word)
        if is_word and is_after_word:
            for earlier in spans[-2:]:
                earlier.wordiness *= SENTENCE_GAIN if earlier.end == found[at - 2].end() else 1
        code = name and name.as_code
        meant = code if code and (previous or not (is_after_word and code.is_word)) else name
        previous = None
        if meant and meant.holders:
            length = ends[last] - ends[first] + len(parts[first])
            span = Span(found[first].start(), found[last].end(), length, meant, is_after_word, bool(guess))
            if last > at:
                span.wordiness = max(
                    span.wordiness, _as_phrase(parts[at : last + 1], index) / meant.holders[0].users
                )
            if first < at and len(parts[at - 1]) > 1 and parts[last + 1 : last + 2] in ([], [BREAK]):
                span.wordiness *= DESIGNATED_SHARE
            spans.append(span)
            previous = name
        at, first, is_after_word = last + 1, last + 1, is_word
    return spans


def _ends_address(spans: list[Span], name: Name | None, is_number: bool) -> bool:
    """Whether what follows the last span is a country or a postal code, as in "Newport OR USA"."""
    is_ending = is_number or bool(name and (name.as_code or name).ends_an_address)
    return is_ending and (len(spans) > 1 or not spans[-1].name.is_word)


def _continue_as_sentence(text: str, spans: list[Span], name: Name, before_word: bool) -> None:
    """The last span may be no code after all, as in "Newport or Cardiff". `name` is what else it is."""
    span = spans[-1]
    span.before_word = before_word
    if span.name is name:
        return
    users, _, role = span.name.holders[0]
    follows_comma = len(spans) > 1 and text[spans[-2].end : span.start].strip() == ","
    is_well_used = role == Role.CODE and users > WELL_USED_CODE and not span.name.is_word
    if is_well_used and text[span.end] == " " and (follows_comma or span.name.word < RARE_CODE_WORD):
        return
    span.name, span.wordiness = name, name.wordiness
    if not name.holders:
        spans.pop()


def _longest(
    parts: list[str], joined: str, ends: list[int], at: int, start: int, index: NameIndex
) -> tuple[int, Name | None]:
    """The last word and the name of the longest key of whole words from `start`, which is in word `at`."""
    for key in reversed(index.keys_at_start(joined[start:])):
        if start + len(key) in ends:
            last, name = ends.index(start + len(key)), index.get(key)
            if last == at:
                return last, name
            is_name = name and not key.isdigit() and _is_one_name(parts[at : last + 1], name, index)
            if name and is_name and not _gives_way(name, parts, joined, ends, at, last, index):
                return last, name
    return at, None


def _gives_way(
    name: Name, parts: list[str], joined: str, ends: list[int], at: int, last: int, index: NameIndex
) -> bool:
    """Whether its end begins a known name, as in "Western North Carolina" or "Panama, Republic of Panama"."""
    if last + 1 == len(parts) or parts[last + 1] == BREAK:
        return False
    if BREAK in parts[at:last]:
        at = parts.index(BREAK, at) + 1
    elif name.is_word or name.holders[0].users < OBSCURE_USERS:
        at = last
    else:
        return False
    end, other = _longest(parts, joined, ends, at, ends[at] - len(parts[at]), index)
    return bool(end > last and other and not other.is_word and other.holders[0].users > KNOWN_USERS)


def _after_prefix(
    parts: list[str], joined: str, ends: list[int], at: int, word: Name | None, index: NameIndex
) -> Guess:
    """The name that follows the prefix of an Arabic word, if it is commoner than that `word`."""
    start = ends[at] - len(parts[at])
    for prefix in ARABIC_PREFIXES:
        rest = start + len(prefix)
        if parts[at].startswith(prefix) and ends[at] - rest > 1:
            tries = [(joined, rest)]
            if joined[rest - 1 : rest + 1] == "لل":  # After "to", the article loses its first letter.
                tries.insert(0, (f"{joined[: rest - 1]}ا{joined[rest:]}", rest - 1))
            for letters, begin in tries:
                last, name = _longest(parts, letters, ends, at, begin, index)
                least = max(word.word if word else 0, OBSCURE_USERS)
                if name and not name.is_word and name.holders[0].users > least and ends[last] - begin > 2:
                    return last, name
    return None


def _is_one_name(words: list[str], name: Name, index: NameIndex) -> bool:
    """Whether some words that spell a name are meant as it. "U S A" is, and "in a" is not."""
    is_obscure = bool(name.holders) and name.holders[0].users < OBSCURE_USERS and not name.is_continent
    if (name.is_phrase and not is_obscure) or words[0] >= UNSPACED[0] or max(map(len, words)) == 1:
        return True
    alone = list(filter(None, map(index.get, words)))
    has_initial = min(map(len, words)) == 1
    if not name.is_phrase:
        return not (has_initial or any(each.word > COMMON_WORD for each in alone))
    is_doubtful = (has_initial and len(words) == 2) or name.holders[0].role != Role.OWN
    return not (is_doubtful and any(not each.is_word and each.holders[0].users > 1e4 for each in alone))


def _postal_code(text: str, found: list[re.Match[str]], at: int, index: NameIndex) -> Guess:
    """A postal code of two words or of one that starts here, with its last word."""
    for last in (at + 1, at)[at + 1 == len(found) :]:
        code = text[found[at].start() : found[last].end()].replace(" ", "")
        if 4 < len(code) < 10 and not code.isdigit() and (name := index.postal(code)):
            return last, name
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
