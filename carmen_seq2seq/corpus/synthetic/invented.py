"""Names that sound like a country's towns and belong to none."""

from collections import defaultdict

from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.corpus.synthetic.tables import SamplingTables
from carmen_seq2seq.lookup.names import Role, places_called

_TRIES = 8
_FEWEST_MODELS = 40
_TELLING = 8e3
"""An invented name may not contain a word that this many users mean a place by."""


class Inventor:
    """A character chain: it follows one real name, then jumps to the same letters in another."""

    def __init__(self, tables: SamplingTables) -> None:
        self._tables = tables
        names: dict[tuple[str, bool], list[str]] = defaultdict(list)
        for town in tables.towns.items:
            names[town.country, False].append(next(iter(town.main)))
            names[town.country, True].extend(town.local)
        self._models = {
            key: (group, "\n".join([*group, ""]))
            for key, group in names.items()
            if len(group) >= _FEWEST_MODELS
        }

    def name(self, rng: Rng, country: str, local: bool = False) -> str | None:
        """None if every try was a real name."""
        model = self._models.get((country, local)) or self._models.get((country, False))
        names, text = model or rng.choice(list(self._models.values()))
        for _ in range(_TRIES):
            name = _jump(rng, rng.choice(names), text)
            if rng.random() < 0.4:
                name = _jump(rng, name, text)
            if self._is_new(name):
                return name
        return None

    def _is_new(self, name: str) -> bool:
        namesakes = self._tables.namesakes
        if not (4 if name < "⺀" else 2) <= len(name) <= 26 or name in namesakes.holders:
            return False
        words = name.replace("-", " ").split()
        if name in self._tables.held_back or " ".join(words) in namesakes.holders:
            return False
        if places_called(name, *Role):  # The index has more villages than the generator.
            return False
        return all(len(word) < 4 or namesakes.strength(word) < _TELLING for word in words)


def _jump(rng: Rng, name: str, text: str) -> str:
    context = 2 if name < "⺀" else 1  # one East Asian character is a syllable
    cut = context + rng.below(max(len(name) - context, 1))
    letters = name[cut - context : cut]
    start = text.find(letters, rng.below(len(text)))
    if start < 0:
        start = text.find(letters)
    return (name[:cut] + text[start + len(letters) : text.index("\n", start)]).strip()
