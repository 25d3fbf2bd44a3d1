import json
import re

import pytest
import torch
from transformers.utils import logging

from carmen_seq2seq import Geolocator
from carmen_seq2seq.errors import CheckpointError
from carmen_seq2seq.model.checkpoint import Checkpoint

NEEDED = ["config.json", "model.safetensors", "tokenizer.json", "labels.tsv.gz"]


def change(path, **settings):
    path.write_text(json.dumps(json.loads(path.read_text()) | settings))


def test_a_copy_answers_as_the_original(checkpoint_copy, geolocator):
    (checkpoint_copy / "sequences.npz").unlink()  # it only saves time
    assert Geolocator(model=checkpoint_copy).locate("sampa").id == geolocator.locate("sampa").id


def test_the_shipped_trie_is_current():
    checkpoint = Checkpoint.open()
    assert checkpoint.saved_sequences() is not None


@pytest.mark.parametrize("name", NEEDED)
def test_a_missing_file_is_named(checkpoint_copy, name):
    (checkpoint_copy / name).unlink()
    with pytest.raises(CheckpointError, match=rf"{re.escape(name)} is missing: .*again"):
        Geolocator(model=checkpoint_copy).locate("Oslo")


@pytest.mark.parametrize("name", [*NEEDED, "geolocator.json", "sequences.npz"])
def test_a_truncated_file_is_named(checkpoint_copy, name):
    path = checkpoint_copy / name
    path.write_bytes(path.read_bytes()[: path.stat().st_size // 2])
    with pytest.raises(CheckpointError, match=rf"(?s){re.escape(name)} is damaged .*again"):
        Geolocator(model=checkpoint_copy).locate("Oslo")


@pytest.mark.parametrize("model_type", ["mt5", "t5"])
def test_pickled_weights_are_never_loaded(checkpoint_copy, model_type):
    torch.save(
        Checkpoint(checkpoint_copy).load_transformers().state_dict(), checkpoint_copy / "pytorch_model.bin"
    )
    (checkpoint_copy / "model.safetensors").unlink()
    change(checkpoint_copy / "config.json", model_type=model_type)
    with pytest.raises(CheckpointError, match="safetensors is missing"):
        Geolocator(model=checkpoint_copy).locate("Oslo")


def test_a_checkpoint_s_own_code_is_never_run(checkpoint_copy):
    (checkpoint_copy / "own.py").write_text(f"open({str(checkpoint_copy / 'ran')!r}, 'w')")
    change(checkpoint_copy / "config.json", model_type="own", auto_map={"AutoConfig": "own.Config"})
    with pytest.raises(CheckpointError, match="own code"):
        Geolocator(model=checkpoint_copy).locate("Oslo")
    assert not (checkpoint_copy / "ran").exists()


def test_weights_with_one_bit_flipped_are_refused(checkpoint_copy):
    weights = bytearray((checkpoint_copy / "model.safetensors").read_bytes())
    weights[-5000] ^= 0x40
    (checkpoint_copy / "model.safetensors").write_bytes(weights)
    for load in (Geolocator(model=checkpoint_copy).load, Checkpoint(checkpoint_copy).load_transformers):
        with pytest.raises(CheckpointError, match=r"safetensors is damaged .*checksum"):
            load()


def test_a_fault_that_is_not_damage_is_not_called_that(checkpoint_copy):
    change(checkpoint_copy / "config.json", num_layers=7)
    with pytest.raises(CheckpointError, match=r"do not make a model: .*block\.2"):
        Geolocator(model=checkpoint_copy).load()
    change(checkpoint_copy / "config.json", model_type="unheard-of")
    with pytest.raises(CheckpointError, match="transformers cannot load"):
        Geolocator(model=checkpoint_copy).load()


def test_loading_leaves_transformers_progress_bars_as_they_were():
    logging.enable_progress_bar()
    Checkpoint.open().load_transformers()
    assert logging.is_progress_bar_enabled()


def test_a_later_format_asks_for_an_upgrade(checkpoint_copy):
    change(checkpoint_copy / "geolocator.json", format=99)
    with pytest.raises(CheckpointError, match="upgrade"):
        Geolocator(model=checkpoint_copy).locate("Oslo")


@pytest.mark.parametrize("name", ["typo", "./no/such", "models/typo", "a/b/c"])
def test_a_mistyped_folder_is_not_looked_for_on_the_hub(tmp_path, monkeypatch, name):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "models").mkdir()
    with pytest.raises(CheckpointError, match="is not a folder"):
        Checkpoint.open(name)
