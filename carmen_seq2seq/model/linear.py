"""Matrix products in each precision, and the choice of one for the hardware."""

from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor

Precision = Literal["int8", "bf16", "fp32"]
Linear = Callable[[Tensor], Tensor]
"""From (rows, inputs) to (rows, outputs), in the precision's activation type."""


def fastest_precision(device: torch.device) -> Precision:
    """Only what the hardware does natively: emulated int8 and bf16 are slower than fp32."""
    if device.type == "cuda":
        return "bf16" if torch.cuda.is_bf16_supported(including_emulation=False) else "fp32"
    if device.type == "cpu" and torch.backends.mkldnn.is_available() and torch.cpu._is_avx512_bf16_supported():
        return "bf16"
    return "fp32"


def activation_type(precision: Precision) -> torch.dtype:
    return torch.float32 if precision == "fp32" else torch.bfloat16


def linear(weight: Tensor, precision: Precision) -> Linear:
    """Prepare an fp32 (outputs, inputs) weight."""
    weight = weight.to(activation_type(precision))
    if weight.device.type != "cpu":
        return lambda x: torch.nn.functional.linear(x, weight)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
    product = torch.ops.mkldnn._linear_pointwise.default
    return lambda x: product(x, packed, None, "none", [], "")
