"""The paper's ablation: greedy, beam and trie decoding, in each label order. It needs torch."""

from collections.abc import Iterator, Sequence
from functools import partial

from tqdm import tqdm

from carmen_seq2seq.evaluation.generation import DECODINGS, PaperDecoder
from carmen_seq2seq.lookup.hints import Annotated
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.plain_text import PlainText
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.labels import NO_PLACE, POINTERS, Labels
from carmen_seq2seq.scoring.examples import Answer, Answers, Dataset, answer_of, once_each
from carmen_seq2seq.text import normalise


class LabelReader:
    """Reads what a model wrote as an answer, keeping the part of an invented label that is real."""

    def __init__(self, labels: Labels) -> None:
        self._labels = labels
        self._places = {
            slots: place for place, label in labels.by_place.items() if (slots := labels.parse(label))
        }
        self._admins = {(slots.country, slots.admin): place for slots, place in self._places.items()}

    def read(self, label: str, annotated: Annotated | PlainText | None = None) -> Answer | None:
        """`annotated` is the text that a label such as ``<NAMED_1>`` points into."""
        if NO_PLACE in label or not label.strip():
            return None
        if label in POINTERS and annotated and (readings := annotated.readings(label)):
            return answer_of(gazetteer().ids[gazetteer().reported_row(readings[0][1])])
        if (slots := self._labels.parse(label)) is None:
            return Answer("", None, None, real_levels=0)
        if slots in self._places:
            return answer_of(self._places[slots])
        if (sibling := self._admins.get((slots.country, slots.admin))) is not None:
            return Answer(slots.country, answer_of(sibling).admin, None, real_levels=2)
        return Answer(slots.country, None, None, real_levels=int((slots.country, None) in self._admins))


class Ablation:
    """One checkpoint, decoded in each of the paper's ways."""

    def __init__(self, checkpoint: Checkpoint, device: str | None = None) -> None:
        self.order = checkpoint.labels.order
        self._decoder = PaperDecoder(checkpoint, device=device)
        self._reader, self._lookup = LabelReader(checkpoint.labels), checkpoint.lookup

    def answers(self, sample: Dataset) -> Iterator[tuple[tuple[str, str], Answers]]:
        """The label order and each decoding, with its answers."""
        for decoding in tqdm(DECODINGS, f"{sample.name}, ablation", leave=False, disable=None):
            yield (self.order, decoding), once_each(sample.texts, partial(self._decode, decoding))

    def _decode(self, decoding: str, texts: Sequence[str]) -> Answers:
        annotated = (self._lookup.annotate(normalise(text)) for text in texts)
        return list(map(self._reader.read, self._decoder.labels(texts, decoding), annotated))
