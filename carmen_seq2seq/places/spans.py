"""Finds the known names in a text."""

from enum import IntEnum
from itertools import accumulate, takewhile

from carmen_seq2seq.places.names import BREAK, Name, NameIndex, is_well_known, pieces
from carmen_seq2seq.text import UNSPACED

MOST_SPANS = 12
"""Later names in a long text are left to the model."""
MOST_GUESSES, LONGEST_GUESS = 4, 24
"""Misspellings are looked for at this many words of a text, and up to this many letters."""
PHRASE_SHARE = 0.05
"""A phrase of everyday words is written this often, beside the rarest of those words."""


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
        *("after_word", "backing", "before_word", "end", "length", "name", "start", "word"),
        *("is_inexact", "qualifiers", "qualifies", "readings", "role", "users"),
    )

    def __init__(self, start: int, end: int, length: int, name: Name, word: float) -> None:
        self.start, self.end, self.name = start, end, name
        self.length = length
        """The number of letters in its key."""
        self.word = word
        """How many users write these words and mean no place."""
        self.after_word = self.before_word = False
        """Whether a word that is no name stands right before it, or right after it."""
        self.is_inexact = False
        """Whether the name is misspelt, or run together with another word."""
        self.readings: list[tuple[float, int]] = []
        """The score and the gazetteer's row of each place that it could mean, likeliest first."""
        self.users = 0.0
        """How many users mean the likeliest one by this name."""
        self.role = 0
        self.backing = Backing.NONE
        self.qualifiers: tuple[Span, ...] = ()
        """The names of places that contain the likeliest one, and stand beside it as in an address."""
        self.qualifies: Span | None = None

    @property
    def wordiness(self) -> float:
        """How often these words mean no place, for each time that they mean their best-known one."""
        return self.word / max(self.users, self.name.holders[0].users)

    @property
    def is_word(self) -> bool:
        return self.wordiness > 1


def find_spans(text: str, index: NameIndex) -> list[Span]:
    """The names in a normalised text, taking the longest from the left."""
    found, parts = pieces(text)
    joined, ends = "".join(parts), list(accumulate(map(len, parts)))
    spans: list[Span] = []
    at, is_after_word, guesses = 0, False, MOST_GUESSES
    while at < len(parts) and len(spans) < MOST_SPANS:
        part = parts[at]
        if part == BREAK:
            at, is_after_word = at + 1, False
            continue
        offset, last, name, guess = ends[at] - len(part), at, None, None
        for key in reversed(index.keys_at_start(joined[offset:])):
            if offset + len(key) in ends:
                end = ends.index(offset + len(key))
                if end == at or not key.isdigit():  # Two numbers do not make one code.
                    last, name = end, index.get(key)
                    break
        if (
            guesses
            and last == at
            and (name is None or name.is_word or parts[at + 1 : at + 2] not in ([], [BREAK]))
        ):
            guess, guesses = _guess(parts, at, name is None, index), guesses - 1
            last, name = guess or (last, name)
        is_word, is_country = not part.isdigit() and (name is None or name.is_word), name and name.is_country
        if spans and spans[-1].end == found[at - 1].end() and not (is_country or part.isdigit()):
            # In "Newport or Cardiff" the code goes on as a sentence does. In "Newport OR USA" it does not.
            spans[-1].before_word = is_word or is_after_word
        if name and (name.holders or name.codes):
            word = name.word if last == at else max(name.word, _as_phrase(parts[at : last + 1], index))
            spans.append(Span(found[at].start(), found[last].end(), ends[last] - offset, name, word))
            spans[-1].after_word, spans[-1].is_inexact = is_after_word, guess is not None
        at, is_after_word = last + 1, is_word
    return spans


def _guess(parts: list[str], at: int, is_unknown: bool, index: NameIndex) -> tuple[int, Name] | None:
    """A well-known name that starts at a word and is misspelt or run into the next, with its last word."""
    words = list(takewhile(str.isalpha, parts[at : at + 3]))
    if not words or words[0] >= UNSPACED[0]:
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
    return PHRASE_SHARE * rarest
