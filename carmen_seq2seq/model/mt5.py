"""A forward pass of our own for the mT5 architecture.

The encoder sees no padding, the decoder caches its keys and values, and only the tokens that the
trie allows get a logit. Shapes: T tokens, B texts or beams, L tokens a text, H heads of size K.
"""

import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby
from typing import Any, NamedTuple

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from carmen_seq2seq.model.kernels import Precision, Projection, Update, Use, kernels_for
from carmen_seq2seq.model.network import Ints

MAX_LENGTH = 128
FEW = 64
"""Up to this many rows of attention scores, one fused call beats several quicker ones."""


class Attention(NamedTuple):
    project: Projection
    update: Update


class FeedForward(NamedTuple):
    gate: Projection
    project: Projection
    update: Update

    def __call__(self, x: Tensor, normed: Tensor) -> None:
        self.update(x, self.gate(normed).mul_(self.project(normed)))


class MT5Network:
    def __init__(
        self,
        config: Mapping[str, Any],
        weights: Mapping[str, Tensor],
        device: torch.device,
        precision: Precision,
        twin: "MT5Network | None" = None,
    ) -> None:
        """A network with a `twin`, the same model in a lower precision, only checks its close calls."""
        self.device, self.heads, self.start_token = (
            device,
            config["num_heads"],
            config["decoder_start_token_id"],
        )
        # On a CPU the encoder takes as many tokens at a time as stay in the cache.
        self.batch_tokens, self._encoder_tokens = (1536, 384) if device.type == "cpu" else (1 << 16, 1 << 16)
        self.kernels = kernels = kernels_for(
            precision, device, config["d_model"], config["layer_norm_epsilon"], lean=twin is not None
        )

        def weight(name: str) -> Tensor:
            # A copy, since the file is mapped and may be rewritten while we run.
            return weights[f"{name}.weight"].to(device, torch.float32, copy=True)

        def projection(at: str, names: Sequence[str], use: Use = "attention") -> Projection:
            norm = weight(f"{at.rpartition('.')[0]}.layer_norm")
            return kernels.projection(torch.cat([weight(f"{at}.{name}") for name in names]) * norm, use)

        def attention(at: str, names: str) -> Attention:
            return Attention(projection(at, names), kernels.update(weight(f"{at}.o")))

        def feed_forward(layer: str) -> FeedForward:
            at = f"{layer}.DenseReluDense"
            gate, project = projection(at, ["wi_0"], "gate"), projection(at, ["wi_1"], "value")
            return FeedForward(gate, project, kernels.update(weight(f"{at}.wo")))

        blocks = [f"encoder.block.{i}.layer" for i in range(config["num_layers"])]
        self._encoder = [
            (attention(f"{at}.0.SelfAttention", "qkv"), feed_forward(f"{at}.1")) for at in blocks
        ]
        blocks = [f"decoder.block.{i}.layer" for i in range(config["num_decoder_layers"])]
        self.decoder = [
            (
                attention(f"{at}.0.SelfAttention", "qkv"),
                attention(f"{at}.1.EncDecAttention", "q"),
                feed_forward(f"{at}.2"),
            )
            for at in blocks
        ]
        memory = torch.cat([weight(f"{at}.1.EncDecAttention.{name}") for at in blocks for name in "kv"])
        self._memory = kernels.projection(memory * weight("encoder.final_layer_norm"), "attention")
        self._embedding: Tensor = twin._embedding if twin else weight("shared")
        own_output = "lm_head.weight" in weights
        self.output: Tensor = twin.output if twin else weight("lm_head") if own_output else self._embedding
        self.output_scale = weight("decoder.final_layer_norm") * config["d_model"] ** 0.5
        bias = "block.0.layer.0.SelfAttention.relative_attention_bias"
        self._encoder_bias, self.decoder_bias = (
            weight(f"{stack}.{bias}")[_buckets(config, stack == "encoder")]
            .permute(2, 0, 1)
            .contiguous()[None]
            for stack in ("encoder", "decoder")
        )
        with warnings.catch_warnings():  # torch says once that sparse tensors are in beta and unchecked
            warnings.simplefilter("ignore")
            torch.sparse_csr_tensor([0, 1], [0], [1.0], check_invariants=False)

    def embed(self, ids: Tensor) -> Tensor:
        return self.kernels.rotated(self._embedding.index_select(0, ids))

    def start(self, inputs: Sequence[list[int]]) -> "MT5Decoder":
        ids = torch.from_numpy(np.fromiter(chain.from_iterable(inputs), np.int64)).to(self.device)
        lengths = list(map(len, inputs))
        memory: list[Tensor] = []
        for groups in self._passes(lengths):
            size = sum(count * length for count, length in groups)
            memory += self._encode(ids[:size], groups)
            ids = ids[size:]
        return MT5Decoder(self, memory[0] if len(inputs) == 1 else _padded(memory), lengths)

    def _passes(self, lengths: list[int]) -> Iterator[list[tuple[int, int]]]:
        """Cut sorted texts into passes of the encoder, each a list of (how many texts, their length)."""
        groups: list[tuple[int, int]] = []
        room = self._encoder_tokens
        for length, same in groupby(lengths):
            left = len(list(same))
            while left:
                if room < length:
                    yield groups
                    groups, room = [], self._encoder_tokens
                count = min(left, room // length)
                groups.append((count, length))
                left, room = left - count, room - count * length
        yield groups

    def _encode(self, ids: Tensor, groups: list[tuple[int, int]]) -> list[Tensor]:
        """For each group, every decoder layer's keys and values: (2 * layers, B, H, L, K)."""
        norm, x = self.kernels.norm, self.embed(ids)
        sizes = [count * length for count, length in groups]
        biases = [self._encoder_bias[..., :length, :length] for _, length in groups]

        def by_head(rows: Tensor, parts: int) -> list[Tensor]:
            split = zip(rows.split_with_sizes(sizes), groups, strict=True)
            return [part.view(*group, parts, self.heads, -1).permute(2, 0, 3, 1, 4) for part, group in split]

        for attention, feed_forward in self._encoder:
            qkv = by_head(attention.project(norm(x)), 3)
            mixed = [attend(bias, *parts.unbind()) for parts, bias in zip(qkv, biases, strict=True)]
            attention.update(x, torch.cat(mixed) if len(mixed) > 1 else mixed[0])
            feed_forward(x, norm(x))
        return by_head(self._memory(norm(x)), 2 * len(self.decoder))


def attend(bias: Tensor, queries: Tensor, keys: Tensor, values: Tensor) -> Tensor:
    """From (B, H, L, K) each to (B * L, H * K)."""
    texts, heads, length, _ = queries.shape
    if texts * heads * length <= FEW:
        mixed = torch.nn.functional.scaled_dot_product_attention(
            queries, keys, values, bias.to(keys.dtype), scale=1.0
        )
    else:
        scores = torch.add(bias, queries @ keys.mT)
        # A softmax along so short a last axis is not vectorised, so it runs along the first.
        shares = scores.view(-1, keys.shape[2]).T.contiguous().softmax(0).T
        mixed = shares.contiguous().to(values.dtype).view(scores.shape) @ values
    return mixed.transpose(1, 2).reshape(texts * length, -1)


class MT5Decoder:
    def __init__(self, network: MT5Network, memory: Tensor, lengths: list[int]) -> None:
        self._network = network
        self._memory = memory
        padding = np.where(np.arange(lengths[-1]) < np.array(lengths)[:, None], 0, -np.inf).astype(np.float32)
        self._mask = self._tensor(padding[:, None, None])
        self._tokens = self._tensor(np.full(len(lengths), network.start_token))
        self._past: list[Tensor] = []
        self._step = 0

    def _tensor(self, array: np.ndarray) -> Tensor:
        return torch.from_numpy(array).to(self._network.device)

    def logits(self, bounds: Ints, tokens: Ints) -> NDArray[np.float32]:
        network, step, beams = self._network, self._step, len(bounds) - 1
        norm, x = network.kernels.norm, network.embed(self._tokens)
        bias, memory = network.decoder_bias[..., step : step + 1, : step + 1], self._memory.unbind()
        for i, (own, source, feed_forward) in enumerate(network.decoder):
            qkv = own.project(norm(x)).view(beams, 3, network.heads, 1, -1).transpose(0, 1)
            if step:
                self._past[i] = torch.cat([self._past[i], qkv[1:]], 3)
                own.update(x, attend(bias, qkv[0], *self._past[i].unbind()))
            else:  # the first token attends to itself alone
                self._past.append(qkv[1:])
                own.update(x, qkv[2].clone(memory_format=torch.contiguous_format).view(beams, -1))
            queries = source.project(norm(x)).view(beams, network.heads, 1, -1)
            source.update(x, attend(self._mask, queries, memory[2 * i], memory[2 * i + 1]))
            feed_forward(x, norm(x))
        x = network.kernels.rotated(x.div_(network.kernels.lengths(x))).mul_(network.output_scale)
        if not step or beams == 1:  # every beam has the same choices
            logits = (x @ network.output.index_select(0, self._tensor(tokens[: bounds[1]])).T).view(-1)
        else:
            places = self._tensor(bounds), self._tensor(tokens), x.new_zeros(len(tokens))
            wanted = torch.sparse_csr_tensor(*places, (beams, len(network.output)), check_invariants=False)
            logits = torch.sparse.sampled_addmm(wanted, x, network.output.T).values()
        return logits.cpu().numpy()

    def advance(self, parents: Ints, tokens: Ints) -> None:
        if not np.array_equal(parents, np.arange(len(self._mask))):
            beams = self._tensor(parents)
            self._memory, self._mask = self._memory.index_select(1, beams), self._mask.index_select(0, beams)
            self._past = [seen.index_select(1, beams) for seen in self._past]
        self._tokens = self._tensor(tokens)
        self._step += 1


def _padded(groups: list[Tensor]) -> Tensor:
    """Join (parts, B, H, L, K) tensors of growing L along B."""
    parts, _, heads, longest, size = groups[-1].shape
    counts = [group.shape[1] for group in groups]
    joined = groups[0].new_empty(parts, sum(counts), heads, longest, size)
    for rows, group in zip(joined.split_with_sizes(counts, 1), groups, strict=True):
        rows[..., : group.shape[3], :] = group
        rows[..., group.shape[3] :, :] = 0
    return joined


def _buckets(config: Mapping[str, Any], both_ways: bool) -> Tensor:
    """(L, L): which of the learnt position biases a query (row) gives a key (column)."""
    ahead = torch.arange(MAX_LENGTH) - torch.arange(MAX_LENGTH)[:, None]
    count = config["relative_attention_num_buckets"] // (2 if both_ways else 1)
    distance, exact = ahead.abs(), count // 2
    span = math.log(config.get("relative_attention_max_distance", 128) / exact)
    far = exact + ((distance.clamp(min=exact) / exact).log() / span * (count - exact)).long()
    return torch.where(distance < exact, distance, far.clamp(max=count - 1)) + (ahead > 0) * count * both_ways
