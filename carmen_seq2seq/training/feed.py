"""Turn a source's pairs into batches, in worker processes where the device is fast enough to need them."""

import gc
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, takewhile
from typing import TypeVar

from tokenizers import Tokenizer
from torch.utils.data import DataLoader, Dataset

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.training.data import TrainingPlan
from carmen_seq2seq.training.objective import can_pack
from carmen_seq2seq.training.packing import BatchShape, PackedBatch, Tokens, pack
from carmen_seq2seq.training.start import Start

Key = TypeVar("Key")


class Batches(Dataset[PackedBatch]):
    """A run's batches by number. With `fixed_shape` they all have the same, as compiled code needs."""

    def __init__(self, plan: TrainingPlan, start: Start, *, fixed_shape: bool) -> None:
        self._sampler, self._labels, self._encode = plan.sampler, start.labels, start.reader.encode
        self._start_token = start.model.config.decoder_start_token_id
        tokenizer = start.reader.tokenizer
        self._places = _tokenised(start.labels.by_place, tokenizer)
        self._nowhere = _tokenised(start.labels.nowhere, tokenizer)
        # A correction to "no place" comes with no guess at a country, so only its opening is taught.
        columns = zip(*self._nowhere.values(), strict=False)
        self._nowhere[""] = [column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)]

        self._layout = self._loose_layout = None
        if can_pack(start.model):
            sample = self._tokenise(plan.typical)
            layout = BatchShape.fitting(*sample, max(map(len, self._places.values())))
            self._loose_layout = layout
            self._layout = layout.with_rows_for(*sample) if fixed_shape else layout

    def __getitem__(self, number: int) -> PackedBatch:
        pairs, taught = self._sampler.draw(number)
        return pack(*self._tokenise(pairs), taught, self._start_token, self._layout)

    def of(self, pairs: Sequence[Pair], size: int = 96) -> list[PackedBatch]:
        """Other pairs, such as those for validation, with none left out."""
        chunks = (self._tokenise(pairs[first : first + size]) for first in range(0, len(pairs), size))
        return [pack(*chunk, size, self._start_token, self._loose_layout) for chunk in chunks]

    def _tokenise(self, pairs: Sequence[Pair]) -> tuple[Tokens, Tokens]:
        places, nowhere, labelled = self._places, self._nowhere, self._labels.labelled
        targets = [
            nowhere[country] if place is None else places[labelled(place)] for _, place, country in pairs
        ]
        return self._encode([pair.text for pair in pairs]), targets


def _tokenised(labels: Mapping[Key, str], tokenizer: Tokenizer) -> dict[Key, list[int]]:
    encodings = tokenizer.encode_batch_fast(list(labels.values()))
    return {key: encoding.ids for key, encoding in zip(labels, encodings, strict=True)}


def load(batches: Batches, first: int, stride: int, *, workers: int, pin: bool) -> Iterator[PackedBatch]:
    """Batches `first`, `first + stride` and so on, without end. Workers start at once."""
    loader = DataLoader(
        batches,
        batch_size=None,
        sampler=count(first, stride),
        num_workers=workers,
        pin_memory=pin,
        prefetch_factor=4 if workers else None,
        worker_init_fn=_stop_collecting,
    )
    return iter(loader)


def _stop_collecting(worker: int) -> None:
    """Keep the collector off what a worker inherits: it would scan millions of names, and so copy them."""
    gc.freeze()
    gc.set_threshold(100_000)
