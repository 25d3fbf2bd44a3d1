"""A text cut into words, and the name that is spelt exactly from one of them on."""

from itertools import accumulate

from carmen_seq2seq.lookup.designators import ARABIC_PREFIXES
from carmen_seq2seq.lookup.names import BREAK, KNOWN_USERS, OBSCURE_USERS, Name, NameIndex, Role, pieces
from carmen_seq2seq.text import UNSPACED

COMMON_WORD = 1e4
"""The users who write a word that is in any sentence."""

Found = tuple[int, Name]
"""The position of a name's last word, and the name."""


class Words:
    """`parts` has each word's key, or `BREAK` for a sign. Each ends at its one of `ends` in `joined`."""

    __slots__ = ("ends", "index", "joined", "parts", "pieces", "text")

    def __init__(self, text: str, index: NameIndex) -> None:
        self.text, self.index = text, index
        self.pieces, self.parts = pieces(text)
        self.joined, self.ends = "".join(self.parts), [*accumulate(map(len, self.parts))]

    def longest(self, at: int, start: int, letters: str, looks_ahead: bool = True) -> tuple[int, Name | None]:
        """The longest name of whole words that `letters` begin with. They are from `start`, in word `at`."""
        ends, index = self.ends, self.index
        for key in reversed(index.keys_at_start(letters)):
            end = start + len(key)
            if end == ends[at]:
                return at, index.get(key)
            if end in ends and not key.isdigit() and (name := index.get(key)):
                last = ends.index(end)
                if self._is_one_name(at, last, name) and not (
                    looks_ahead and self._gives_way(at, last, name)
                ):
                    return last, name
        return at, None

    def _is_one_name(self, at: int, last: int, name: Name) -> bool:
        """Whether some words that spell a name are meant as it. "U S A" is, and "in a" is not."""
        is_obscure = 0 < name.users < OBSCURE_USERS and not name.is_continent
        if name.is_phrase and not is_obscure:
            return True
        words = self.parts[at : last + 1]
        if words[0] >= UNSPACED[0] or max(map(len, words)) == 1:
            return True
        alone = list(filter(None, map(self.index.get, words)))
        has_initial = min(map(len, words)) == 1
        if not name.is_phrase:
            if name.users < KNOWN_USERS and any(not each.is_word and each.users > 1e5 for each in alone):
                return False  # as in "PA USA"
            return not (has_initial or any(each.word > COMMON_WORD for each in alone))
        is_doubtful = (has_initial and len(words) == 2) or name.holders[0].role != Role.OWN
        return not (is_doubtful and any(not each.is_word and each.users > 1e4 for each in alone))

    def _gives_way(self, at: int, last: int, name: Name) -> bool:
        """Whether its end begins a known name: "Western North Carolina", "Panama, Republic of Panama"."""
        parts = self.parts
        if last + 1 == len(parts) or parts[last + 1] == BREAK:
            return False
        if BREAK in parts[at:last]:
            at = parts.index(BREAK, at) + 1
        elif name.is_word or name.users < OBSCURE_USERS:
            at = last
        else:
            return False
        start = self.ends[at] - len(parts[at])
        end, other = self.longest(at, start, self.joined[start:], looks_ahead=False)
        return bool(end > last and other and not other.is_word and other.users > KNOWN_USERS)

    def after_prefix(self, at: int, word: Name | None) -> Found | None:
        """The name that follows the prefix of an Arabic word, if it is commoner than that `word`."""
        part, least = self.parts[at], max(word.word if word else 0, OBSCURE_USERS)
        for prefix in ARABIC_PREFIXES:
            if not part.startswith(prefix) or len(part) - len(prefix) < 2:
                continue
            rest = self.ends[at] - len(part) + len(prefix)
            tries = [(rest, self.joined[rest:])]
            if self.joined[rest - 1 : rest + 1] == "لل":  # After "to", the article loses its first letter.
                tries.insert(0, (rest - 1, f"ا{self.joined[rest:]}"))
            for start, letters in tries:
                last, name = self.longest(at, start, letters)
                if name and not name.is_word and name.users > least and self.ends[last] - start > 2:
                    return last, name
        return None

    def postal_code(self, at: int) -> Found | None:
        """A postal code of two words or of one that starts here, if it is more than digits."""
        for last in (at + 1, at)[at + 1 == len(self.parts) :]:
            code = self.text[self.pieces[at].start() : self.pieces[last].end()].replace(" ", "")
            if 4 < len(code) < 10 and not code.isdigit() and (name := self.index.postal(code)):
                return last, name
        return None
