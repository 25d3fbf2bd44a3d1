"""Any Hugging Face seq2seq model, run by transformers on any torch device."""

import inspect
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.model.network import Ints


def usable_device(name: str | None) -> torch.device:
    try:
        return torch.zeros(1, device=name or "cpu").device
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).splitlines()[0]
        raise OptionError(f"device {name!r} cannot be used ({cause}): leave it out to use the CPU") from error


def padded_batch(inputs: Sequence[list[int]], device: torch.device) -> tuple[torch.Tensor, torch.Tensor]:
    """Token sequences as ids and an attention mask, each (texts, tokens)."""
    rows = [torch.tensor(tokens) for tokens in inputs]
    ids = torch.nn.utils.rnn.pad_sequence(rows, batch_first=True, padding_value=-1).to(device)
    return ids.clamp(min=0), (ids >= 0).long()


@contextmanager
def _inference(device: torch.device) -> Iterator[None]:
    """No gradients, and full precision even if the host program has turned autocast on."""
    with torch.inference_mode(), torch.autocast(device.type, enabled=False):
        yield


class TransformersNetwork:
    def __init__(self, model: Any) -> None:
        self._model = model
        self.batch_tokens = 256 if model.device.type == "cpu" else 16_384

    def start(self, inputs: Sequence[list[int]]) -> "TransformersDecoder":
        return TransformersDecoder(self._model, inputs)


class TransformersDecoder:
    def __init__(self, model: Any, inputs: Sequence[list[int]]) -> None:
        self._model = model
        ids, self._mask = padded_batch(inputs, model.device)
        with _inference(model.device):
            self._memory = model.get_encoder()(input_ids=ids, attention_mask=self._mask)[0]
        self._tokens = torch.full((len(inputs),), model.config.decoder_start_token_id, device=model.device)
        self._cache: Any = None
        # transformers renamed the argument, and the output's field, during version 5.
        self._cache_name = (
            "cache" if "cache" in inspect.signature(model.forward).parameters else "past_key_values"
        )

    def logits(self, bounds: Ints, tokens: Ints) -> NDArray[np.float32]:
        with _inference(self._model.device):
            output = self._model(
                encoder_outputs=(self._memory,),
                attention_mask=self._mask,
                decoder_input_ids=self._tokens[:, None],
                use_cache=True,
                **{self._cache_name: self._cache},
            )
        self._cache = output[self._cache_name]
        beams = np.arange(len(bounds) - 1).repeat(np.diff(bounds))
        return output.logits[beams, 0, tokens].float().cpu().numpy()

    def advance(self, parents: Ints, tokens: Ints) -> None:
        beams = torch.from_numpy(parents).to(self._model.device)
        with _inference(self._model.device):
            self._cache.reorder_cache(beams)
        self._memory, self._mask = self._memory[beams], self._mask[beams]
        self._tokens = torch.from_numpy(tokens).to(self._model.device)
