"""The paper's ablation: greedy, beam and trie decoding; each label order; with and without Carmen."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from carmen_seq2seq.evaluation.baselines import first_answer
from carmen_seq2seq.evaluation.generation import METHODS, PaperDecoder
from carmen_seq2seq.lookup.hints import Annotated
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.plain_text import PlainText
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.labels import NO_PLACE, POINTERS, Labels
from carmen_seq2seq.scoring.examples import Answer, Answers, Dataset, answer_of
from carmen_seq2seq.scoring.metrics import Judgement, Metrics
from carmen_seq2seq.text import normalise


@dataclass(frozen=True)
class Variant:
    order: str
    decoding: str
    after_carmen: bool
    metrics: Metrics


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

    def answers(self, texts: Sequence[str]) -> Iterator[tuple[str, Answers]]:
        distinct = list(dict.fromkeys(texts))
        annotated = [self._lookup.annotate(normalise(text)) for text in distinct]
        for method in METHODS:
            found = dict(
                zip(
                    distinct,
                    map(self._reader.read, self._decoder.labels(distinct, method), annotated),
                    strict=True,
                )
            )
            yield method, [found[text] for text in texts]


def variants(
    sample: Dataset, order: str, decoding: str, answers: Answers, carmen: Answers, seed: int
) -> list[Variant]:
    """One decoding's scores alone and behind Carmen's rules."""
    return [
        Variant(order, decoding, after_carmen, Judgement(sample.truths, chosen).metrics(seed))
        for after_carmen, chosen in ((False, answers), (True, first_answer(carmen, answers)))
    ]
