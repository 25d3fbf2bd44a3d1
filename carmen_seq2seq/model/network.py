"""What the beam search needs of a model."""

from collections.abc import Sequence
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

Ints = NDArray[np.int64]


def padded(length: int) -> int:
    """The width that a text of so many tokens is padded to. There are few widths, so batches are full."""
    step = 4 if length <= 16 else 16
    return -(-length // step) * step


class Decoder(Protocol):
    """The beams of one batch. At first there is one for each text."""

    def logits(self, bounds: Ints, tokens: Ints) -> NDArray[np.float32]:
        """Score each beam's possible next tokens. Beam b's are ``tokens[bounds[b]:bounds[b + 1]]``."""

    def advance(self, parents: Ints, tokens: Ints) -> None:
        """Replace the beams: new beam b is old beam ``parents[b]`` followed by ``tokens[b]``."""


class Network(Protocol):
    batch_tokens: int
    """How many input tokens a batch should hold."""

    def start(self, inputs: Sequence[list[int]]) -> Decoder:
        """Encode token sequences."""
