"""What a run starts from: a checkpoint, a Hugging Face model, or random weights."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import torch
from tokenizers import AddedToken, Tokenizer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from carmen_seq2seq.corpus.synthetic import Generator, train_tokenizer
from carmen_seq2seq.errors import CheckpointError, OptionError
from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.model.checkpoint import TOKENIZER, Checkpoint
from carmen_seq2seq.places.labels import PLACEHOLDERS, Labels
from carmen_seq2seq.training.architecture import new_model
from carmen_seq2seq.training.settings import TrainingOptions


@dataclass(frozen=True)
class Start:
    """`reader` is a checkpoint that has only the tokenizer; `parent` is the one that is being continued."""

    model: Any
    reader: Checkpoint
    labels: Labels
    parent: Checkpoint | None


def labels_for(settings: TrainingOptions) -> Labels:
    labels = Checkpoint.open(settings.model).labels
    if settings.base or settings.from_scratch:
        return labels.in_order(settings.label_order or "reversed")
    if settings.label_order not in (None, labels.order):
        raise OptionError(
            f"this model writes {labels.order} labels; another order needs --from-scratch or --base"
        )
    return labels


def start_of(settings: TrainingOptions, labels: Labels, generator: Generator | None, work: Path) -> Start:
    """The tokenizer is kept in `work`, so that a resumed run, or another process, reads the same."""
    torch.manual_seed(settings.seed)
    checkpoint = Checkpoint.open(settings.model)
    if settings.base:
        model, tokenizer = _load_base(settings.base)
        return Start(model, _kept(work, lambda: tokenizer), labels, None)
    if not settings.from_scratch:
        return Start(
            checkpoint.load_transformers(), _kept(work, lambda: checkpoint.tokenizer), labels, checkpoint
        )
    if (size := settings.vocabulary) is None:
        reader = _kept(work, lambda: checkpoint.tokenizer)
    elif generator is None:
        raise OptionError("--vocabulary needs a synthetic corpus, whose text covers every script")
    else:
        reader = _kept(work, lambda: train_tokenizer(generator, labels, size))
    return Start(new_model(settings.size or "full", reader.tokenizer.get_vocab_size()), reader, labels, None)


def _kept(work: Path, make: Callable[[], Tokenizer]) -> Checkpoint:
    if not (work / TOKENIZER).exists():
        with atomic_write(work / TOKENIZER) as file:
            file.write(make().to_str().encode())
    return Checkpoint(work)


def _load_base(name: str) -> tuple[Any, Tokenizer]:
    """A pretrained model and its tokenizer, with a token for each placeholder."""
    try:
        model = AutoModelForSeq2SeqLM.from_pretrained(name, dtype=torch.float32, trust_remote_code=False)
        tokenizer = AutoTokenizer.from_pretrained(name, trust_remote_code=False).backend_tokenizer
    except Exception as error:  # the hub, transformers and tokenizers each have their own
        raise CheckpointError(
            f"--base {name} cannot be loaded as a seq2seq model with its tokenizer: {error}"
        ) from error
    tokenizer.add_tokens([AddedToken(placeholder, normalized=False) for placeholder in PLACEHOLDERS])
    if tokenizer.get_vocab_size() > model.get_input_embeddings().num_embeddings:
        model.resize_token_embeddings(tokenizer.get_vocab_size())
    return model, tokenizer
