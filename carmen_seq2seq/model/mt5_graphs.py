"""mT5's forward pass as two ONNX graphs, built from a checkpoint: the encoder, and one decoder step.

Shapes: B texts or beams, L tokens a text, S steps so far, D the model's width, H heads of size K.
The token tables are inputs, so that both graphs read the same copy.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np

from carmen_seq2seq.model import onnx_file
from carmen_seq2seq.model.onnx_file import FLOAT, INT64

FILLER = -1
_MASKED = -1e9


class _Graph:
    """A graph under construction. Tensors are known by their names."""

    def __init__(self, config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> None:
        self._config, self._weights = config, weights
        self._nodes: list[bytes] = []
        self._constants: list[bytes] = []
        self._inputs: list[bytes] = []

    def input(self, name: str, kind: int, rank: int, width: int | None = None) -> str:
        self._inputs.append(onnx_file.value_info(name, kind, [*[None] * (rank - 1), width]))
        return name

    def constant(self, value: np.ndarray) -> str:
        name = f"c{len(self._constants)}"
        self._constants.append(onnx_file.tensor(name, value))
        return name

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        name = f"t{len(self._nodes)}"
        self._nodes.append(onnx_file.node(kind, inputs, name, attributes))
        return name

    def weight(self, name: str) -> str:
        return self.constant(self._weights[f"{name}.weight"].T)

    def linear(self, x: str, name: str) -> str:
        return self.op("MatMul", x, self.weight(name))

    def norm(self, x: str, name: str) -> str:
        return self.op(
            "RMSNormalization", x, self.weight(name), epsilon=float(self._config["layer_norm_epsilon"])
        )

    def integers(self, *values: int) -> str:
        return self.constant(np.array(values, np.int64))

    def attention(self, queries: str, keys: str, values: str, bias: str) -> str:
        """mT5 does not scale its scores."""
        heads = self._config["num_heads"]
        return self.op(
            "Attention", queries, keys, values, bias, q_num_heads=heads, kv_num_heads=heads, scale=1.0
        )

    def add_linear(self, x: str, inner: str, name: str) -> str:
        """Add a layer's result to the residual stream `x`."""
        return self.op("Add", x, self.linear(inner, name))

    def feed_forward(self, x: str, layer: str) -> str:
        normed, at = self.norm(x, f"{layer}.layer_norm"), f"{layer}.DenseReluDense"
        gate = self.op("Gelu", self.linear(normed, f"{at}.wi_0"), approximate="tanh")
        return self.add_linear(x, self.op("Mul", gate, self.linear(normed, f"{at}.wi_1")), f"{at}.wo")

    def serialised(self, outputs: Mapping[str, int]) -> bytes:
        """`outputs` has each one's number of dimensions."""
        described = [onnx_file.value_info(name, FLOAT, [None] * rank) for name, rank in outputs.items()]
        return onnx_file.model(self._nodes, self._constants, self._inputs, described)


def encoder_graph(config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> bytes:
    """The encoder for `tokens` (B, L), whose rows are filled up with `FILLER`, and `bias` (1, H, L, L).

    It gives `padding` (B, 1, 1, L), then each decoder layer's keys and values, (B, L, H * K). Only attention
    sees the texts as rows. The other layers take their real tokens as one list, which is a fifth shorter.
    """
    graph = _Graph(config, weights)
    tokens = graph.input("tokens", INT64, 2)
    is_real = graph.op("Greater", tokens, graph.integers(FILLER))
    padding = graph.op("Where", is_real, graph.constant(np.zeros(1)), graph.constant(np.array([_MASKED])))
    padding = graph.op("Unsqueeze", padding, graph.integers(1, 2))
    bias = graph.op("Add", graph.input("bias", FLOAT, 4), padding)
    in_rows = graph.op("Transpose", graph.op("NonZero", is_real))
    counted = graph.op("Reshape", graph.op("Cast", is_real, to=INT64), graph.integers(-1))
    counted = graph.op("Sub", graph.op("CumSum", counted, graph.constant(np.array(0))), graph.integers(1))
    in_list = graph.op("Reshape", counted, graph.op("Shape", tokens))

    def as_rows(listed: str) -> str:
        """A filler gets the values of the real token before it."""
        return graph.op("Gather", listed, in_list)

    def as_list(rows: str) -> str:
        return graph.op("GatherND", rows, in_rows)

    x = graph.op("Gather", graph.input("table", FLOAT, 2, config["d_model"]), as_list(tokens))
    for block in range(config["num_layers"]):
        layer = f"encoder.block.{block}.layer"
        normed, at = graph.norm(x, f"{layer}.0.layer_norm"), f"{layer}.0.SelfAttention"
        queries, keys, values = (as_rows(graph.linear(normed, f"{at}.{name}")) for name in "qkv")
        x = graph.add_linear(x, as_list(graph.attention(queries, keys, values, bias)), f"{at}.o")
        x = graph.feed_forward(x, f"{layer}.1")
    x = graph.norm(x, "encoder.final_layer_norm")
    layers = (
        f"decoder.block.{block}.layer.1.EncDecAttention" for block in range(config["num_decoder_layers"])
    )
    memory = {as_rows(graph.linear(x, f"{at}.{name}")): 3 for at in layers for name in "kv"}
    return graph.serialised({padding: 4} | memory)


def step_graph(config: Mapping[str, Any], weights: Mapping[str, np.ndarray]) -> bytes:
    """One step of the decoder for `tokens` (B, 1).

    It reads the encoder's outputs as `memory0`, `memory1` and so on, with `padding` (B, 1, 1, L), and the
    earlier steps' keys and values as `past0`, `past1` and so on, with `bias` (1, H, 1, S + 1). It gives
    every beam's logits for the tokens `common` and a row of zeros, the logit of each token `own` for the
    beam in `owners`, and the keys and values with this step's added.
    """
    graph = _Graph(config, weights)
    x = graph.op("Gather", graph.input("table", FLOAT, 2, config["d_model"]), graph.input("tokens", INT64, 2))
    bias, padding = graph.input("bias", FLOAT, 4), graph.input("padding", FLOAT, 4)
    seen, width = [], config["num_heads"] * config["d_kv"]
    for block in range(config["num_decoder_layers"]):
        layer = f"decoder.block.{block}.layer"
        past, memory = (
            [graph.input(f"{name}{2 * block + n}", FLOAT, 3, width) for n in (0, 1)]
            for name in ("past", "memory")
        )
        normed, at = graph.norm(x, f"{layer}.0.layer_norm"), f"{layer}.0.SelfAttention"
        for earlier, name in zip(past, "kv", strict=True):
            seen.append(graph.op("Concat", earlier, graph.linear(normed, f"{at}.{name}"), axis=1))
        mixed = graph.attention(graph.linear(normed, f"{at}.q"), seen[-2], seen[-1], bias)
        x = graph.add_linear(x, mixed, f"{at}.o")
        normed, at = graph.norm(x, f"{layer}.1.layer_norm"), f"{layer}.1.EncDecAttention"
        mixed = graph.attention(graph.linear(normed, f"{at}.q"), memory[0], memory[1], padding)
        x = graph.feed_forward(graph.add_linear(x, mixed, f"{at}.o"), f"{layer}.2")
    x = graph.op("Flatten", graph.norm(x, "decoder.final_layer_norm"))
    table = graph.input("output_table", FLOAT, 2, config["d_model"])
    # A product with one row takes another kernel, which rounds differently, so a spare row is added.
    spare = graph.op("Concat", x, graph.constant(np.zeros((1, config["d_model"]))), axis=0)
    common = graph.op("Gemm", spare, graph.op("Gather", table, graph.input("common", INT64, 1)), transB=1)
    states = graph.op("Gather", x, graph.input("owners", INT64, 1))
    products = graph.op("Mul", states, graph.op("Gather", table, graph.input("own", INT64, 1)))
    own = graph.op("ReduceSum", products, graph.integers(1), keepdims=0)
    return graph.serialised({common: 2, own: 1} | dict.fromkeys(seen, 3))
