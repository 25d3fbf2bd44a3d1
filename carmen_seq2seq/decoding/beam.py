"""Beam search inside the trie."""

from collections.abc import Sequence

import numpy as np

from carmen_seq2seq.decoding.trie import ROOT, LabelTrie
from carmen_seq2seq.model.network import Network

BEAMS = 16
LOWEST_FLOOR = 0.01

Found = dict[tuple[int, int], dict[int, float]]
"""For a level (0 to 2) and the place above it (0 above a country), the probability of each place."""


def search(
    network: Network, trie: LabelTrie, inputs: Sequence[list[int]], floor: float, guess: bool = False
) -> list[Found]:
    """The likely countries, admins and entries for each of some token sequences, sorted by length.

    The softmax runs over the trie's children only, so a prefix's probability is that of its place.
    Prefixes less likely than `floor` are dropped. Below LOWEST_FLOOR, each beam keeps its best child
    instead, so that some label is always finished. With `guess`, "no place" is followed to its country.
    """
    found: list[Found] = [{} for _ in inputs]
    decoder = network.start(inputs)
    text = np.arange(len(inputs))
    node = np.full(len(inputs), ROOT)
    probability = np.ones(len(inputs))
    while True:
        # All beams' children in one flat array: beam b owns bounds[b] to bounds[b + 1].
        counts = trie.child_count[node]
        bounds = np.concatenate([[0], counts.cumsum()])
        children = np.arange(bounds[-1]) + (trie.first_child[node] - bounds[:-1]).repeat(counts)
        logits = decoder.logits(bounds, trie.token[children])
        weights = np.exp(logits - np.maximum.reduceat(logits, bounds[:-1]).repeat(counts))
        scale = probability / np.add.reduceat(weights, bounds[:-1])
        needed = np.minimum(LOWEST_FLOOR / scale, 1) if floor < LOWEST_FLOOR else floor / scale
        kept = np.flatnonzero(weights >= needed.repeat(counts))
        beam = bounds.searchsorted(kept, "right") - 1
        text, node, probability = text[beam], children[kept], weights[kept] * scale[beam]

        rows, levels = trie.settles[node].nonzero()
        places = trie.places[trie.label[node[rows]]].tolist()
        settled = zip(text[rows].tolist(), levels.tolist(), places, probability[rows].tolist(), strict=True)
        for number, level, line, share in settled:
            options = found[number].setdefault((level, line[level - 1] if level else 0), {})
            options[line[level]] = options.get(line[level], 0.0) + share

        live = np.flatnonzero(trie.is_open[node] & (guess | ~trie.is_nowhere[node]))
        if not len(live):
            return found
        if floor < 1 / BEAMS:
            live = live[np.lexsort((-probability[live], text[live]))]
            live = live[np.arange(len(live)) - text[live].searchsorted(text[live]) < BEAMS]
        text, node, probability = text[live], node[live], probability[live]
        decoder.advance(beam[live], trie.token[node])
