import json
import re

import pytest
import torch

from carmen_seq2seq import Geolocator
from carmen_seq2seq.errors import CheckpointError
from carmen_seq2seq.model.checkpoint import Checkpoint

NEEDED = ["config.json", "model.safetensors", "tokenizer.json", "labels.tsv.gz", "names.npz"]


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
    torch.save(Checkpoint(checkpoint_copy).load_weights(), checkpoint_copy / "pytorch_model.bin")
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
