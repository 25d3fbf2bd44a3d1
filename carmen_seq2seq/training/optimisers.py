"""The optimisers of each preset."""

from typing import Any

import torch
from torch.overrides import TorchFunctionMode

from carmen_seq2seq.training.architecture import is_matrix, scale_of
from carmen_seq2seq.training.settings import Preset


def optimisers_for(model: Any, preset: Preset) -> list[torch.optim.Optimizer]:
    """Optimisers at their peak learning rates, for a model that is already on its device."""
    rate = preset.learning_rate
    named = dict(model.named_parameters())
    fused = model.device.type in ("cpu", "cuda")
    # The scales are those of the shipped architecture.
    if preset.optimiser == "adam" or model.config.model_type != "mt5":
        return [torch.optim.Adam(named.values(), rate, fused=fused)]

    def groups(names: list[str], weight_decay: float, table_boost: float = 1) -> list[dict[str, Any]]:
        members: dict[tuple[float, float], list[torch.Tensor]] = {}
        for name in names:
            boost = table_boost if name == "shared.weight" else 1
            members.setdefault((scale_of(name, model.config), boost), []).append(named[name])
        # Torch multiplies the decay by the learning rate, so the scale is divided out again.
        return [
            {"params": parameters, "lr": rate * scale * boost, "weight_decay": weight_decay / scale}
            for (scale, boost), parameters in members.items()
        ]

    if preset.optimiser == "scaled adam":
        return [torch.optim.AdamW(groups(list(named), 0), betas=(0.9, 0.99), fused=fused)]
    matrices = [name for name, parameter in named.items() if is_matrix(name, parameter)]
    others = [name for name in named if name not in matrices]
    muon = Float32Muon if model.device.type == "cpu" else torch.optim.Muon
    return [
        muon(groups(matrices, 0.02), adjust_lr_fn="match_rms_adamw"),
        # Most rows of the token table are seldom read, so they take longer steps.
        torch.optim.AdamW(groups(others, 0.002, table_boost=10), betas=(0.9, 0.99), fused=fused),
    ]


class Float32Muon(torch.optim.Muon):
    """Muon without its cast to bf16, which many CPUs only emulate, at a fifteenth of the speed."""

    def step(self, closure: Any = None) -> Any:
        with _NoBfloat16():
            return super().step(closure)


class _NoBfloat16(TorchFunctionMode):
    def __torch_function__(self, function: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        return args[0].clone() if function is torch.Tensor.bfloat16 else function(*args, **kwargs or {})
