"""Muon, with all matrices of one shape in one batch.

It takes the steps of ``torch.optim.Muon(adjust_lr_fn="match_rms_adamw")``. That class launches some
twenty kernels for each matrix, over a thousand a step, and a model this small would wait on them.
"""

from collections.abc import Iterable
from typing import Any

import torch

MOMENTUM = 0.95
NEWTON_SCHULZ = (3.4445, -4.7750, 2.0315)
ITERATIONS = 5


class BatchedMuon(torch.optim.Optimizer):
    """Each group gives its `params`, `lr` and `weight_decay`."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        by_shape = [
            group | {"params": [matrix for matrix in group["params"] if matrix.shape == shape]}
            for group in groups
            for shape in sorted({matrix.shape for matrix in group["params"]})
        ]
        super().__init__(by_shape, {})

    @torch.no_grad()
    def step(self, closure: None = None) -> None:  # type: ignore[override]
        for group in self.param_groups:
            matrices, rate = group["params"], group["lr"]
            gradients = torch.stack([matrix.grad for matrix in matrices])
            state = self.state[matrices[0]]
            if not state:
                state["momentum"] = torch.zeros_like(gradients)
            momentum = state["momentum"].lerp_(gradients, 1 - MOMENTUM)
            updates = gradients.copy_(_orthogonalised(gradients.lerp_(momentum, MOMENTUM)))
            torch._foreach_mul_(matrices, 1 - rate * group["weight_decay"])
            torch._foreach_add_(matrices, updates.unbind(), alpha=-rate * 0.2 * max(matrices[0].shape) ** 0.5)


def _orthogonalised(matrices: torch.Tensor) -> torch.Tensor:
    """(count, rows, columns), with every singular value brought near 1."""
    tall = matrices.shape[1] > matrices.shape[2]
    if matrices.device.type != "cpu":  # Most CPUs only emulate bf16.
        matrices = matrices.bfloat16()
    wide = matrices.mT if tall else matrices
    wide = wide / torch.linalg.matrix_norm(wide, keepdim=True).clamp(min=1e-7)
    a, b, c = NEWTON_SCHULZ
    for _ in range(ITERATIONS):
        gram = wide @ wide.mT
        wide = torch.baddbmm(wide, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), wide, beta=a)
    return wide.mT if tall else wide
