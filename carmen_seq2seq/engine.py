"""A loaded checkpoint: normalised texts in, matches out."""

import os
import threading
import weakref
from collections.abc import Sequence
from functools import partial

import torch

from carmen_seq2seq.decoding.beam import search
from carmen_seq2seq.decoding.choice import LEAST_SHARE, Choice, choose
from carmen_seq2seq.decoding.trie import LabelTrie
from carmen_seq2seq.match import Match
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.kernels import Precision
from carmen_seq2seq.model.loading import best_precision, load_network, usable_device
from carmen_seq2seq.model.network import Network
from carmen_seq2seq.model.threads import map_on_cores, release_memory
from carmen_seq2seq.places.database import database
from carmen_seq2seq.places.names import NameIndex, Support

CLOSE_CALL: dict[Precision, float] = {"int8": 0.4, "bf16": 0.12, "fp32": 0.0}
"""An answer that so small a change in log-odds would alter is worked out again in fp32."""
RELEASE_MEMORY_ABOVE = 1000


class Engine:
    def __init__(self, checkpoint: Checkpoint, device: str | None = None) -> None:
        self.checkpoint = checkpoint
        self.device = usable_device(device)
        self.precision = best_precision(checkpoint, self.device)
        self.network = load_network(checkpoint, self.device, self.precision)
        self.exact_network = self.network
        if self.precision != "fp32":
            self.exact_network = load_network(checkpoint, self.device, "fp32", self.network)
        self.trie = LabelTrie.of(Checkpoint(checkpoint.folder))  # a copy, so that its labels are not kept
        self._names, self.calibration = checkpoint.names, checkpoint.calibration
        checkpoint.encode([""])  # every file is read now, so a later change to the folder does no harm
        release_memory()

    def locate(self, texts: Sequence[str], min_confidence: float) -> list[Match | None]:
        choices = self.choices(self.network, texts, min_confidence)
        close = [row for row, choice in enumerate(choices) if choice.margin < CLOSE_CALL[self.precision]]
        if close:
            again = self.choices(self.exact_network, [texts[row] for row in close], min_confidence)
            for row, choice in zip(close, again, strict=True):
                choices[row] = choice
        if len(texts) > RELEASE_MEMORY_ABOVE:
            release_memory()
        entries = database()
        return [entries[place].match(confidences) if place else None for place, confidences, _ in choices]

    def choices(self, network: Network, texts: Sequence[str], min_confidence: float) -> list[Choice]:
        inputs = self.checkpoint.encode(texts)
        lengths = list(map(len, inputs))
        order = sorted(range(len(inputs)), key=lengths.__getitem__)
        # The search looks a little below what can be chosen, so that close calls show.
        # A forward label names its country last, so many unlikely prefixes may add up to a likely country.
        floor = (
            0.7 * LEAST_SHARE * min_confidence if self.checkpoint.manifest["label_order"] == "reversed" else 0
        )

        @torch.inference_mode()
        def run(rows: Sequence[int]) -> list[Choice]:
            results = search(
                network, self.trie, [inputs[row] for row in rows], floor, guess=not min_confidence
            )
            choices = []
            for row, found in zip(rows, results, strict=True):
                support = partial(_support, self._names, texts[row]) if self._names else None
                choices.append(choose(found, min_confidence, self.calibration, support))
            return choices

        chosen = map_on_cores(run, order, sorted(lengths), network.batch_tokens)
        by_row = dict(zip(order, chosen, strict=True))
        return [by_row[row] for row in range(len(texts))]


def _support(names: NameIndex, text: str, country: int) -> Support:
    return names.support(text, database()[country].country_code)


_engines: "weakref.WeakValueDictionary[object, Engine]" = weakref.WeakValueDictionary()
_loading = threading.Lock()
_latest: list[Engine] = []


def shared_engine(model: str | os.PathLike[str] | None, device: str | None) -> Engine:
    """One engine for each checkpoint in use, and the latest is kept for a worker's next task."""
    with _loading:
        checkpoint = Checkpoint.open(model)
        saved = max((file.stat().st_mtime_ns for file in checkpoint.folder.iterdir()), default=0)
        key = checkpoint.folder, saved, device or "cpu"
        engine = _engines.get(key) or _engines.setdefault(key, Engine(checkpoint, device))
        _latest[:] = [engine]
        return engine


def _after_fork() -> None:
    """The thread that held the lock does not exist in a child."""
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
