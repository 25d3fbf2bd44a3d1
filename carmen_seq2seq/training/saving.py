"""Writing a trained model as a checkpoint."""

from pathlib import Path
from typing import Any

import orjson
from tokenizers import Tokenizer

from carmen_seq2seq.lookup.lookup import Lookup
from carmen_seq2seq.model import checkpoint as files
from carmen_seq2seq.model.calibration import Calibration
from carmen_seq2seq.model.checkpoint import Checkpoint, no_progress_bars
from carmen_seq2seq.model.plain_text import NoLookup
from carmen_seq2seq.model.trie import stored_sequences
from carmen_seq2seq.places.labels import Labels


def save_checkpoint(
    folder: Path,
    *,
    model: Any,
    tokenizer: Tokenizer,
    labels: Labels,
    lookup: Lookup | NoLookup,
    calibration: Calibration | None,
    card: str,
) -> None:
    """Write a transformers model, in the precision it has, as a folder that ``model=`` loads."""
    folder.mkdir(parents=True, exist_ok=True)
    with no_progress_bars():
        model.save_pretrained(folder)
    tokenizer.save(str(folder / files.TOKENIZER), pretty=False)
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "pad_token": tokenizer.id_to_token(model.config.pad_token_id),
        "eos_token": tokenizer.id_to_token(model.config.eos_token_id),
        "model_max_length": sum(lookup.kept_tokens),
        "model_input_names": ["input_ids", "attention_mask"],
    }
    (folder / "tokenizer_config.json").write_bytes(orjson.dumps(settings, option=orjson.OPT_INDENT_2))
    labels.write(folder / files.LABELS)
    if lookup.settings["names"]:
        lookup.save_names(folder / lookup.FILE)
    (folder / files.CARD).write_text(card, encoding="utf-8")
    Checkpoint(folder).write_manifest(
        label_order=labels.order, calibration=calibration or Calibration(), **lookup.settings
    )
    saved = Checkpoint(folder)
    saved.save_sequences(stored_sequences(saved.label_tokens()))
