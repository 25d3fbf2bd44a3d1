"""Runs an mT5 checkpoint on ONNX Runtime, in fp32. Shapes are named as in `mt5_graphs`."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from carmen_seq2seq.model.mt5_graphs import FILLER, encoder_graph, step_graph
from carmen_seq2seq.model.network import Ints, padded
from carmen_seq2seq.model.onnx_runtime import session

MAX_LENGTH = 128
_NO_TOKENS = np.zeros(0, np.int64)


def can_run(config: Mapping[str, Any]) -> bool:
    return config.get("model_type") == "mt5" and config.get("feed_forward_proj") == "gated-gelu"


class OnnxNetwork:
    batch_tokens = 768

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self.start_token: int = config["decoder_start_token_id"]
        self._encoder, self.step = (session(graph(config, weights)) for graph in (encoder_graph, step_graph))
        self.table = weights["shared.weight"].astype(np.float32)
        has_own_table = "lm_head.weight" in weights  # as the published mT5 has
        self.output_table = weights["lm_head.weight"].astype(np.float32) if has_own_table else self.table
        encoder_bias, decoder_bias = (
            _position_bias(config, weights, stack) for stack in ("encoder", "decoder")
        )
        widths = set(map(padded, range(1, MAX_LENGTH + 1)))
        self._encoder_biases = {width: encoder_bias[:, :, :width, :width].copy() for width in widths}
        self.step_biases = [
            decoder_bias[:, :, step : step + 1, : step + 1].copy() for step in range(MAX_LENGTH)
        ]

    def start(self, inputs: Sequence[list[int]]) -> "OnnxDecoder":
        # NumPy's arithmetic gives up the interpreter's lock, and is slow to get it back from another thread.
        width = padded(max(map(len, inputs)))
        tokens = np.array([row + [FILLER] * (width - len(row)) for row in inputs], np.int64)
        bias = self._encoder_biases[width]
        padding, *memory = self._encoder.run(None, {"table": self.table, "tokens": tokens, "bias": bias})
        return OnnxDecoder(self, memory, padding)


class OnnxDecoder:
    def __init__(self, network: OnnxNetwork, memory: list[np.ndarray], padding: np.ndarray) -> None:
        self._network, self._step = network, 0
        self._past = [f"past{n}" for n in range(len(memory))]
        self._tokens = np.full((len(padding), 1), network.start_token, np.int64)
        self._of_beams = {"padding": padding}
        """The inputs that have a row for each beam."""
        for n, rows in enumerate(memory):
            self._of_beams[f"memory{n}"], self._of_beams[f"past{n}"] = rows, rows[:, :0]

    def logits(self, bounds: Ints, tokens: Ints) -> NDArray[np.float32]:
        network, beams = self._network, len(bounds) - 1
        is_common = not self._step  # At first every beam has the same choices.
        inputs = {
            "table": network.table,
            "output_table": network.output_table,
            "tokens": self._tokens,
            "bias": network.step_biases[self._step],
            "common": tokens[: bounds[1]] if is_common else _NO_TOKENS,
            "own": _NO_TOKENS if is_common else tokens,
            "owners": _NO_TOKENS if is_common else np.arange(beams).repeat(np.diff(bounds)),
        }
        common, own, *seen = network.step.run(None, inputs | self._of_beams)
        self._of_beams.update(zip(self._past, seen, strict=True))
        return common[:-1].ravel() if is_common else own

    def advance(self, parents: Ints, tokens: Ints) -> None:
        if len(parents) > 1 or len(self._tokens) > 1:
            self._of_beams = {name: rows[parents] for name, rows in self._of_beams.items()}
        self._tokens = tokens[:, None]
        self._step += 1


def _position_bias(config: Mapping[str, Any], weights: Mapping[str, np.ndarray], stack: str) -> np.ndarray:
    """(1, H, L, L): what each head adds to a query's (row) score for a key (column), by their distance."""
    both_ways = stack == "encoder"
    ahead = np.arange(MAX_LENGTH) - np.arange(MAX_LENGTH)[:, None]
    count = config["relative_attention_num_buckets"] // (2 if both_ways else 1)
    distance, exact = np.abs(ahead), count // 2
    span = math.log(config.get("relative_attention_max_distance", 128) / exact)
    far = exact + (np.log(distance.clip(exact) / exact) / span * (count - exact) + 1e-6).astype(int)
    buckets = np.where(distance < exact, distance, far.clip(max=count - 1)) + (ahead > 0) * count * both_ways
    learnt = weights[f"{stack}.block.0.layer.0.SelfAttention.relative_attention_bias.weight"]
    return np.ascontiguousarray(learnt.astype(np.float32)[buckets].transpose(2, 0, 1)[None])
