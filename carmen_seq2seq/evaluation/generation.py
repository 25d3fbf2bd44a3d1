"""The paper's own decoding, with transformers' ``generate``.

It is the subject of the decoding ablation and the baseline of the speed benchmark.
"""

from collections.abc import Sequence
from typing import Any

import torch

from carmen_seq2seq.model.beam import BEAMS
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.loaded import checkpoint_trie
from carmen_seq2seq.model.transformers_network import padded_batch, usable_device
from carmen_seq2seq.text import normalise

DECODINGS = ("greedy", "beam", "trie")
MAX_LABEL_TOKENS = 64


class PaperDecoder:
    """Writes one label for each text: greedily, with 16 beams, or with 16 beams kept inside the trie."""

    def __init__(self, checkpoint: Checkpoint, *, batch_size: int = 32, device: str | None = None) -> None:
        self._checkpoint, self._batch_size = checkpoint, batch_size
        self._model = checkpoint.load_transformers().to(usable_device(device))
        self._eos: int = self._model.config.eos_token_id
        self._trie, self._real = checkpoint_trie(checkpoint), checkpoint.labels.texts()
        # Labels are ranked by their probability, with no reward for length. That also lets a
        # search end as soon as no open beam can win.
        beams = {"num_beams": BEAMS, "length_penalty": 0.0}
        self._options: dict[str, dict[str, Any]] = {
            "greedy": {},
            "beam": beams,
            "trie": {**beams, "prefix_allowed_tokens_fn": self._allowed},
        }

    def labels(self, texts: Sequence[str], decoding: str = "trie") -> list[str]:
        """What the model writes for each text. Only with ``trie`` is that sure to be a real label."""
        annotate = self._checkpoint.lookup.annotate
        inputs = self._checkpoint.encode([annotate(normalise(text)).text for text in texts])
        by_length = sorted(range(len(inputs)), key=lambda row: len(inputs[row]))
        outputs: dict[int, list[int]] = {}
        for start in range(0, len(inputs), self._batch_size):
            rows = by_length[start : start + self._batch_size]
            outputs.update(zip(rows, self._generate([inputs[row] for row in rows], decoding), strict=True))
        return [self._label(outputs[row]) for row in range(len(inputs))]

    @torch.inference_mode()
    def _generate(self, inputs: list[list[int]], decoding: str) -> list[list[int]]:
        """The best token sequence for each input, without its EOS."""
        ids, mask = padded_batch(inputs, self._model.device)
        sequences = self._model.generate(
            input_ids=ids,
            attention_mask=mask,
            do_sample=False,
            max_new_tokens=MAX_LABEL_TOKENS,
            **self._options[decoding],
        )
        return [row[: row.index(self._eos)] if self._eos in row else row for row in sequences[:, 1:].tolist()]

    def _label(self, tokens: list[int]) -> str:
        # A tokenizer need not give back the text that it was given, so real labels are looked up.
        if (number := self._trie.label_of([*tokens, self._eos])) is not None:
            return self._real[number]
        return self._checkpoint.tokenizer.decode(tokens, skip_special_tokens=False)

    def _allowed(self, _text: int, prefix: torch.Tensor) -> list[int]:
        # `generate` also asks about beams that have ended or died, and refuses an empty answer.
        return self._trie.next_tokens(prefix[1:].tolist()) or [self._eos]
