"""A checkpoint: a Hugging Face model folder, with our labels, known names and calibration beside it."""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import marisa_trie
import numpy as np
import orjson
from tokenizers import Tokenizer

from carmen_seq2seq.errors import CheckpointError, Seq2SeqError
from carmen_seq2seq.model.calibration import Calibration, Curve
from carmen_seq2seq.places.labels import Labels
from carmen_seq2seq.places.names import NameIndex
from carmen_seq2seq.resources import data_path

if TYPE_CHECKING:
    import torch

FORMAT = 1
MANIFEST, CONFIG, WEIGHTS, TOKENIZER = "geolocator.json", "config.json", "model.safetensors", "tokenizer.json"
LABELS, SEQUENCES, NAMES, CARD = "labels.tsv.gz", "sequences.npz", "names.npz", "README.md"
SHARDS = f"{WEIGHTS}.index.json"
MAX_TOKENS = 32
"""A text is cut to this many tokens."""
FIRST_CHARACTER = 0x10000
"""A trie's keys are text, so token n is stored as this code point plus n, clear of the surrogates."""


class Checkpoint:
    """Each part is read when it is first used."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder

    @classmethod
    def open(cls, model: str | os.PathLike[str] | None = None) -> "Checkpoint":
        """The shipped checkpoint, a folder, or a model on the hub (``owner/name``)."""
        folder = data_path("model") if model is None else Path(model).expanduser().absolute()
        if folder.is_dir():
            return cls(folder)
        looks_local = folder.parent.is_dir() or not isinstance(model, str) or model.startswith((".", "~"))
        if looks_local or str(model).count("/") != 1:
            raise CheckpointError(
                f"{folder} is not a folder: give a checkpoint's folder or a hub name (owner/name)"
            )
        from huggingface_hub import snapshot_download

        try:
            wanted = ["*.json", "*.safetensors", "*.model", "*.txt", LABELS, SEQUENCES, NAMES]
            return cls(Path(snapshot_download(str(model), allow_patterns=wanted)))
        except Exception as error:
            raise CheckpointError(
                f"{model} is no folder here, and could not be fetched from the hub: check the name ({error})"
            ) from error

    @contextmanager
    def reading(self, name: str) -> Iterator[Path]:
        """Turn any failure to read one file into an error that names it."""
        path = self.folder / name
        shipped = self.folder == data_path("model")
        fix = "reinstall carmen-seq2seq" if shipped else "copy, download or save the checkpoint again"
        if not path.is_file():
            raise CheckpointError(f"{path} is missing: {fix}")
        try:
            yield path
        except (Seq2SeqError, MemoryError):
            raise
        except Exception as error:  # each library has its own, and tokenizers raises the bare class
            raise CheckpointError(f"{path} is damaged ({type(error).__name__}: {error}): {fix}") from error

    @cached_property
    def manifest(self) -> dict[str, Any]:
        """Our settings. A plain Hugging Face folder has none, and is taken to write reversed labels."""
        if not (self.folder / MANIFEST).exists() and self.folder != data_path("model"):
            return {"format": FORMAT, "label_order": "reversed", "names": False, "calibration": {}}
        with self.reading(MANIFEST) as path:
            manifest: dict[str, Any] = orjson.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise CheckpointError(f"{path} has format {manifest['format']}: upgrade carmen-seq2seq")
            if manifest["label_order"] not in ("reversed", "forward"):
                raise ValueError("label_order is neither reversed nor forward")
            return {"names": False, "calibration": {}} | manifest

    @cached_property
    def config(self) -> dict[str, Any]:
        with self.reading(CONFIG) as path:
            return dict(orjson.loads(path.read_bytes()))

    @cached_property
    def calibration(self) -> Calibration:
        curves = self.manifest["calibration"]
        if not curves:
            return Calibration()
        with self.reading(MANIFEST):
            return Calibration(**{level: Curve(**curve) for level, curve in curves.items()})

    @cached_property
    def labels(self) -> Labels:
        source = self if (self.folder / LABELS).exists() or (self.folder / MANIFEST).exists() else self.open()
        with source.reading(LABELS) as path:
            return Labels.read(path, self.manifest["label_order"])

    @cached_property
    def names(self) -> NameIndex | None:
        if not self.manifest["names"]:
            return None
        with self.reading(NAMES) as path:
            return NameIndex.load(path)

    @cached_property
    def tokenizer(self) -> Tokenizer:
        """Neither pads nor cuts."""
        with self.reading(TOKENIZER) as path:
            tokenizer = Tokenizer.from_file(str(path))
        tokenizer.no_padding()
        tokenizer.no_truncation()
        return tokenizer

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The token ids of normalised texts, each cut to MAX_TOKENS and ending with its EOS."""
        if len(texts) == 1:  # waking the tokenizer's threads would take longer
            encodings = [self.tokenizer.encode(texts[0])]
        else:
            encodings = self.tokenizer.encode_batch_fast(texts)
        rows = (encoding.ids for encoding in encodings)
        return [row if len(row) <= MAX_TOKENS else [*row[: MAX_TOKENS - 1], row[-1]] for row in rows]

    @cached_property
    def sequences(self) -> marisa_trie.Trie:
        """Every label's tokens, followed by its row: first the places, then the "no place" labels."""
        if (saved := self.saved_sequences()) is not None:
            return saved
        labels = [*self.labels.by_place.values(), *self.labels.nowhere.values()]
        rows: dict[tuple[int, ...], int] = {}
        for row, encoding in enumerate(self.tokenizer.encode_batch_fast(labels)):
            rows.setdefault(tuple(encoding.ids), row)  # a tokenizer may not tell two labels apart
        return marisa_trie.Trie(
            "".join([chr(FIRST_CHARACTER + number) for number in (*tokens, row)])
            for tokens, row in rows.items()
        )

    def saved_sequences(self) -> marisa_trie.Trie | None:
        """The stored trie, unless the labels or the tokenizer have changed since."""
        if not (self.folder / SEQUENCES).exists():
            return None
        fingerprint = self._fingerprint()
        with self.reading(SEQUENCES) as path, np.load(path) as saved:
            is_current = saved["fingerprint"] == fingerprint
            return marisa_trie.Trie().frombytes(saved["trie"].tobytes()) if is_current else None

    def save_sequences(self) -> None:
        """Store the trie, which saves tokenising every label at each start."""
        trie = np.frombuffer(self.sequences.tobytes(), np.uint8)
        np.savez_compressed(self.folder / SEQUENCES, trie=trie, fingerprint=self._fingerprint())

    def _fingerprint(self) -> int:
        fingerprint = zlib.crc32(self.manifest["label_order"].encode())
        for name in (TOKENIZER, LABELS):
            with self.reading(name) as path:
                fingerprint = zlib.crc32(path.read_bytes(), fingerprint)
        return fingerprint

    @property
    def is_sharded(self) -> bool:
        return (self.folder / SHARDS).exists()

    def load_weights(self) -> "dict[str, torch.Tensor]":
        from safetensors.torch import load_file

        with self.reading(WEIGHTS) as path:
            return load_file(path)

    def load_transformers(self) -> Any:
        """The model as transformers runs it, in fp32. Neither pickles nor the checkpoint's code are run."""
        import torch
        from transformers import AutoModelForSeq2SeqLM
        from transformers.utils import logging

        if self.config.get("auto_map"):
            raise CheckpointError(f"{self.folder / CONFIG} needs its own code, which is never run")
        logging.disable_progress_bar()
        with self.reading(SHARDS if self.is_sharded else WEIGHTS):
            model, report = AutoModelForSeq2SeqLM.from_pretrained(
                self.folder,
                dtype=torch.float32,
                use_safetensors=True,
                trust_remote_code=False,
                local_files_only=True,
                output_loading_info=True,
            )
            if report["missing_keys"]:  # transformers would fill them with random numbers
                raise KeyError(min(report["missing_keys"]))
        return model.eval()


def write_manifest(folder: Path, labels: Labels, has_names: bool, calibration: Calibration) -> None:
    manifest = {
        "format": FORMAT,
        "label_order": labels.order,
        "names": has_names,
        "calibration": {level: curve._asdict() for level, curve in calibration._asdict().items()},
    }
    (folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=orjson.OPT_INDENT_2) + b"\n")


def save_checkpoint(
    folder: Path,
    *,
    model: Any,
    tokenizer: Tokenizer,
    labels: Labels,
    names: NameIndex | None,
    calibration: Calibration | None,
    card: str,
) -> None:
    """Write a transformers model, in the precision it has, as a folder that ``model=`` loads."""
    folder.mkdir(parents=True, exist_ok=True)
    model.save_pretrained(folder)
    tokenizer.save(str(folder / TOKENIZER), pretty=False)
    settings = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "pad_token": tokenizer.id_to_token(model.config.pad_token_id),
        "eos_token": tokenizer.id_to_token(model.config.eos_token_id),
        "model_max_length": MAX_TOKENS,
        "model_input_names": ["input_ids", "attention_mask"],
    }
    (folder / "tokenizer_config.json").write_bytes(orjson.dumps(settings, option=orjson.OPT_INDENT_2))
    labels.write(folder / LABELS)
    if names is not None:
        names.save(folder / NAMES)
    (folder / CARD).write_text(card, encoding="utf-8")
    write_manifest(folder, labels, names is not None, calibration or Calibration())
    Checkpoint(folder).save_sequences()
