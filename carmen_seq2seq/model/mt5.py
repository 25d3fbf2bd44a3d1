"""A forward pass of our own for the mT5 architecture.

The encoder sees no padding, the decoder caches its keys and values, and only the tokens that the
trie allows get a logit. Shapes: T tokens, B texts or beams, L tokens a text, H heads, D the width.
"""

import math
import warnings
from collections.abc import Mapping, Sequence
from itertools import chain, groupby
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from torch.nn import functional

from carmen_seq2seq.model.linear import Precision, activation_type, linear
from carmen_seq2seq.model.network import Ints

MAX_LENGTH = 128


class MT5Network:
    def __init__(
        self, config: Mapping[str, Any], weights: Mapping[str, Tensor], device: torch.device, precision: Precision
    ) -> None:
        self.device, self.dtype = device, activation_type(precision)
        self.batch_size, self.encoder_tokens = (512, 1024) if device.type == "cpu" else (16384, 1 << 18)
        self.heads, self.epsilon = config["num_heads"], config["layer_norm_epsilon"]
        self.start_token = config["decoder_start_token_id"]

        def weight(name: str) -> Tensor:
            return weights[f"{name}.weight"].to(device).float()

        def fused(at: str, part: str, names: Sequence[str]) -> Tensor:
            return torch.cat([weight(f"{at}.{part}.{name}") for name in names]) * weight(f"{at}.layer_norm")

        def attention(at: str, part: str, names: str) -> tuple:
            return linear(fused(at, part, names), precision), linear(weight(f"{at}.{part}.o"), precision)

        def feed(at: str) -> tuple:
            part = "DenseReluDense"
            return (*(linear(fused(at, part, [n]), precision) for n in ("wi_0", "wi_1")), linear(weight(f"{at}.{part}.wo"), precision))

        self.encoder = [
            (attention(f"encoder.block.{i}.layer.0", "SelfAttention", "qkv"), feed(f"encoder.block.{i}.layer.1"))
            for i in range(config["num_layers"])
        ]
        blocks = [f"decoder.block.{i}.layer" for i in range(config["num_decoder_layers"])]
        self.decoder = [
            (attention(f"{at}.0", "SelfAttention", "qkv"), attention(f"{at}.1", "EncDecAttention", "q"), feed(f"{at}.2"))
            for at in blocks
        ]
        memory = torch.cat([weight(f"{at}.1.EncDecAttention.{name}") for at in blocks for name in "kv"])
        self.memory = linear(memory * weight("encoder.final_layer_norm"), precision)
        self.embedding = weight("shared")
        self.output = weight("lm_head") if "lm_head.weight" in weights else self.embedding
        self.output_scale = weight("decoder.final_layer_norm")
        bias = "block.0.layer.0.SelfAttention.relative_attention_bias"
        self.encoder_bias, self.decoder_bias = (
            weight(f"{stack}.{bias}")[_buckets(config, stack == "encoder")].permute(2, 0, 1).contiguous()
            for stack in ("encoder", "decoder")
        )

    def start(self, inputs: Sequence[list[int]]) -> "MT5Decoder":
        ids = torch.tensor(list(chain.from_iterable(inputs)), device=self.device)
        groups, memories, done, size = [], [], 0, 0
        for length, same in groupby(map(len, inputs)):
            left = len(list(same))
            while left:
                count = min(left, max(1, (self.encoder_tokens - size) // length))
                groups.append((count, length))
                left, size = left - count, size + count * length
                if size + length > self.encoder_tokens or done + size == len(ids):
                    memories.append(self._encode(ids[done : done + size], groups))
                    groups, done, size = [], done + size, 0
        return MT5Decoder(self, torch.cat(memories), torch.tensor(list(map(len, inputs)), device=self.device))

    def _encode(self, ids: Tensor, groups: list[tuple[int, int]]) -> Tensor:
        x = self.embedding.index_select(0, ids)
        sizes = [count * length for count, length in groups]
        for (qkv, out), feed in self.encoder:
            mixed = []
            for rows, (count, length) in zip(qkv(self.norm(x)).split(sizes), groups, strict=True):
                q, k, v = rows.view(count, length, 3, self.heads, -1).permute(2, 0, 3, 1, 4)
                mixed.append(attend(q, k, v, self.encoder_bias[None, :, :length, :length]))
            x += out(torch.cat(mixed) if len(mixed) > 1 else mixed[0])
            x += self.feed(x, feed)
        return self.memory(self.norm(x))

    def norm(self, x: Tensor, dtype=None) -> Tensor:
        scale = torch.linalg.vector_norm(x, dim=1, keepdim=True).square_().div_(x.shape[1]).add_(self.epsilon).rsqrt_()
        return (x * scale).to(dtype or self.dtype)

    def feed(self, x: Tensor, layer: tuple) -> Tensor:
        gate, up, down = layer
        h = self.norm(x)
        return down(functional.gelu(gate(h), approximate="tanh").mul_(up(h)))


def attend(q: Tensor, k: Tensor, v: Tensor, bias: Tensor) -> Tensor:
    mixed = functional.scaled_dot_product_attention(q, k, v, bias, scale=1.0)
    return mixed.transpose(1, 2).reshape(q.shape[0] * q.shape[2], -1)


class MT5Decoder:
    def __init__(self, network: MT5Network, memory: Tensor, lengths: Tensor) -> None:
        self.net = network
        self.memory = memory
        columns = torch.arange(int(lengths[-1]), device=network.device)
        self.rows = (lengths.cumsum(0) - lengths)[:, None] + torch.minimum(columns, lengths[:, None] - 1)
        self.mask = torch.where(columns < lengths[:, None], 0.0, -math.inf)[:, None, None]
        self.tokens = torch.full_like(lengths, network.start_token)
        self.past: list[Tensor] = []

    def logits(self, bounds: Ints, tokens: Ints) -> NDArray[np.float32]:
        net, beams = self.net, len(self.tokens)
        x = net.embedding.index_select(0, self.tokens)
        memory = self.memory.index_select(0, self.rows.view(-1)).view(beams, self.rows.shape[1], len(net.decoder), 2, net.heads, -1).permute(2, 3, 0, 4, 1, 5)
        past = []
        for i, ((qkv, out), (ask, answer), feed) in enumerate(net.decoder):
            new = qkv(net.norm(x)).view(beams, 3, net.heads, 1, -1)
            seen = torch.cat([self.past[i], new[:, 1:]], 3) if self.past else new[:, 1:]
            past.append(seen)
            step = seen.shape[3]
            x += out(attend(new[:, 0], seen[:, 0], seen[:, 1], net.decoder_bias[None, :, step - 1 : step, :step]))
            x += answer(attend(ask(net.norm(x)).view(beams, net.heads, 1, -1), memory[i, 0], memory[i, 1], self.mask))
            x += net.feed(x, feed)
        self.past = past
        x = net.norm(x, torch.float32) * net.output_scale
        wanted = torch.from_numpy(tokens).to(net.device)
        if step == 1 or beams == 1:
            return (x @ net.output.index_select(0, wanted[: bounds[1]]).T).view(-1).cpu().numpy()
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pattern = torch.sparse_csr_tensor(torch.from_numpy(bounds).to(net.device), wanted, x.new_zeros(len(wanted)), (beams, len(net.output)), check_invariants=False)
        return torch.sparse.sampled_addmm(pattern, x, net.output.T, beta=0).values().cpu().numpy()

    def advance(self, parents: Ints, tokens: Ints) -> None:
        beams = torch.from_numpy(parents).to(self.net.device)
        self.rows, self.mask = self.rows.index_select(0, beams), self.mask.index_select(0, beams)
        self.past = [seen.index_select(0, beams) for seen in self.past]
        self.tokens = torch.from_numpy(tokens).to(self.net.device)


def _buckets(config: Mapping[str, Any], both_ways: bool) -> Tensor:
    """(L, L): which of the learnt position biases a query (row) gives a key (column)."""
    ahead = torch.arange(MAX_LENGTH) - torch.arange(MAX_LENGTH)[:, None]
    count = config["relative_attention_num_buckets"] // (2 if both_ways else 1)
    distance, exact = ahead.abs(), count // 2
    span = math.log(config.get("relative_attention_max_distance", 128) / exact)
    far = exact + ((distance.clamp(min=exact) / exact).log() / span * (count - exact)).long()
    return torch.where(distance < exact, distance, far.clamp(max=count - 1)) + (ahead > 0) * count * both_ways
