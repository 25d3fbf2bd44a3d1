"""Beam search inside the trie."""

import numpy as np

from carmen_seq2seq.model.network import Decoder
from carmen_seq2seq.model.trie import ROOT, LabelTrie

BEAMS = 16
LOWEST_FLOOR = 0.01

Reply = list[tuple[int, float]]
"""Labels, each with a probability. A label may come several times."""


def search(
    decoder: Decoder, trie: LabelTrie, count: int, floor: float, *, exhaustive: bool = False
) -> list[Reply]:
    """How the model spreads its probability over the labels, for each of the decoder's `count` texts.

    The softmax runs over the trie's children only. A prefix less likely than `floor` is not followed, and
    its probability goes to the label that covers its parent, if there is one. Below LOWEST_FLOOR each beam
    keeps its best child, so that some label is always finished. Optional labels are finished only if
    the search is `exhaustive`.
    """
    replies: list[Reply] = [[] for _ in range(count)]
    is_followed = trie.is_open if exhaustive else trie.is_needed
    text = np.arange(count)
    node = np.full(count, ROOT)
    probability = np.ones(count)

    def credit(texts: np.ndarray, nodes: np.ndarray, probabilities: np.ndarray) -> None:
        for number, label, share in zip(
            texts.tolist(), trie.covering[nodes].tolist(), probabilities.tolist(), strict=True
        ):
            if label >= 0 and share > 1e-6:
                replies[number].append((label, share))

    while True:
        bounds, children = trie.children(node)
        starts, counts = bounds[:-1], trie.child_count[node]
        logits = decoder.logits(bounds, trie.token[children])
        weights = np.exp(logits - np.maximum.reduceat(logits, starts).repeat(counts))
        scale = probability / np.add.reduceat(weights, starts)
        needed = np.minimum(LOWEST_FLOOR / scale, 1) if floor < LOWEST_FLOOR else floor / scale
        kept = (weights >= needed.repeat(counts)).nonzero()[0]
        beam = bounds.searchsorted(kept, "right") - 1
        shares = weights[kept] * scale[beam]
        credit(text, node, probability - np.bincount(beam, shares, len(node)))
        text, node, probability = text[beam], children[kept], shares

        goes_on = is_followed[node]
        if floor < 1 / BEAMS:
            goes_on[_beyond_the_beam(text, np.where(goes_on, probability, 0))] = False
        if not goes_on.all():
            ends = ~goes_on
            credit(text[ends], node[ends], probability[ends])
            text, node, probability, beam = text[goes_on], node[goes_on], probability[goes_on], beam[goes_on]
        if not len(node):
            return replies
        decoder.advance(beam, trie.token[node])


def _beyond_the_beam(text: np.ndarray, probability: np.ndarray) -> np.ndarray:
    """The positions of each text's beams that are not among its likeliest BEAMS. `text` is sorted."""
    order = np.lexsort((-probability, text))
    return order[np.arange(len(text)) - text.searchsorted(text) >= BEAMS]
