"""A checkpoint: a Hugging Face model folder, with our labels, known names and calibration beside it."""

import os
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from functools import cached_property
from pathlib import Path
from typing import Any

import marisa_trie
import numpy as np
import orjson

from carmen_seq2seq.errors import CheckpointError, Seq2SeqError, require_extra
from carmen_seq2seq.lookup.lookup import Lookup
from carmen_seq2seq.model.calibration import Calibration, Curve
from carmen_seq2seq.model.plain_text import KnownNames, NoLookup
from carmen_seq2seq.model.tokenizer_file import read_tokenizer, token_ids
from carmen_seq2seq.places.labels import Labels, carmen_labels
from carmen_seq2seq.resources import data_path

FORMAT = 3
"""From format 2 a model may read hints, and has a checksum of its weights. Format 3 says which hints."""
MANIFEST, CONFIG, WEIGHTS, TOKENIZER = "geolocator.json", "config.json", "model.safetensors", "tokenizer.json"
LABELS, SEQUENCES, CARD = "labels.tsv.gz", "sequences.npz", "README.md"
SHARDS = f"{WEIGHTS}.index.json"
_DEFAULTS: dict[str, Any] = {
    "format": FORMAT,
    "annotated": False,
    "hints": 2,
    "names": False,
    "calibration": {},
    "weights_crc32": None,
    "label_order": "reversed",
}
_DTYPES = {"F16": "float16", "F32": "float32", "F64": "float64"}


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
            wanted = ["*.json", "*.safetensors", "*.model", "*.txt", LABELS, SEQUENCES, NoLookup.FILE]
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
            return dict(_DEFAULTS)
        with self.reading(MANIFEST) as path:
            manifest: dict[str, Any] = orjson.loads(path.read_bytes())
            if manifest["format"] > FORMAT:
                raise CheckpointError(f"{path} has format {manifest['format']}: upgrade carmen-seq2seq")
            if manifest["label_order"] not in ("reversed", "forward"):
                raise ValueError("label_order is neither reversed nor forward")
            return _DEFAULTS | manifest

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
        if not ((self.folder / LABELS).exists() or (self.folder / MANIFEST).exists()):
            return carmen_labels()
        with self.reading(LABELS) as path:
            return Labels.read(path, self.manifest["label_order"], has_pointers=self.manifest["annotated"])

    @cached_property
    def lookup(self) -> Lookup | NoLookup:
        """The look-up that this model was trained with."""
        names = self.manifest["names"]
        if not self.manifest["annotated"]:
            with self.reading(NoLookup.FILE) if names else nullcontext() as path:
                return NoLookup(KnownNames.load(path) if path else None)
        with self.reading(Lookup.FILE if names else MANIFEST) as path:
            return Lookup(orjson.loads(path.read_bytes()) if names else None, self.manifest["hints"])

    @cached_property
    def tokenizer(self) -> Any:
        with self.reading(TOKENIZER) as path:
            return read_tokenizer(path)

    def encode(self, texts: Sequence[str]) -> list[list[int]]:
        """The token ids of annotated texts, as far as this model reads them."""
        return token_ids(self.tokenizer, texts, self.lookup.kept_tokens)

    def label_tokens(self) -> list[list[int]]:
        """The token ids of every label, in the order that numbers them."""
        return token_ids(self.tokenizer, self.labels.texts())

    def saved_sequences(self) -> marisa_trie.Trie | None:
        """The stored trie, unless the labels or the tokenizer have changed since."""
        if not (self.folder / SEQUENCES).exists():
            return None
        fingerprint = self._fingerprint()
        with self.reading(SEQUENCES) as path, np.load(path) as saved:
            is_current = saved["fingerprint"] == fingerprint
            return marisa_trie.Trie().frombytes(saved["trie"].tobytes()) if is_current else None

    def save_sequences(self, sequences: marisa_trie.Trie) -> None:
        """Store the trie, which saves tokenising every label at each start."""
        trie = np.frombuffer(sequences.tobytes(), np.uint8)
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

    def load_weights(self) -> dict[str, np.ndarray]:
        from safetensors import deserialize

        with self.reading(WEIGHTS) as path:
            return {name: _array(**tensor) for name, tensor in deserialize(self._checked(path))}

    def _checked(self, weights: Path) -> bytes:
        """Flipped bits would still load, and then answer nothing."""
        data = weights.read_bytes()
        if self.manifest["weights_crc32"] not in (None, zlib.crc32(data)):
            raise ValueError(f"its checksum is not the one in {MANIFEST}")
        return data

    @contextmanager
    def needing_weights(self) -> Iterator[None]:
        """Name a weight or a setting that the model needs and the checkpoint lacks."""
        try:
            yield
        except KeyError as error:
            raise CheckpointError(
                f"{self.folder}: {WEIGHTS} and {CONFIG} do not make a model: {error} is missing"
            ) from error

    def load_transformers(self) -> Any:
        """The model as transformers runs it, in fp32. Neither pickles nor the checkpoint's code are run."""
        require_extra("torch", "torch", "transformers")
        import torch
        from safetensors import safe_open
        from transformers import AutoModelForSeq2SeqLM

        if self.config.get("auto_map"):
            raise CheckpointError(f"{self.folder / CONFIG} needs its own code, which is never run")
        if not self.is_sharded:
            with self.reading(WEIGHTS) as path, safe_open(path, "numpy"):
                self._checked(path)
        try:
            with no_progress_bars():
                model, report = AutoModelForSeq2SeqLM.from_pretrained(
                    self.folder,
                    dtype=torch.float32,
                    use_safetensors=True,
                    trust_remote_code=False,
                    local_files_only=True,
                    output_loading_info=True,
                )
        except Exception as error:  # transformers raises many kinds
            raise CheckpointError(
                f"transformers cannot load {self.folder} ({type(error).__name__}: {error})"
            ) from error
        with self.needing_weights():
            if report["missing_keys"]:  # transformers would fill them with random numbers
                raise KeyError(min(report["missing_keys"]))
        return model.eval()

    def write_manifest(self, **changes: Any) -> None:
        """Write the manifest with some settings changed, and with the checksum of the weights as they are."""
        checksum = None if self.is_sharded else zlib.crc32((self.folder / WEIGHTS).read_bytes())
        manifest = self.manifest | changes | {"format": FORMAT, "weights_crc32": checksum}
        if isinstance(curves := manifest["calibration"], Calibration):
            manifest["calibration"] = {level: curve._asdict() for level, curve in curves._asdict().items()}
        options = orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE
        (self.folder / MANIFEST).write_bytes(orjson.dumps(manifest, option=options))


def _array(dtype: str, shape: list[int], data: bytes) -> np.ndarray:
    if dtype == "BF16":  # NumPy lacks it. It is the upper half of a float32.
        return (np.frombuffer(data, "<u2").astype(np.uint32) << 16).view(np.float32).reshape(shape)
    return np.frombuffer(data, _DTYPES[dtype]).reshape(shape)


@contextmanager
def no_progress_bars() -> Iterator[None]:
    """Keep transformers from drawing progress bars, and leave that setting as the host program had it."""
    from transformers.utils import logging

    was_enabled = logging.is_progress_bar_enabled()
    logging.disable_progress_bar()
    try:
        yield
    finally:
        if was_enabled:
            logging.enable_progress_bar()
