"""The loss of a batch, and the share of its pairs that the model gets right."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import torch
from torch import Tensor
from torch.nn import functional

from carmen_seq2seq.model.trie import LabelTrie
from carmen_seq2seq.training.packing import IGNORED, PackedBatch
from carmen_seq2seq.training.trie_loss import TrieLoss

REPLAY_WEIGHT = 4.0
"""What a replayed token counts for, beside a taught one."""


class Score(NamedTuple):
    """Cross-entropy per token, and the share of pairs whose every token is the model's first choice."""

    loss: float
    exact: float


def can_pack(model: Any) -> bool:
    """Pairs can share a row where positions are relative and the logits are unscaled, as in mT5."""
    return bool(model.config.model_type == "mt5")


def logits_of(model: Any, source: Tensor, target: Tensor) -> Tensor:
    """(rows, target width, vocabulary), for the planes of a `PackedBatch`."""
    if can_pack(model):
        return model.lm_head(states_of(model, source, target))
    tokens, previous = source[0].long(), target[2].long()
    return model(tokens, attention_mask=source[1] > 0, decoder_input_ids=previous, use_cache=False).logits


def states_of(model: Any, source: Tensor, target: Tensor) -> Tensor:
    """(rows, target width, model width): the decoder's output, for a model that `can_pack`."""
    (tokens, source_pair), (target_pair, previous) = source.long(), target[1:3].long()

    def within_pair(queries: Tensor, keys: Tensor) -> Tensor:
        return torch.where(queries[:, None, :, None] == keys[:, None, None, :], 0.0, -1e9)

    width = previous.shape[1]
    future = torch.full((width, width), -1e9, device=previous.device).triu(1)
    memory = model.encoder(input_ids=tokens, attention_mask=within_pair(source_pair, source_pair))
    states = model.decoder(
        input_ids=previous,
        attention_mask=within_pair(target_pair, target_pair) + future,
        encoder_hidden_states=memory.last_hidden_state,
        encoder_attention_mask=within_pair(target_pair, source_pair),
        use_cache=False,
    )
    return states.last_hidden_state


def _cross_entropy(model: Any, source: Tensor, target: Tensor) -> Tensor:
    logits = logits_of(model, source, target).flatten(0, 1).float()
    return functional.cross_entropy(logits, target[0].flatten().long(), ignore_index=IGNORED)


class Objective(torch.nn.Module):
    """Cross-entropy. With a `teacher`, replayed pairs are pulled towards its answers, not their labels.

    Labels would go on teaching, and a few thousand of them are a poor picture of the world. The
    teacher's answers pull only where the model has moved. With a `trie`, the loss is `TrieLoss`.
    """

    def __init__(
        self, model: Any, *, teacher: Any = None, trie: LabelTrie | None = None, compiled: bool = False
    ) -> None:
        super().__init__()
        if can_pack(model):
            # At these lengths, compiled plain attention needs no fused kernel, and takes any mask.
            for each in filter(None, (model, teacher)):
                for stack in (each.encoder, each.decoder):
                    stack.set_attn_implementation("eager")
                    if each.config.dense_act_fn == "gelu_new":  # the same function, in one operation
                        for block in stack.block:
                            block.layer[-1].DenseReluDense.act = torch.nn.GELU("tanh")
        self.model = model.train()
        self.teacher = teacher and teacher.eval().requires_grad_(False)
        self._trie_loss = TrieLoss(trie) if trie else None
        self._states = torch.compile(states_of, dynamic=False) if compiled else states_of
        self._plain_loss = torch.compile(_cross_entropy, dynamic=False) if compiled else _cross_entropy

    def forward(self, source: Tensor, target: Tensor) -> Tensor:
        if self._trie_loss is not None:
            return self._trie_loss(
                self._states(self.model, source, target), self.model.lm_head.weight, target
            )
        if self.teacher is None:
            return self._plain_loss(self.model, source, target)
        replayed = target[3].flatten().bool()
        with torch.no_grad():
            wanted = logits_of(self.teacher, source, target).flatten(0, 1).float().softmax(-1)
            wanted *= REPLAY_WEIGHT * replayed[:, None]
            labels = target[0].flatten().long()
            taught = (~replayed & (labels != IGNORED)).nonzero()[:, 0]
            wanted[taught, labels[taught]] = 1
        logits = logits_of(self.model, source, target).flatten(0, 1).float()
        return functional.cross_entropy(logits, wanted, reduction="sum") / (labels != IGNORED).sum()

    @torch.no_grad()
    def score(self, batches: Iterable[PackedBatch]) -> Score:
        self.model.eval()
        loss = tokens = pairs = wrong = 0.0
        for batch in batches:
            logits = logits_of(self.model, batch.source, batch.target).flatten(0, 1).float()
            labels, pair = batch.target[:2].flatten(1).long()
            loss += functional.cross_entropy(logits, labels, ignore_index=IGNORED, reduction="sum").item()
            tokens += (labels != IGNORED).sum().item()
            wrong += len(pair[(logits.argmax(-1) != labels) & (labels != IGNORED)].unique())
            pairs += batch.pairs
        self.model.train()
        return Score(loss / tokens, 1 - wrong / pairs)
