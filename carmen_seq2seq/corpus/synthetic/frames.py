"""Frames: texts with gaps for places, by language and by what their words say of those places.

``data/wordlists/frames`` has a file for each language, or several, such as ``en.txt`` and ``en-work.txt``.
``## move`` starts a section of frames, and ``## slot job`` one of choices for ``<job>``. In a frame,
``{home}`` is the answer and each ``{other}`` is not. Either may be narrowed, as in ``{home:city}``.
``[a|b]`` is a choice, and ``¦`` stands for a bar.
"""

import re
from collections import Counter, defaultdict
from functools import cache

from carmen_seq2seq.corpus.synthetic.sampling import Rng
from carmen_seq2seq.resources import data_path

FOLDER = "wordlists/frames"
HELD_BACK_ONE_IN = 20
GAP = re.compile(r"\{(home|other)(?::(\w+))?\}")
_CHOICE = re.compile(r"\[([^]]*)]")
_SLOT = re.compile(r"<(\w+)>")


class Frames:
    """One language's frames. Every twentieth of a meaning is `held_back` from training, to validate on."""

    def __init__(self, text: str, held_back: bool) -> None:
        self.by_meaning: dict[str, list[str]] = defaultdict(list)
        self.slots: dict[str, list[str]] = defaultdict(list)
        section, counts = "", Counter[str]()
        for line in filter(None, map(str.strip, text.splitlines())):
            if line.startswith("## "):
                section = line[3:]
            elif section.startswith("slot "):
                self.slots[section[5:]].append(line)
            else:
                counts[section] += 1
                if (counts[section] % HELD_BACK_ONE_IN == 0) == held_back:
                    self.by_meaning[section].append(line)

    def draw(self, rng: Rng, meaning: str) -> str:
        """A frame with its choices made and its own slots filled. Gaps and other slots are left."""
        return self._expanded(rng, rng.choice(self.by_meaning[meaning])).replace("¦", "|")

    def _expanded(self, rng: Rng, line: str) -> str:
        def filled(slot: re.Match[str]) -> str:
            return self._expanded(rng, rng.choice(self.slots[slot[1]])) if slot[1] in self.slots else slot[0]

        return _SLOT.sub(filled, _CHOICE.sub(lambda choice: rng.choice(choice[1].split("|")), line))


@cache
def frames(held_back: bool = False) -> dict[str, Frames]:
    """The frames of each language."""
    texts: dict[str, str] = defaultdict(str)
    for file in sorted(data_path(FOLDER).glob("*.txt")):
        texts[file.stem[:2]] += file.read_text("utf-8")
    return {language: Frames(text, held_back) for language, text in texts.items()}


@cache
def demonyms() -> dict[str, list[str]]:
    """What the people of a country or a state are called in English, by its ISO code."""
    rows = (
        line.split("\t") for line in data_path(f"{FOLDER}/demonyms.tsv").read_text("utf-8").splitlines()[1:]
    )
    return {region: names.split("|") for region, names in rows}
