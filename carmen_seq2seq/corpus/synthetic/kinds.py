"""What all kinds of generated text share. Each kind is a method that draws one example."""

from carmen_seq2seq.build.names.knowledge import NamedPlace
from carmen_seq2seq.corpus.synthetic.chatter import Chatter
from carmen_seq2seq.corpus.synthetic.invented import Inventor
from carmen_seq2seq.corpus.synthetic.mentions import Mentions
from carmen_seq2seq.corpus.synthetic.noise import roughen
from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.corpus.synthetic.tables import SamplingTables
from carmen_seq2seq.lookup.names import lookup_key, name_index
from carmen_seq2seq.text import normalise

Example = tuple[str, NamedPlace | None, str] | None
"""Text, its subject or no place, and the writer's country. None: this draw made nothing sound."""

LISTS = [" | ", " | ", " / ", "/", "/", " & ", " and ", " - ", "-", " • ", " // ", " + ", " or ", " y "]
LISTS += [" y ", " e ", " et ", " ve ", " und ", "・", "、", " ↔ ", "⇔", " x ", "|", "; ", " ~ ", " - "]
ASIDES = [" * ", " ", " ", " | ", " ", ", ", " - ", " • ", ". ", " / "]
READABLE_WITH_SLIPS = 8e3
LEAST_KNOWN = 1e3
TOWNS = ("city", "town")


def is_only_a_name(text: str) -> bool:
    """Whether a whole text, but for ornament and an article, is more often a place than a word."""
    name = name_index().get(lookup_key(normalise(text).removeprefix("the ")))
    return bool(name and not name.is_word)


class Kinds:
    def __init__(self, tables: SamplingTables, inventor: Inventor, rng: Rng) -> None:
        self._tables, self._inventor, self._rng, self._random = tables, inventor, rng, rng.random
        self._mentions, self._chatter = Mentions(tables, rng), Chatter(tables, rng)
        self._holders = tables.namesakes.holders

    def _typed(self, text: str, named: NamedPlace | None, country: str) -> Example:
        return roughen(self._rng, text, len(text) > 9), named, country
