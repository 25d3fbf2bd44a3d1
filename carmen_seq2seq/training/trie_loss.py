"""Cross-entropy over the tokens that the trie allows, as in the search. It is far cheaper than over all."""

import torch
from torch import Tensor
from torch.nn import functional

from carmen_seq2seq.model.trie import ROOT, LabelTrie
from carmen_seq2seq.training.packing import IGNORED

FULL_SOFTMAX_EVERY = 23
"""One position in this many is scored over all tokens, so that the model also works without the trie."""
FULL_SOFTMAX_WEIGHT = 0.1


class TrieLoss(torch.nn.Module):
    token: Tensor
    first_child: Tensor
    child_count: Tensor

    def __init__(self, trie: LabelTrie) -> None:
        super().__init__()
        for name in ("token", "first_child", "child_count"):
            self.register_buffer(name, torch.from_numpy(getattr(trie, name)), persistent=False)
        self._first_tokens = slice(trie.first_child[ROOT], trie.first_child[ROOT] + trie.child_count[ROOT])

    def forward(self, states: Tensor, table: Tensor, target: Tensor) -> Tensor:
        """The mean loss of the decoder's `states`, given its output `table` and a batch's `target` planes."""
        is_scored = target[0] != IGNORED
        states, wanted, node = (
            states[is_scored].float(),
            target[0][is_scored].long(),
            target[4][is_scored].long(),
        )
        sampled = slice(None, None, FULL_SOFTMAX_EVERY)
        full = functional.cross_entropy(states[sampled] @ table.T, wanted[sampled])
        with torch.autocast(states.device.type, enabled=False):
            return self.within_trie(states, table, wanted, node) / len(node) + FULL_SOFTMAX_WEIGHT * full

    def within_trie(self, states: Tensor, table: Tensor, wanted: Tensor, node: Tensor) -> Tensor:
        """The summed loss of writing the token `wanted` at each `node`."""
        # All first tokens share their choices, so they take one matrix product. The rest are a flat list.
        is_first = node == ROOT
        is_later = ~is_first & (self.child_count[node] > 1)
        counts, later = self.child_count[node[is_later]], states[is_later]
        owner = torch.repeat_interleave(counts)
        shift = self.first_child[node[is_later]] - (counts.cumsum(0) - counts)
        choices = self.token[torch.arange(len(owner), device=node.device) + shift[owner]]
        is_open = is_first | is_later
        tokens = [self.token[self._first_tokens], choices, wanted[is_open]]
        first_rows, choice_rows, wanted_rows = table.index_select(0, torch.cat(tokens)).split(
            list(map(len, tokens))
        )

        logits = (later.index_select(0, owner) * choice_rows).sum(1)
        top = logits.new_zeros(len(later)).scatter_reduce(
            0, owner, logits.detach(), "amax", include_self=False
        )
        totals = logits.new_zeros(len(later)).index_add(0, owner, (logits - top[owner]).exp())
        normalisers = (totals.log() + top).sum() + (states[is_first] @ first_rows.T).logsumexp(1).sum()
        return normalisers - (states[is_open] * wanted_rows).sum()
