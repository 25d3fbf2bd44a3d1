"""Choose how to run a checkpoint."""

import torch

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.model.checkpoint import WEIGHTS, Checkpoint
from carmen_seq2seq.model.generic import TransformersNetwork
from carmen_seq2seq.model.kernels import Precision, precisions
from carmen_seq2seq.model.mt5 import MT5Network
from carmen_seq2seq.model.network import Network
from carmen_seq2seq.model.threads import using_threads


def usable_device(name: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=name or "cpu").device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise OptionError(f"device {name!r} cannot be used ({cause}): leave it out to use the CPU") from error


def best_precision(checkpoint: Checkpoint, device: torch.device) -> Precision:
    if not _has_fast_pass(checkpoint):
        return "fp32"
    # Pretrained mT5 has activations too wild for bytes, so they are kept for models shaped as ours is.
    shipped = Checkpoint.open().config
    like_ours = all(
        checkpoint.config.get(size) == shipped[size] for size in ("d_model", "d_ff", "num_layers")
    )
    return next(precision for precision in precisions(device) if like_ours or precision != "int8")


@using_threads(1)
def load_network(
    checkpoint: Checkpoint, device: torch.device, precision: Precision, twin: Network | None = None
) -> Network:
    if not _has_fast_pass(checkpoint):
        return TransformersNetwork(checkpoint.load_transformers().to(device))
    with checkpoint.reading(WEIGHTS):
        return MT5Network(
            checkpoint.config,
            checkpoint.load_weights(),
            device,
            precision,
            twin if isinstance(twin, MT5Network) else None,
        )


def _has_fast_pass(checkpoint: Checkpoint) -> bool:
    config = checkpoint.config
    return (
        config.get("model_type") == "mt5"
        and config.get("feed_forward_proj") == "gated-gelu"
        and not checkpoint.is_sharded
    )
