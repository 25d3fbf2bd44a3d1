"""The shipped model's architecture: its sizes, first weights and the scale of each."""

from typing import Any

import torch
from transformers import MT5Config, MT5ForConditionalGeneration

HEAD_WIDTH = 64
SIZES = {
    "full": {"d_model": 128, "d_ff": 384, "num_heads": 2, "num_layers": 2, "num_decoder_layers": 1},
    "small": {"d_model": 64, "d_ff": 128, "num_heads": 1, "num_layers": 1, "num_decoder_layers": 1},
}


def scale_of(name: str, config: Any) -> float:
    """How small a parameter is, beside what it would be in a transformer that scales attention and logits.

    mT5 scales neither, so the factors live in two kinds of weight. Their first values and their
    learning rates shrink alike, which trains as the scaled transformer would.
    """
    if name.endswith(".q.weight"):
        return float(config.d_kv**-0.5)
    return float(config.d_model**-0.5) if name == "decoder.final_layer_norm.weight" else 1.0


def is_matrix(name: str, parameter: torch.Tensor) -> bool:
    """Whether a parameter is a layer's linear map, rather than a table or a gain."""
    return parameter.ndim == 2 and ".block." in name and "relative_attention_bias" not in name


def new_model(size: str, vocabulary: int) -> Any:
    """A model with random weights, drawn from torch's global generator."""
    config = MT5Config(vocab_size=vocabulary, d_kv=HEAD_WIDTH, dropout_rate=0.0, **SIZES[size])
    model = MT5ForConditionalGeneration(config)
    with torch.no_grad():
        for name, parameter in model.named_parameters():
            if is_matrix(name, parameter):
                # Layers start by adding little to the residual stream.
                damping = 0.3 if name.endswith((".o.weight", ".wo.weight")) else 1
                parameter.normal_(std=damping * parameter.shape[1] ** -0.5)
            elif parameter.ndim == 2:
                parameter.normal_(std=0.5)
            else:
                parameter.fill_(1)
            parameter *= scale_of(name, config)
    return model
