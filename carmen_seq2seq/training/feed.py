"""Turn a source's pairs into batches, in worker processes where the device is fast enough to need them."""

import gc
from collections.abc import Iterator, Sequence
from functools import cache, partial
from itertools import count, takewhile

from torch.utils.data import DataLoader, Dataset

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.model.loaded import label_trie
from carmen_seq2seq.model.tokenizer_file import token_ids
from carmen_seq2seq.model.trie import stored_sequences
from carmen_seq2seq.places.labels import NO_PLACE
from carmen_seq2seq.training.data import TrainingPlan
from carmen_seq2seq.training.objective import can_pack
from carmen_seq2seq.training.packing import BatchShape, PackedBatch, Tokens, pack
from carmen_seq2seq.training.start import Start


class Batches(Dataset[PackedBatch]):
    """A run's batches by number. With `fixed_shape` they all have the same, as compiled code needs."""

    def __init__(self, plan: TrainingPlan, start: Start, *, fixed_shape: bool) -> None:
        self._sampler, self._labels, self._lookup = plan.sampler, start.labels, start.lookup
        self._encode = partial(token_ids, start.reader.tokenizer, kept=start.lookup.kept_tokens)
        self._start_token = start.model.config.decoder_start_token_id
        texts = start.labels.texts()
        tokens = token_ids(start.reader.tokenizer, texts)
        self._tokens = dict(zip(texts, tokens, strict=True))
        self.trie = label_trie(start.labels, stored_sequences(tokens))
        self._nodes = cache(lambda label: (self.trie.path(self._tokens[label]) or [])[:-1])
        # A correction to "no place" comes with no guess at a country, so only its opening is taught.
        columns = zip(*map(self._tokens.__getitem__, start.labels.nowhere.values()), strict=False)
        self._tokens[NO_PLACE] = [
            column[0] for column in takewhile(lambda column: len(set(column)) == 1, columns)
        ]

        self._shape = self._loose_shape = None
        if can_pack(start.model):
            sample = self._tokenise(plan.typical)[:2]
            self._loose_shape = BatchShape.fitting(*sample, max(map(len, tokens)))
            self._shape = self._loose_shape.with_rows_for(*sample) if fixed_shape else self._loose_shape

    def __getitem__(self, number: int) -> PackedBatch:
        return self._packed(*self._sampler.draw(number), self._shape)

    def of(self, pairs: Sequence[Pair], size: int = 96) -> list[PackedBatch]:
        """Other pairs, such as those for validation, with none left out."""
        starts = range(0, len(pairs), size)
        return [self._packed(pairs[first : first + size], size, self._loose_shape) for first in starts]

    def _packed(self, pairs: Sequence[Pair], taught: int, shape: BatchShape | None) -> PackedBatch:
        sources, targets, nodes = self._tokenise(pairs)
        return pack(sources, targets, taught, self._start_token, shape, nodes)

    def _tokenise(self, pairs: Sequence[Pair]) -> tuple[Tokens, Tokens, Tokens]:
        texts, labels = zip(*map(self._example, pairs), strict=True)
        return self._encode(texts), [self._tokens[label] for label in labels], list(map(self._nodes, labels))

    def _example(self, pair: Pair) -> tuple[str, str]:
        """What the model reads, and what it should write."""
        text, place, country = pair
        annotated = self._lookup.annotate(text)
        if place is None:
            return annotated.text, self._labels.nowhere.get(country, NO_PLACE)
        return annotated.text, annotated.label_for(place, self._labels)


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
