"""The trie of the labels' token sequences, unrolled into arrays so that a search step has no loop."""

from collections.abc import Iterable, Sequence

import marisa_trie
import numpy as np
from numpy.typing import NDArray

from carmen_seq2seq.model.network import Ints

ROOT = 0
FIRST_CHARACTER = 0x10000
"""A MARISA trie's keys are text, so token n is stored as this code point plus n, clear of the surrogates."""


def stored_sequences(labels: Iterable[Sequence[int]]) -> marisa_trie.Trie:
    """Each label's tokens followed by its number, in the compact form that a checkpoint keeps."""
    numbers: dict[tuple[int, ...], int] = {}
    for number, tokens in enumerate(labels):
        numbers.setdefault(tuple(tokens), number)  # A tokenizer may not tell two labels apart.
    return marisa_trie.Trie(
        "".join([chr(FIRST_CHARACTER + token) for token in (*tokens, number)])
        for tokens, number in numbers.items()
    )


class LabelTrie:
    """Nodes are numbered breadth first, so a node's children are a range. Labels are known by number.

    :param wider: (labels, 2). For each label, a wide one and a narrower one that cover it, or itself.
    :param optional: for each label, whether a search may leave it unfinished.
    """

    def __init__(self, sequences: marisa_trie.Trie, wider: Ints, optional: NDArray[np.bool_]) -> None:
        keys = np.array(sorted(sequences.keys()))
        tokens = keys.view(np.int32).reshape(len(keys), -1) - FIRST_CHARACTER
        lengths = (tokens >= 0).sum(1) - 1
        labels = tokens[np.arange(len(keys)), lengths]
        first, last, token, parent = _nodes(tokens, lengths)

        self.token: Ints = token.astype(np.int64)
        self.child_count: Ints = np.bincount(parent[1:], minlength=len(token))
        self.first_child: Ints = 1 + self.child_count.cumsum() - self.child_count

        def all_agree(values: np.ndarray) -> NDArray[np.bool_]:
            changes = np.concatenate([[0], (values[1:] != values[:-1]).cumsum()])
            return changes[first] == changes[last]

        self.covering = np.full(len(token), -1)
        """The narrowest label that covers all those below a node, or -1."""
        for column in (*wider[labels].T, labels):
            self.covering = np.where(all_agree(column), column[first], self.covering)
        self.is_open = first != last
        """Whether a node has several completions, so that the model must be asked."""
        self.is_needed = self.is_open & ~(all_agree(optional[labels]) & optional[labels[first]])
        """Whether it is open, and leads to some label that is not optional."""
        self._visited: dict[int, dict[int, int]] = {}

    def children(self, nodes: Ints) -> tuple[Ints, Ints]:
        """The children of some nodes in one array. Those of ``nodes[n]`` lie from bound n to bound n + 1."""
        counts = self.child_count[nodes]
        bounds = np.zeros(len(nodes) + 1, np.int64)
        counts.cumsum(out=bounds[1:])
        return bounds, np.arange(bounds[-1]) + (self.first_child[nodes] - bounds[:-1]).repeat(counts)

    def path(self, tokens: Sequence[int]) -> list[int] | None:
        """The root, and the node after each token. None if the tokens begin no label."""
        nodes = [ROOT]
        for token in tokens:
            if (child := self._by_token(nodes[-1]).get(token)) is None:
                return None
            nodes.append(child)
        return nodes

    def next_tokens(self, prefix: Sequence[int]) -> list[int]:
        """The tokens that may follow a prefix."""
        path = self.path(prefix)
        return list(self._by_token(path[-1])) if path else []

    def label_of(self, tokens: Sequence[int]) -> int | None:
        """The label whose whole sequence these tokens are."""
        path = self.path(tokens)
        return int(self.covering[path[-1]]) if path and not self.child_count[path[-1]] else None

    def _by_token(self, node: int) -> dict[int, int]:
        if node not in self._visited:
            children = range(self.first_child[node], self.first_child[node] + self.child_count[node])
            self._visited[node] = dict(zip(self.token[children].tolist(), children, strict=True))
        return self._visited[node]


def _nodes(tokens: np.ndarray, lengths: np.ndarray) -> list[np.ndarray]:
    """Each node's first and last sequence, its token and its parent. The sequences below a node are a run."""
    shared = np.concatenate([[0], (tokens[1:] != tokens[:-1]).argmax(1)])
    levels = [(np.array([0]), np.array([len(tokens) - 1]), np.array([0]), np.array([0]))]
    nodes = 0
    for depth in range(lengths.max()):
        bounds = np.flatnonzero(shared <= depth)
        deep = lengths[bounds] > depth
        first, last = bounds[deep], np.append(bounds[1:], len(tokens))[deep] - 1
        above = levels[-1][0]
        levels.append((first, last, tokens[first, depth], nodes + above.searchsorted(first, "right") - 1))
        nodes += len(above)
    return list(map(np.concatenate, zip(*levels, strict=True)))
