"""The paper's own decoding, with transformers' ``generate``.

It is the subject of the decoding ablation and the baseline of the speed benchmark.
"""

from collections.abc import Sequence
from typing import Any, Literal

import torch

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.loaded import checkpoint_trie
from carmen_seq2seq.text import normalise

Decoding = Literal["greedy", "beam", "trie"]
DECODINGS: tuple[Decoding, ...] = ("greedy", "beam", "trie")
BEAMS = 16
MAX_LABEL_TOKENS = 64


class PaperDecoder:
    """Writes one label for each text: greedily, with 16 beams, or with 16 beams kept inside the trie."""

    def __init__(self, checkpoint: Checkpoint, *, batch_size: int = 32, device: str | None = None) -> None:
        if batch_size < 1:
            raise OptionError(f"batch_size must be 1 or more, not {batch_size}")
        self._checkpoint = checkpoint
        self._batch_size = batch_size
        self._model = checkpoint.load_transformers().to(device or "cpu").eval()
        self._pad: int = self._model.config.pad_token_id
        self._eos: int = self._model.config.eos_token_id
        self._trie = checkpoint_trie(checkpoint)

    def labels(self, texts: Sequence[str], decoding: Decoding = "trie") -> list[str]:
        """What the model writes for each text. Only with ``trie`` is that sure to be a real label."""
        real = self._checkpoint.labels.texts()
        decode = self._checkpoint.tokenizer.decode
        # A tokenizer need not give back the text that it was given, so real labels are looked up.
        return [
            decode(tokens[:-1] if tokens[-1] == self._eos else tokens, skip_special_tokens=False)
            if (number := self._trie.label_of(tokens)) is None
            else real[number]
            for tokens in self.tokens(texts, decoding)
        ]

    def tokens(self, texts: Sequence[str], decoding: Decoding = "trie") -> list[list[int]]:
        """The best token sequence for each text, with its EOS. Texts of like length share a batch."""
        if decoding not in DECODINGS:
            raise OptionError(f"decoding must be one of {', '.join(DECODINGS)}, not {decoding!r}")
        inputs = self._checkpoint.encode(
            [self._checkpoint.lookup.annotate(normalise(text)).text for text in texts]
        )
        order = sorted(range(len(inputs)), key=lambda row: len(inputs[row]))
        outputs: dict[int, list[int]] = {}
        for start in range(0, len(order), self._batch_size):
            rows = order[start : start + self._batch_size]
            outputs.update(zip(rows, self._generate([inputs[row] for row in rows], decoding), strict=True))
        return [outputs[row] for row in range(len(inputs))]

    @torch.inference_mode()
    def _generate(self, inputs: list[list[int]], decoding: Decoding) -> list[list[int]]:
        width = max(map(len, inputs))
        ids = [[*tokens, *[self._pad] * (width - len(tokens))] for tokens in inputs]
        mask = [[column < len(tokens) for column in range(width)] for tokens in inputs]
        options: dict[str, Any] = {}
        if decoding != "greedy":
            # Labels are ranked by their probability, with no reward for length. That also lets a
            # search end as soon as no open beam can win.
            options.update(num_beams=BEAMS, length_penalty=0.0)
        if decoding == "trie":
            options.update(prefix_allowed_tokens_fn=self._allowed)
        sequences = self._model.generate(
            input_ids=torch.tensor(ids, device=self._model.device),
            attention_mask=torch.tensor(mask, dtype=torch.long, device=self._model.device),
            do_sample=False,
            max_new_tokens=MAX_LABEL_TOKENS,
            **options,
        )
        written = sequences[:, 1:].tolist()
        return [row[: row.index(self._eos) + 1] if self._eos in row else row for row in written]

    def _allowed(self, _text: int, prefix: torch.Tensor) -> list[int]:
        # `generate` also asks about beams that have ended or died, and refuses an empty answer.
        return self._trie.next_tokens(prefix[1:].tolist()) or [self._eos]
