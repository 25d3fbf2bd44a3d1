"""A loaded checkpoint: annotated texts in, the model's replies out."""

import os
import threading
import weakref
from collections import defaultdict
from collections.abc import Sequence
from typing import TypeVar

import marisa_trie
import numpy as np

from carmen_seq2seq.model.beam import Reply, search
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.network import Network, padded
from carmen_seq2seq.model.onnx_network import OnnxNetwork, can_run
from carmen_seq2seq.model.trie import LabelTrie, stored_sequences
from carmen_seq2seq.places.labels import NO_PLACE, Labels

ENCODED_TOGETHER = 16
"""So many batches are encoded before any is searched. Another thread has the interpreter all that time."""
T = TypeVar("T")


class LoadedModel:
    def __init__(self, checkpoint: Checkpoint, device: str | None = None) -> None:
        # Every file is read now, so that a later change to the folder does no harm.
        self.network = load_network(checkpoint, device)
        self.calibration, self.labels = checkpoint.calibration, checkpoint.labels
        self.trie = checkpoint_trie(checkpoint)
        self.lookup, self._encode = checkpoint.lookup, checkpoint.encode
        self._encode([self.lookup.annotate("").text])

    def replies(self, texts: Sequence[str], floor: float) -> list[Reply]:
        """How the model spreads its probability over the labels, down to `floor`.

        Texts share a batch only if they are padded alike, so that no reply depends on the other texts.
        """
        inputs, groups = self._encode(texts), defaultdict(list)
        for number, length in enumerate(map(len, inputs)):
            groups[padded(length)].append(number)
        # A forward label names its country last, so many unlikely prefixes may add up to a likely country.
        beam_floor = floor / 2 if self.labels.order == "reversed" else 0
        batches: list[list[int]] = []
        for width, group in groups.items():
            batches += _cut(group, max(1, self.network.batch_tokens // width))
        replies: dict[int, Reply] = {}
        for run in _cut(batches, ENCODED_TOGETHER):
            decoders = [self.network.start([inputs[number] for number in batch]) for batch in run]
            for batch, decoder in zip(run, decoders, strict=True):
                found = search(decoder, self.trie, len(batch), beam_floor, exhaustive=not floor)
                replies.update(zip(batch, found, strict=True))
        return [replies[number] for number in range(len(texts))]


def _cut(items: list[T], size: int) -> list[list[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def load_network(checkpoint: Checkpoint, device: str | None) -> Network:
    if device in (None, "cpu") and can_run(checkpoint.config) and not checkpoint.is_sharded:
        weights = checkpoint.load_weights()
        with checkpoint.needing_weights():
            return OnnxNetwork(checkpoint.config, weights)
    model = checkpoint.load_transformers()
    from carmen_seq2seq.model.transformers_network import TransformersNetwork, usable_device

    return TransformersNetwork(model.to(usable_device(device)))


def checkpoint_trie(checkpoint: Checkpoint) -> LabelTrie:
    sequences = checkpoint.saved_sequences() or stored_sequences(checkpoint.label_tokens())
    return label_trie(checkpoint.labels, sequences)


def label_trie(labels: Labels, sequences: marisa_trie.Trie) -> LabelTrie:
    return LabelTrie(sequences, np.array(labels.wider()).T, np.array(labels.meanings[1]) == NO_PLACE)


_models: "weakref.WeakValueDictionary[object, LoadedModel]" = weakref.WeakValueDictionary()
_loading = threading.Lock()
_latest: list[LoadedModel] = []


def shared_model(model: str | os.PathLike[str] | None, device: str | None) -> LoadedModel:
    """One model for each checkpoint in use, and the latest is kept for a worker's next task."""
    with _loading:
        checkpoint = Checkpoint.open(model)
        saved = max((file.stat().st_mtime_ns for file in checkpoint.folder.iterdir()), default=0)
        key = checkpoint.folder, saved, device or "cpu"
        loaded = _models.get(key) or _models.setdefault(key, LoadedModel(checkpoint, device))
        _latest[:] = [loaded]
        return loaded


def _after_fork() -> None:
    """The thread that held the lock does not exist in a child."""
    global _loading
    _loading = threading.Lock()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)
