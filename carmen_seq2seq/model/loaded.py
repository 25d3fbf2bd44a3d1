"""A loaded checkpoint: normalised texts in, ranked places out."""

import os
import threading
import weakref
from collections.abc import Callable, Sequence, Set
from functools import partial
from typing import NamedTuple

import marisa_trie
import numpy as np

from carmen_seq2seq.cache import RecentCache
from carmen_seq2seq.lookup.hints import Annotated
from carmen_seq2seq.lookup.readings import SHARPNESS
from carmen_seq2seq.model.beam import Reply, search
from carmen_seq2seq.model.calibration import Support
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.network import Network
from carmen_seq2seq.model.onnx_network import OnnxNetwork, can_run
from carmen_seq2seq.model.ranking import LEAST_SHARE, Candidate, rank
from carmen_seq2seq.model.trie import LabelTrie, stored_sequences
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.labels import NO_PLACE, Labels


class Query(NamedTuple):
    """A normalised text, and the gazetteer's rows of the countries to prefer for it."""

    text: str
    preferred: Set[int] = frozenset()


class Ranking(NamedTuple):
    """`guesses` has the probability of "no place, but if you must, this country", by the country's row."""

    candidates: list[Candidate]
    guesses: dict[int, float]


class LoadedModel:
    def __init__(self, checkpoint: Checkpoint, device: str | None = None) -> None:
        # Every file is read now, so that a later change to the folder does no harm.
        self.network = load_network(checkpoint, device)
        self.calibration = checkpoint.calibration
        self._encode, self._labels = checkpoint.encode, checkpoint.labels
        self.trie = checkpoint_trie(checkpoint)
        self._annotated, self._known_names = checkpoint.annotated, checkpoint.known_names
        self._encode([self._annotated("").text])

    def rank(
        self,
        queries: Sequence[Query],
        min_confidence: float,
        min_population: int = 0,
        replies: RecentCache[str, Reply] | None = None,
    ) -> list[Ranking]:
        """Each text's candidates, as far down as `min_confidence` could select.

        Many texts are the same once annotated. `replies` keeps the model's reply to each, for one threshold.
        """
        annotated = [self._annotated(*query) for query in queries]
        floor = LEAST_SHARE * min_confidence
        replies = RecentCache(len(queries)) if replies is None else replies
        found = replies.get_many([each.text for each in annotated], partial(self._ask, floor))
        return [
            self._ranking(query.text, each, reply, floor, min_population)
            for query, each, reply in zip(queries, annotated, found, strict=True)
        ]

    def _ask(self, floor: float, texts: list[str]) -> list[Reply]:
        inputs = self._encode(texts)
        order = sorted(range(len(inputs)), key=lambda number: len(inputs[number]))
        # A forward label names its country last, so many unlikely prefixes may add up to a likely country.
        beam_floor = floor / 2 if self._labels.order == "reversed" else 0
        replies: dict[int, Reply] = {}
        while order:
            size = max(1, self.network.batch_tokens // len(inputs[order[-1]]))
            order, batch = order[:-size], order[-size:]
            tokens = [inputs[number] for number in batch]
            replies.update(
                zip(
                    batch,
                    search(self.network, self.trie, tokens, beam_floor, exhaustive=not floor),
                    strict=True,
                )
            )
        return [replies[number] for number in range(len(texts))]

    def _ranking(
        self, text: str, annotated: Annotated, reply: Reply, floor: float, min_population: int
    ) -> Ranking:
        places, labels = gazetteer(), self._labels
        rows, kinds = labels.meanings
        probabilities: dict[int, float] = {}
        guesses: dict[int, float] = {}
        for number, probability in reply:
            if (kind := kinds[number]) == NO_PLACE:
                guesses[rows[number]] = probability
                probabilities.setdefault(rows[number], 0)
                continue
            readings = annotated.readings(kind) if kind else [(1, rows[number])]
            total = sum([score**SHARPNESS for score, _ in readings])
            for score, row in readings:
                row = places.reported_row(row, min_population)
                probabilities[row] = probabilities.get(row, 0) + probability * score**SHARPNESS / total
        return Ranking(rank(probabilities, self.calibration, self.support(text, annotated), floor), guesses)

    def support(self, text: str, annotated: Annotated) -> Callable[[int], Support | None]:
        """What the names in a text say for the country in a row."""
        if self._labels.has_pointers:
            return lambda country: Support(*annotated.evidence(text, country))
        if names := self._known_names:
            return lambda country: names.support(text, gazetteer().entry(country).country_code)
        return lambda country: None


def load_network(checkpoint: Checkpoint, device: str | None) -> Network:
    if device in (None, "cpu") and can_run(checkpoint.config) and not checkpoint.is_sharded:
        weights = checkpoint.load_weights()
        with checkpoint.needing_weights():
            return OnnxNetwork(checkpoint.config, weights)
    from carmen_seq2seq.model.transformers_network import TransformersNetwork, usable_device

    return TransformersNetwork(checkpoint.load_transformers().to(usable_device(device)))


def checkpoint_trie(checkpoint: Checkpoint) -> LabelTrie:
    sequences = checkpoint.saved_sequences() or stored_sequences(checkpoint.label_tokens())
    return label_trie(checkpoint.labels, sequences)


def label_trie(labels: Labels, sequences: marisa_trie.Trie) -> LabelTrie:
    return LabelTrie(sequences, np.array(labels.wider()).T, np.array(labels.meanings[1]) == NO_PLACE)


_engines: "weakref.WeakValueDictionary[object, LoadedModel]" = weakref.WeakValueDictionary()
_loading = threading.Lock()
_latest: list[LoadedModel] = []


def shared_model(model: str | os.PathLike[str] | None, device: str | None) -> LoadedModel:
    """One engine for each checkpoint in use, and the latest is kept for a worker's next task."""
    with _loading:
        checkpoint = Checkpoint.open(model)
        saved = max((file.stat().st_mtime_ns for file in checkpoint.folder.iterdir()), default=0)
        key = checkpoint.folder, saved, device or "cpu"
        engine = _engines.get(key) or _engines.setdefault(key, LoadedModel(checkpoint, device))
        _latest[:] = [engine]
        return engine


def _after_fork() -> None:
    """The thread that held the lock does not exist in a child."""
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
