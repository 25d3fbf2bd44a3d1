"""The trie of the labels' token sequences, unrolled into arrays so that a search step has no loop."""

from collections.abc import Sequence
from functools import cached_property

import marisa_trie
import numpy as np

from carmen_seq2seq.model.checkpoint import FIRST_CHARACTER, Checkpoint
from carmen_seq2seq.model.network import Ints

ROOT = 0


class LabelTrie:
    """Nodes are numbered breadth first, so a node's children are a range.

    A label has three *places*: the ids of its country, its admin and itself. A "no place" label has
    its guess at the country, negated, and two zeros. A node *settles* a place when it is the first on
    its path with only that place below it: the path's probability then belongs to that place.
    """

    def __init__(self, sequences: marisa_trie.Trie, places: Ints) -> None:
        """`sequences` holds each label's tokens followed by its row in `places`, which is (labels, 3)."""
        keys = np.array(sorted(sequences.keys()))
        tokens = keys.view(np.int32).reshape(len(keys), -1) - FIRST_CHARACTER
        lengths = (tokens >= 0).sum(1) - 1
        places = places[tokens[np.arange(len(keys)), lengths]]
        # Labels are sorted, so those below a node are a run, and it is uniform if it holds no change.
        columns = np.column_stack([places, places[:, 0] < 0])
        changes = np.concatenate(
            [np.zeros((1, 4), np.int32), (columns[1:] != columns[:-1]).cumsum(0, np.int32)]
        )
        shared = np.concatenate([[0], (tokens[1:] != tokens[:-1]).argmax(1)])

        levels = [(np.array([0]), np.array([len(keys) - 1]), np.array([0]), np.array([0]))]
        nodes = 0
        for depth in range(lengths.max()):
            bounds = np.flatnonzero(shared <= depth)
            deep = lengths[bounds] > depth
            first, last = bounds[deep], np.append(bounds[1:], len(keys))[deep] - 1
            above = levels[-1][0]
            levels.append((first, last, tokens[first, depth], nodes + above.searchsorted(first, "right") - 1))
            nodes += len(above)
        first, last, token, parent = map(np.concatenate, zip(*levels, strict=True))

        self.token: Ints = token.astype(np.int64)
        self.child_count: Ints = np.bincount(parent[1:], minlength=len(token))
        self.first_child: Ints = 1 + self.child_count.cumsum() - self.child_count
        self.label = first.astype(np.int32)
        """The first label below each node, as a row of `places`."""
        self.places = places
        uniform = changes[first] == changes[last]
        self.settles = uniform[:, :3] & ~uniform[parent, :3]
        """(nodes, 3): whether the node settles the country, the admin and the entry."""
        self.is_open = first != last
        """Whether the node has several completions, so that the model must be asked."""
        self.is_nowhere = uniform[:, 3] & (places[first, 0] < 0)

    @classmethod
    def of(cls, checkpoint: Checkpoint) -> "LabelTrie":
        places = np.array(checkpoint.labels.regions()).T
        guesses = -places[places[:, 0] == places[:, 2]] * [1, 0, 0]
        return cls(checkpoint.sequences, np.concatenate([places, guesses]))

    def next_tokens(self, prefix: Sequence[int]) -> list[int]:
        """The tokens that may follow a prefix."""
        node = self._walk(prefix)
        return [] if node is None else list(self._children(node))

    def place_of(self, tokens: Sequence[int]) -> int | None:
        """The entry whose whole label these tokens are."""
        node = self._walk(tokens)
        if node is None or self.child_count[node]:
            return None
        return int(self.places[self.label[node], 2]) or None

    def _walk(self, tokens: Sequence[int]) -> int | None:
        node: int | None = ROOT
        for token in tokens:
            node = None if node is None else self._children(node).get(token)
        return node

    def _children(self, node: int) -> dict[int, int]:
        if node not in self._visited:
            children = range(self.first_child[node], self.first_child[node] + self.child_count[node])
            self._visited[node] = dict(zip(self.token[children].tolist(), children, strict=True))
        return self._visited[node]

    @cached_property
    def _visited(self) -> dict[int, dict[int, int]]:
        return {}
