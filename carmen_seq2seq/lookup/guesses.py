"""Finds a name that is not written as the index has it: misspelt, cut short, or run into another word."""

from itertools import takewhile

from carmen_seq2seq.lookup.names import BREAK, LONG_NAME, OBSCURE_USERS, NameIndex, is_well_known
from carmen_seq2seq.lookup.words import Found
from carmen_seq2seq.text import UNSPACED

LONGEST_GUESS, MOST_WORDS = 32, 6
"""Misspellings are looked for up to this many letters, and in this many words."""


def cut_short(parts: list[str], at: int, rest: str, index: NameIndex) -> Found | None:
    """The name whose beginning is the rest of a text that Twitter cut."""
    is_distinct = len(rest) > (4 if at and parts[at - 1] == BREAK else 11)
    name = index.completed(rest) if is_distinct and rest.isalpha() else None
    return (len(parts) - 1, name) if name and is_well_known(name.users, 9) else None


def doubtful_words(parts: list[str], at: int, index: NameIndex) -> list[str]:
    """The words from `at` to the next sign or number, if one of them is so rare that it may be a slip."""
    words = [*takewhile(str.isalpha, parts[at : at + MOST_WORDS + 1])]
    for name in map(index.get, words) if words[0] < UNSPACED[0] else ():
        if name is None or (name.word < OBSCURE_USERS and name.users < OBSCURE_USERS):
            return words
    return []


def garbled(words: list[str], at: int, is_unknown: bool, index: NameIndex) -> Found | None:
    """A well-known name at the start of `words` that is misspelt, or run into the next word."""
    if max(words[:3]) >= UNSPACED[0]:
        return None
    for count in range(min(len(words), 3), 0, -1):
        key = "".join(words[:count])
        is_garbled = is_unknown or (count > 1 and index.get(words[count - 1]) is None)
        if is_garbled and 5 < len(key) < LONGEST_GUESS and (name := index.misspelt(key)):
            return at + count - 1, name
    for key in reversed(index.keys_at_start(words[0])) if is_unknown else ():
        rest = words[0][len(key) :]
        name = index.get(key) if len(key) > 4 and len(rest) > 1 else None
        if name and not name.is_word and is_well_known(name.users, len(key) + 1) and index.get(rest):
            return at, name
    return None


def respelt(words: list[str], at: int, index: NameIndex) -> Found | None:
    """A long name, however little known, that all of `words` spell with a slip."""
    key = "".join(words)
    if len(words) > MOST_WORDS or not LONG_NAME - 1 <= len(key) < LONGEST_GUESS or max(words) >= UNSPACED[0]:
        return None
    name = index.sounding_like(key) or (index.misspelt(key) if len(words) > 2 else None)
    return (at + len(words) - 1, name) if name else None
