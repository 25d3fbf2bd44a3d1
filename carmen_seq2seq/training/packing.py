"""Lay tokenised pairs out in rows. Profile texts are short, so several share a row and little is padding."""

from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

import numpy as np
import torch

SOURCE_WIDTH = 64
"""No model reads more tokens of a text."""
IGNORED = -100
"""The target of a position that counts towards no loss."""

Tokens = Sequence[Sequence[int]]


class PackedBatch(NamedTuple):
    """Planes of int32, stacked because each tensor costs a hand-over between processes.

    `source` is (2, rows, source width): the token, and the number of its pair (0 for padding).
    `target` is (5, rows, target width): the token, the number of its pair, the token before it,
    1 where the pair is replayed rather than taught, and the trie's node that the token leaves.
    """

    source: torch.Tensor
    target: torch.Tensor
    pairs: int

    def to(self, device: torch.device) -> "PackedBatch":
        source, target = (planes.to(device, non_blocking=True) for planes in (self.source, self.target))
        return PackedBatch(source, target, self.pairs)


class BatchShape(NamedTuple):
    """The shape of packed batches. Compiled code needs fixed `rows`; pairs past them are left out."""

    source_width: int
    target_width: int
    rows: int | None = None

    @classmethod
    def fitting(cls, sources: Tokens, targets: Tokens, longest_target: int) -> "BatchShape":
        """Widths at which batches like this one fill both sides about equally."""
        share = _lengths(targets).sum() / _lengths(sources).sum()
        return cls(SOURCE_WIDTH, _round_up(max(longest_target, 1.05 * share * SOURCE_WIDTH), 8))

    def with_rows_for(self, sources: Tokens, targets: Tokens) -> "BatchShape":
        """Fix the rows, with room for about three standard deviations more than this batch takes."""
        needed = int(_place(_lengths(sources), _lengths(targets), self)[0][-1]) + 1
        return self._replace(rows=_round_up(needed + 0.6 * needed**0.5, 8))


def pack(
    sources: Tokens,
    targets: Tokens,
    taught: int,
    start_token: int,
    shape: BatchShape | None,
    nodes: Tokens = (),
) -> PackedBatch:
    """Pack pairs in order; all but the first `taught` are replayed. With no shape, each has its own row."""
    source_lengths, target_lengths = _lengths(sources), _lengths(targets)
    if shape is None:
        shape = BatchShape(int(source_lengths.max()), int(target_lengths.max()))
        row = np.arange(len(sources))
        source_column = target_column = np.zeros_like(row)
    else:
        row, source_column, target_column = _place(source_lengths, target_lengths, shape)
    rows = shape.rows or int(row[-1]) + 1
    pairs = int(np.searchsorted(row, rows))

    def scatter(
        tokens: Tokens, lengths: np.ndarray, column: np.ndarray, width: int
    ) -> tuple[np.ndarray, ...]:
        """Every token of the pairs that fit, with its pair's number and its cell."""
        lengths = lengths[:pairs]
        flat = np.fromiter(chain.from_iterable(tokens), np.int32, lengths.sum())
        shift = (row * width + column)[:pairs] - (lengths.cumsum() - lengths)
        return flat, np.arange(1, pairs + 1).repeat(lengths), np.arange(len(flat)) + shift.repeat(lengths)

    source = np.zeros((2, rows * shape.source_width), np.int32)
    flat, pair, cells = scatter(sources, source_lengths, source_column, shape.source_width)
    source[:, cells] = flat, pair

    target = np.zeros((5, rows * shape.target_width), np.int32)
    target[0] = IGNORED
    flat, pair, cells = scatter(targets, target_lengths, target_column, shape.target_width)
    previous = np.where(np.diff(pair, prepend=0), start_token, np.roll(flat, 1))
    target[:4, cells] = flat, pair, previous, pair > taught
    if nodes:
        target[4, cells] = np.fromiter(chain.from_iterable(nodes), np.int32, len(cells))
    return PackedBatch(
        torch.from_numpy(source).view(2, rows, -1), torch.from_numpy(target).view(5, rows, -1), pairs
    )


def _place(
    source_lengths: np.ndarray, target_lengths: np.ndarray, shape: BatchShape
) -> tuple[np.ndarray, ...]:
    """Each pair's row and its first column on both sides. A row ends when either side is full."""
    lengths = np.stack([source_lengths, target_lengths])
    ends = lengths.cumsum(1)
    starts = ends - lengths
    following = np.minimum(
        np.searchsorted(ends[0], starts[0] + shape.source_width, "right"),
        np.searchsorted(ends[1], starts[1] + shape.target_width, "right"),
    )
    if (following <= np.arange(len(following))).any():
        raise ValueError(f"a pair is longer than a row of {shape}")
    firsts = [0]
    while firsts[-1] < len(following):
        firsts.append(following[firsts[-1]])
    sizes = np.diff(firsts)
    columns = starts - starts[:, firsts[:-1]].repeat(sizes, 1)
    return np.arange(len(sizes)).repeat(sizes), columns[0], columns[1]


def _lengths(tokens: Tokens) -> np.ndarray:
    return np.fromiter(map(len, tokens), np.int64, len(tokens))


def _round_up(value: float, multiple: int) -> int:
    return int(-(-value // multiple)) * multiple
