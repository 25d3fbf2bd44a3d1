"""Train the tokenizer of a new model."""

import re
from itertools import islice
from typing import TYPE_CHECKING

from carmen_seq2seq.corpus.synthetic.generator import Generator
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.lookup.hints import HINT_TOKENS, annotate
from carmen_seq2seq.lookup.names import name_index
from carmen_seq2seq.model.tokenizer_file import untrained_tokenizer
from carmen_seq2seq.places.labels import NO_PLACE, POINTERS, Labels

if TYPE_CHECKING:
    from tokenizers import Tokenizer

_SPECIAL = ["<pad>", "</s>"]
_BYTES = 256
_HINT = re.compile(r"<[A-Z_0-9]+>|[A-Z]{2},")


def train_tokenizer(
    generator: Generator, labels: Labels, size: int = 16384, pairs: int = 300_000
) -> "Tokenizer":
    """Byte-level BPE in which a label's country and admin are one token each, so answers take few steps."""
    from tokenizers import AddedToken, processors, trainers
    from tokenizers import pre_tokenizers as splitters

    slots = _slot_tokens(labels)
    if size < (least := len(slots) + _BYTES + len(_SPECIAL)):
        raise OptionError(f"a vocabulary of {size} is too small: these labels need at least {least} tokens")
    tokenizer = untrained_tokenizer()
    sample = list(islice(generator.pairs(seed=0), pairs))
    answers = (labels.parse(labels.target(pair.place, pair.country)) for pair in sample[::2])
    # The model reads only the letters that the annotation leaves.
    texts = [_HINT.sub(" ", annotate(pair.text, name_index()).text) for pair in sample]
    texts += [answer.city for answer in answers if answer and answer.city]
    trainer = trainers.BpeTrainer(
        vocab_size=size - len(slots),
        special_tokens=_SPECIAL,
        initial_alphabet=splitters.ByteLevel.alphabet(),
        show_progress=False,
    )
    tokenizer.train_from_iterator(texts, trainer)
    tokenizer.add_tokens([AddedToken(slot, normalized=False) for slot in slots])
    tokenizer.post_processor = processors.TemplateProcessing(single="$A </s>", special_tokens=[("</s>", 1)])
    return tokenizer


def _slot_tokens(labels: Labels) -> list[str]:
    """Every slot of a label, with its comma, except the names of cities and counties."""
    city_at = 2 if labels.order == "reversed" else 0
    tokens = {NO_PLACE, *(label.removeprefix(NO_PLACE) for label in labels.nowhere.values())}
    for label in labels.by_place.values():
        pieces = enumerate(re.findall("[^,]+,?", label))
        tokens.update(piece for at, piece in pieces if at != city_at or piece.startswith("<"))
    tokens.update(HINT_TOKENS, POINTERS)
    return sorted(tokens)
