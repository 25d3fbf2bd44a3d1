"""What a run starts from: a checkpoint, a Hugging Face model, or random weights."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import torch
from tokenizers import AddedToken, Tokenizer
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer

from carmen_seq2seq.corpus.synthetic import train_tokenizer
from carmen_seq2seq.errors import CheckpointError, OptionError
from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.lookup.lookup import Lookup
from carmen_seq2seq.model.checkpoint import TOKENIZER, Checkpoint
from carmen_seq2seq.model.plain_text import NoLookup
from carmen_seq2seq.places.labels import PLACEHOLDERS, Labels, carmen_labels
from carmen_seq2seq.training.architecture import new_model
from carmen_seq2seq.training.data import Data
from carmen_seq2seq.training.settings import TrainingOptions
from carmen_seq2seq.training.workspace import Workspace

WELL_KNOWN_CITIES = 300
"""A new model learns to spell out this many cities, for texts where the look-up finds no name."""
LEAST_USERS = 3
"""A text that fewer users share may be a handle or an address, and must not be listed in a model."""


@dataclass(frozen=True)
class Start:
    """`reader` is a checkpoint that has only the tokenizer; `parent` is the one that is being continued.

    `lookup` is the parent's, with the names in the user's data added.
    """

    model: Any
    reader: Checkpoint
    labels: Labels
    parent: Checkpoint | None
    lookup: Lookup | NoLookup


def start_of(settings: TrainingOptions, data: Data, workspace: Workspace) -> Start:
    """The tokenizer is kept in the workspace, so that a resumed run, or another process, reads the same."""
    torch.manual_seed(settings.seed)
    checkpoint, order = Checkpoint.open(settings.model), settings.label_order or "reversed"
    if settings.base:
        model, tokenizer = _load_base(settings.base)
        return Start(
            model, _kept(workspace, lambda: tokenizer), carmen_labels().in_order(order), None, NoLookup()
        )
    if not settings.from_scratch:
        labels = checkpoint.labels
        if settings.label_order not in (None, labels.order):
            raise OptionError(
                f"this model writes {labels.order} labels; another order needs --from-scratch or --base"
            )
        reader = _kept(workspace, lambda: checkpoint.tokenizer)
        return Start(
            checkpoint.load_transformers(),
            reader,
            labels,
            checkpoint,
            checkpoint.lookup.with_names(_taught(data)),
        )
    if (size := settings.vocabulary) is None:
        labels, reader = checkpoint.labels.in_order(order), _kept(workspace, lambda: checkpoint.tokenizer)
    elif (generator := data.generator) is None:
        raise OptionError("--vocabulary needs a synthetic corpus, whose text covers every script")
    else:
        labels = Labels.with_pointers(generator.well_known_cities(WELL_KNOWN_CITIES), order)
        reader = _kept(workspace, lambda: train_tokenizer(generator, labels, size))
    model = new_model(settings.size or "full", reader.tokenizer.get_vocab_size())
    return Start(model, reader, labels, None, Lookup(_taught(data)))


def _taught(data: Data) -> dict[str, int | None]:
    """The user's texts that may be listed, each with the place that most of its users give it."""
    least = 1 if data.kind == "corrections" else LEAST_USERS
    pairs = Counter((text, place) for text, place, _ in data.table or ())
    shared = {pair: count for pair, count in pairs.items() if count >= least}
    texts = {text for text, _ in shared}
    users = Counter(pair.text for pair in data.table or () if pair.text in texts)
    return {text: place for (text, place), count in shared.items() if 2 * count > users[text]}


def _kept(workspace: Workspace, make: Callable[[], Tokenizer]) -> Checkpoint:
    path, reader = workspace.folder / TOKENIZER, Checkpoint(workspace.folder)
    if not path.exists():
        with atomic_write(path) as file:
            file.write(make().to_str().encode())
    with workspace.reading(path):
        reader.encode([""])
    return reader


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
        _grow_vocabulary(model, tokenizer.get_vocab_size())
    return model, tokenizer


def _grow_vocabulary(model: Any, size: int) -> None:
    """Resizing ties mT5's output layer to its input table, even where the model has learnt its own."""
    learnt = model.get_output_embeddings().weight
    is_own = learnt is not model.get_input_embeddings().weight
    learnt = learnt.detach().clone()
    model.resize_token_embeddings(size)
    if is_own:
        new_rows = learnt.mean(0).expand(size - len(learnt), -1)
        model.get_output_embeddings().weight = torch.nn.Parameter(torch.cat([learnt, new_rows]))
