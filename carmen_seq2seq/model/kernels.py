"""A transformer's matrix products in each precision, and the choice of one for the hardware.

The residual stream is always fp32. Rows never affect each other, so neither do the texts in a batch.
"""

import math
from collections.abc import Callable
from typing import Literal

import torch
from torch import Tensor
from torch.nn import functional

Precision = Literal["int8", "bf16", "fp32"]
Use = Literal["attention", "gate", "value"]
"""What a projection is for. A gate's goes through GELU."""
Projection = Callable[[Tensor], Tensor]
"""From normed rows to activations."""
Update = Callable[[Tensor, Tensor], object]
"""Adds the product of some activations to the residual stream, in place."""


def precisions(device: torch.device) -> list[Precision]:
    """What the hardware does natively, fastest first. Emulated int8 and bf16 are slower than fp32."""
    native: dict[Precision, bool] = {}
    if device.type == "cuda":
        native["bf16"] = torch.cuda.is_bf16_supported(including_emulation=False)
    elif _uses_onednn(device):
        native["int8"] = torch.cpu._is_vnni_supported()
        native["bf16"] = torch.cpu._is_avx512_bf16_supported()
    return [*(precision for precision, has in native.items() if has), "fp32"]


def _uses_onednn(device: torch.device) -> bool:
    on_x86 = device.type == "cpu" and torch.backends.cpu.get_cpu_capability() in ("AVX2", "AVX512")
    return on_x86 and torch.backends.mkldnn.is_available()


def _in_few_shapes(product: Projection) -> Projection:
    """oneDNN compiles and keeps a kernel for each number of rows, so only a few numbers are used."""

    def padded_product(x: Tensor) -> Tensor:
        rows = x.shape[0]
        extra = -rows % (1 if rows <= 8 else 16 if rows <= 32 else 64 if rows <= 256 else 128)
        return product(torch.constant_pad_nd(x, (0, 0, 0, extra)))[:rows] if extra else product(x)

    return padded_product


class Kernels:
    """Products in a floating-point type. Weights are given as fp32 (outputs, inputs).

    `lean` kernels, for a network that is seldom run, give up some speed to compile and keep nothing.
    """

    def __init__(
        self, device: torch.device, dtype: torch.dtype, width: int, epsilon: float, lean: bool
    ) -> None:
        self._packs, self._dtype = _uses_onednn(device) and not lean, dtype
        # On a CPU, attention's many tiny products are quickest in fp32.
        self._types = {
            "attention": torch.float32 if device.type == "cpu" else dtype,
            "gate": dtype,
            "value": dtype,
        }
        self._epsilon = torch.tensor((width * epsilon) ** 0.5, device=device)
        self._root_width = width**0.5

    def rotated(self, rows: Tensor) -> Tensor:
        """Rows of the residual stream in the basis that these kernels keep it in, or back again."""
        return rows

    def lengths(self, x: Tensor) -> Tensor:
        """What RMS norm divides each row by, times the root of the width, which the weights take over."""
        return torch.linalg.vector_norm(x, dim=1, keepdim=True).hypot_(self._epsilon)

    def norm(self, x: Tensor) -> Tensor:
        return (x / self.lengths(x)).to(self._dtype)

    def projection(self, weight: Tensor, use: Use) -> Projection:
        product, dtype = self._linear(weight * self._root_width, gelu=use == "gate"), self._types[use]
        return product if dtype == self._dtype else lambda x: product(x).to(dtype)

    def update(self, weight: Tensor) -> Update:
        product, dtype = self._linear(self.rotated(weight.T).T.contiguous(), gelu=False), self._dtype
        return lambda x, activations: x.add_(product(activations.to(dtype)))

    def _linear(self, weight: Tensor, gelu: bool) -> Projection:
        weight = weight.to(self._dtype)
        if self._packs:
            packed = torch.ops.mkldnn._reorder_linear_weight(weight, 64)
            product = torch.ops.mkldnn._linear_pointwise.default
            then, kind = ("gelu", "tanh") if gelu else ("none", "")
            return _in_few_shapes(lambda x: product(x, packed, None, then, [], kind))
        if gelu:
            return lambda x: functional.gelu(functional.linear(x, weight), approximate="tanh")
        return lambda x: functional.linear(x, weight)


class Int8Kernels(Kernels):
    """Projections in bytes, with a scale for each row of the weights. Updates have no bound and stay floats.

    A few of the residual stream's channels are far larger than the rest. A Hadamard rotation, folded
    into the weights, spreads them out, so that one fixed scale suits every normed row.
    """

    RANGE = 4.0
    """Normed values, whose mean square is 1, are clipped this far out."""
    FEW_ROWS = 5
    """For so few rows, calling oneDNN takes longer than the product, and a simpler kernel is used."""

    def __init__(
        self, device: torch.device, dtype: torch.dtype, width: int, epsilon: float, lean: bool
    ) -> None:
        super().__init__(device, dtype, width, epsilon, lean)
        self._zero = torch.tensor(128.5)  # oneDNN is fast on unsigned bytes only; the half rounds
        self._rotation = torch.ones(1, 1)
        while len(self._rotation) < math.gcd(width, 64):
            self._rotation = torch.kron(self._rotation, torch.tensor([[1, 1], [1, -1]]) * 0.5**0.5)

    def rotated(self, rows: Tensor) -> Tensor:
        return (rows.reshape(-1, len(self._rotation)) @ self._rotation).view(rows.shape)

    def norm(self, x: Tensor) -> Tensor:
        if x.shape[0] <= self.FEW_ROWS:
            return x.div(self.lengths(x)).bfloat16()
        steps = torch.add(self._zero, x.div(self.lengths(x)), alpha=127 / self.RANGE * self._root_width)
        return steps.clamp_(0, 255).short().byte()  # quicker than in one step

    def projection(self, weight: Tensor, use: Use) -> Projection:
        steps, scale = _quantised(self.rotated(weight))
        packed = torch.ops.onednn.qlinear_prepack(steps, [64, weight.shape[1]])
        zeros, step, dtype = torch.zeros(len(weight), dtype=torch.long), self.RANGE / 127, self._types[use]
        product = torch.ops.onednn.qlinear_pointwise.default
        then, kind = ("gelu", "tanh") if use == "gate" else ("none", "")
        many = _in_few_shapes(
            lambda x: product(x, step, 128, packed, scale, zeros, None, 1.0, 0, dtype, then, [], kind)
        )
        few_scale = (scale * self._root_width).bfloat16()

        def project(x: Tensor) -> Tensor:
            if x.shape[0] > self.FEW_ROWS:
                return many(x)
            y = torch._weight_int8pack_mm(x, steps, few_scale).float()
            return functional.gelu(y, approximate="tanh") if use == "gate" else y

        return project

    def update(self, weight: Tensor) -> Update:
        many = super().update(weight)
        steps, scale = _quantised(self.rotated(weight.T).T.contiguous())
        scale = scale.bfloat16()

        def add(x: Tensor, activations: Tensor) -> object:
            if x.shape[0] > self.FEW_ROWS:
                return many(x, activations)
            return x.add_(torch._weight_int8pack_mm(activations.bfloat16(), steps, scale))

        return add


def _quantised(weight: Tensor) -> tuple[Tensor, Tensor]:
    """Bytes, and a scale for each row that bf16 holds exactly."""
    scale = (weight.abs().amax(1).clamp(min=1e-20) / 126).bfloat16().float()
    return weight.div(scale[:, None]).round_().to(torch.int8), scale


def kernels_for(
    precision: Precision, device: torch.device, width: int, epsilon: float, lean: bool
) -> Kernels:
    halves = precision != "fp32" and "bf16" in precisions(device)
    kind = Int8Kernels if precision == "int8" else Kernels
    return kind(device, torch.bfloat16 if halves else torch.float32, width, epsilon, lean)
