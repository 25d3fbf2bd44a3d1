"""Cross-entropy over the tokens that the trie allows, as in the search. It is far cheaper than over all."""

import torch
from torch import Tensor
from torch.nn import functional

from carmen_seq2seq.model.trie import LabelTrie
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
        is_open = self.child_count[node] > 1
        nodes, of_position = node[is_open].unique(return_inverse=True)
        counts = self.child_count[nodes]
        owner = torch.repeat_interleave(counts)
        shift = self.first_child[nodes] - (counts.cumsum(0) - counts)
        choices = self.token[torch.arange(len(owner), device=node.device) + shift[owner]]
        # One matrix product scores every token that any position may write.
        tokens, column = choices.unique(return_inverse=True)
        barred = states.new_full((len(nodes), len(tokens)), -1e9).index_put_(
            (owner, column), states.new_zeros(())
        )
        logits = states[is_open] @ table[tokens].T + barred[of_position]
        return functional.cross_entropy(logits, torch.searchsorted(tokens, wanted[is_open]), reduction="sum")
