import os
import re
import subprocess
import sys
import time

import pytest
import torch
from made_up_tweets import CHICAGO, PARIS, TOKYO
from transformers import (
    AutoModelForSeq2SeqLM,
    AutoTokenizer,
    BartConfig,
    BartForConditionalGeneration,
    MT5Config,
    MT5ForConditionalGeneration,
)

from carmen_seq2seq import Geolocator
from carmen_seq2seq.cli import main
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.resources import data_path
from carmen_seq2seq.training.data import read_data
from carmen_seq2seq.training.settings import TrainingOptions
from carmen_seq2seq.training.workspace import Workspace

CORRECTIONS = {"zorblet": CHICAGO, "quimbly on sea": PARIS, "vantrix": TOKYO, "oslo": None}
SMALL = ("--from-scratch", "--size", "small", "--batch-size", "4", "--cpu")


@pytest.fixture
def table(tmp_path):
    path = tmp_path / "corrections.csv"
    path.write_text(
        "text,place\n" + "".join(f"{text},{place or '-'}\n" for text, place in CORRECTIONS.items())
    )
    return path


def train(*arguments):
    return main(["train", *map(str, arguments)])


def answers(model, **options):
    return [match and match.id for match in Geolocator(model=model, **options).locate_many(list(CORRECTIONS))]


@pytest.mark.slow
def test_fine_tuning_learns_corrections_and_keeps_the_rest(table, tmp_path, capsys, geolocator):
    others = ["Nairobi, Kenya", "são paulo", "Austin, TX", "Bergen, Norway", "Oslo, Minnesota", "she/her"]
    model = tmp_path / "tuned"
    assert train(table, "-o", model, "--steps", "40", "--batch-size", "16", "--cpu") == 0
    assert "learnt 4 of 4 corrections" in capsys.readouterr().err
    assert answers(model) == list(CORRECTIONS.values())
    before, after = (
        [m and m.id for m in g.locate_many(others)] for g in (geolocator, Geolocator(model=model))
    )
    assert after == before
    assert "lists corrections" in (model / "README.md").read_text()
    assert not (model / "unfinished").exists()

    more = tmp_path / "more.csv"
    more.write_text('text,place\nlondon,"London, Ontario"\nthe houseboats,"Sausalito, CA"\n')
    assert train(more, "--model", model, "-o", tmp_path / "again", "--steps", "5", "--cpu") == 0
    found = Geolocator(model=tmp_path / "again").locate_many(
        ["London!", "London, UK", "The Houseboats", "zorblet"]
    )
    assert [match.state for match in found] == ["Ontario", "England", "California", "Illinois"]


@pytest.mark.parametrize("name", ["run.json", "state.pt", "tokenizer.json"])
def test_a_damaged_unfinished_run_is_named(table, tmp_path, capsys, name):
    options = TrainingOptions(data=table, output=tmp_path / "model", steps=1)
    workspace = Workspace(options.output)
    workspace.claim(options, read_data(options).fingerprint, 1)
    workspace.state_file.write_bytes(b"")
    (workspace.folder / name).write_bytes(b"\0 cut sh")
    assert train(table, "-o", options.output, "--steps", "1", "--cpu") == 1
    assert re.search(rf"{name} is damaged.*delete .*unfinished", capsys.readouterr().err)


@pytest.mark.slow
def test_a_killed_run_resumes_to_the_same_weights(table, tmp_path, capsys):
    arguments = [table, *SMALL, "--steps", "30", "--label-order", "forward"]
    command = [sys.executable, "-m", "carmen_seq2seq", "train", *arguments, "-o", tmp_path / "killed"]
    with subprocess.Popen([*command, "--save-every", "0.001"]) as process:
        while not (tmp_path / "killed" / "unfinished" / "state.pt").exists():
            assert process.poll() is None
            time.sleep(0.01)
        process.kill()

    assert train(*arguments, "--seed", "1", "-o", tmp_path / "killed") == 1
    assert "differs in: seed" in capsys.readouterr().err
    assert train(*arguments, "-o", tmp_path / "killed") == 0
    assert "resuming after step" in capsys.readouterr().err
    assert train(*arguments, "-o", tmp_path / "whole") == 0
    killed, whole = (Checkpoint.open(tmp_path / name) for name in ("killed", "whole"))
    torch.testing.assert_close(killed.load_weights(), whole.load_weights(), rtol=0, atol=1e-3)
    assert killed.labels.order == "forward"
    assert answers(killed.folder)[:3] == [CHICAGO, PARIS, TOKYO]


@pytest.mark.slow
def test_two_processes_share_the_work(table, tmp_path):
    launcher = [sys.executable, "-m", "torch.distributed.run", "--standalone", "--local-addr", "127.0.0.1"]
    command = ["-m", "carmen_seq2seq", "train", table, *SMALL, "--epochs", "20", "-o", tmp_path / "model"]
    done = subprocess.run(
        [*launcher, "--nproc-per-node", "2", *command],
        env=os.environ | {"OMP_NUM_THREADS": "1"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert "10 steps, 80 pairs" in (tmp_path / "model" / "README.md").read_text()


@pytest.mark.slow
def test_the_papers_preset_trains_a_hugging_face_model(table, tmp_path, capsys):
    try:
        AutoModelForSeq2SeqLM.from_pretrained("google-t5/t5-small")
        AutoTokenizer.from_pretrained("google-t5/t5-small")
    except (OSError, RuntimeError):
        pytest.skip("needs google-t5/t5-small from the Hugging Face hub")
    options = ("--base", "google-t5/t5-small", "--steps", "3", "--batch-size", "4", "--cpu")
    assert train(table, "-o", tmp_path / "model", *options) == 0
    assert "paper: learning rate 5e-05" in (tmp_path / "model" / "README.md").read_text()
    tokenizer = AutoTokenizer.from_pretrained(tmp_path / "model")
    assert tokenizer.tokenize("<ADMIN><CITY><NONE>") == ["<ADMIN>", "<CITY>", "<NONE>"]
    before, after = (
        AutoModelForSeq2SeqLM.from_pretrained(m) for m in ("google-t5/t5-small", tmp_path / "model")
    )
    assert 0 < (after.shared.weight - before.shared.weight).abs().max() < 1e-3
    assert None not in answers(tmp_path / "model", min_confidence=0)


@pytest.mark.slow
@pytest.mark.parametrize("family", ["mt5", "bart"])
def test_other_architectures_answer_as_they_were_taught(table, tmp_path, family):
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(data_path("model"))
    ids = {"vocab_size": len(tokenizer), "pad_token_id": 0, "eos_token_id": 1, "decoder_start_token_id": 0}
    if family == "mt5":
        base = MT5ForConditionalGeneration(MT5Config(d_model=32, d_kv=8, d_ff=64, num_layers=1, **ids))
        # Google's mT5 has an output table of its own.
        base.lm_head.weight = torch.nn.Parameter(torch.zeros_like(base.lm_head.weight))
    else:
        shape = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 64, "decoder_ffn_dim": 64}
        base = BartForConditionalGeneration(BartConfig(d_model=32, init_std=0.2, **shape, **ids))
    base.save_pretrained(tmp_path / "base")
    tokenizer.save_pretrained(tmp_path / "base")
    options = ("--base", tmp_path / "base", "--steps", "100", "--learning-rate", "0.01", "--cpu")
    assert train(table, "-o", tmp_path / "model", *options) == 0
    assert answers(tmp_path / "model") == list(CORRECTIONS.values())


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        (["--steps", "0"], "above 0"),
        (["--learning-rate", "nan"], "above 0"),
        (["--steps", "1", "--minutes", "1"], "only one of"),
        (["--base", "a/b", "--from-scratch"], "only one of"),
        (["--size", "small"], "need --from-scratch"),
        (["--label-order", "forward"], "writes reversed labels"),
        (["--from-scratch", "--vocabulary", "9000"], "needs a synthetic corpus"),
    ],
)
def test_options_that_cannot_work_are_refused(table, tmp_path, capsys, options, complaint):
    assert train(table, "-o", tmp_path / "model", "--cpu", *options) == 1
    assert complaint in capsys.readouterr().err


def test_no_model_is_written_over(table, checkpoint_copy, capsys):
    before = {path: path.stat().st_mtime_ns for path in checkpoint_copy.iterdir()}
    assert train(table, "--model", checkpoint_copy, "-o", checkpoint_copy) == 1
    assert "already exists" in capsys.readouterr().err
    assert {path: path.stat().st_mtime_ns for path in checkpoint_copy.iterdir()} == before
