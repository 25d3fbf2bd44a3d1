"""Finds a name that is not written as the index has it: misspelt, cut short, or run into another word."""

from itertools import takewhile

from carmen_seq2seq.lookup.names import BREAK, LONG_NAME, OBSCURE_USERS, Name, NameIndex, is_well_known
from carmen_seq2seq.text import UNSPACED

LONGEST_GUESS, MOST_WORDS = 32, 6
"""Misspellings are looked for up to this many letters, and in this many words."""

Guess = tuple[int, Name] | None
"""A name, with the position of its last word."""


def cut_short(parts: list[str], at: int, rest: str, index: NameIndex) -> Guess:
    """The name whose beginning is the rest of a text that Twitter cut."""
    is_distinct = len(rest) > (4 if at and parts[at - 1] == BREAK else 11)
    name = index.completed(rest) if is_distinct and rest.isalpha() else None
    return (len(parts) - 1, name) if name and is_well_known(name.holders[0].users, 9) else None


def garbled(parts: list[str], at: int, is_unknown: bool, index: NameIndex) -> Guess:
    """A well-known name that starts at a word and is misspelt or run into the next."""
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


def respelt(parts: list[str], at: int, known: int, index: NameIndex) -> Guess:
    """A long name, however little known, that all the words up to the next sign spell with a slip.

    `known` is how many of those words another name covers.
    """
    words = list(takewhile(str.isalpha, parts[at : at + MOST_WORDS + 1]))
    key = "".join(words)
    if not (known < len(words) <= MOST_WORDS and LONG_NAME - 1 <= len(key) < LONGEST_GUESS):
        return None
    if max(words) >= UNSPACED[0] or not any(map(_is_rare, map(index.get, words))):
        return None
    name = index.sounding_like(key) or (index.misspelt(key) if len(words) > 2 else None)
    return (at + len(words) - 1, name) if name else None


def _is_rare(name: Name | None) -> bool:
    return name is None or max(name.word, name.holders[0].users if name.holders else 0) < OBSCURE_USERS
