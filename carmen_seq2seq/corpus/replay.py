"""The shipped sample of synthetic pairs, which fine-tuning replays so that a model keeps the world."""

import lzma
from itertools import islice
from pathlib import Path

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.corpus.synthetic import Generator
from carmen_seq2seq.resources import data_path

FILE = "replay.tsv.xz"
DRAWS = 80_000


def read_replay(path: Path | None = None) -> list[Pair]:
    lines = lzma.decompress((path or data_path(FILE)).read_bytes()).decode().split("\n")[:-1]
    rows = (line.split("\t") for line in lines)
    return [Pair(text, int(place) if place else None, country) for country, place, text in rows]


def write_replay(generator: Generator, path: Path, draws: int = DRAWS) -> None:
    """Repeats stay, since common texts deserve more rehearsal. Sorted rows compress best."""
    pairs = islice(generator.pairs(seed=1), draws)
    lines = sorted(f"{country}\t{place or ''}\t{text}\n" for text, place, country in pairs)
    path.write_bytes(lzma.compress("".join(lines).encode(), preset=9 | lzma.PRESET_EXTREME))
