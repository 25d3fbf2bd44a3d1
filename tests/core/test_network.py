"""Our forward pass against transformers'."""

import numpy as np
import pytest
import torch
import transformers
from profiles import made_up_profiles

from carmen_seq2seq import Geolocator
from carmen_seq2seq.engine import Engine
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.generic import TransformersNetwork
from carmen_seq2seq.model.kernels import precisions
from carmen_seq2seq.model.loading import load_network
from carmen_seq2seq.model.mt5 import MT5Network
from carmen_seq2seq.text import normalise

CPU = torch.device("cpu")


@pytest.fixture(scope="module")
def engine():
    return Engine(Checkpoint.open())


@pytest.fixture(scope="module")
def texts():
    return [normalise(text) for text in [*made_up_profiles(400), "very " * 40 + "long", "."]]


@pytest.fixture(scope="module")
def reference(engine, texts):
    return engine.choices(TransformersNetwork(engine.checkpoint.load_transformers()), texts, 0.5)


@pytest.mark.parametrize("precision", precisions(CPU))
def test_each_precision_is_close_to_transformers(engine, texts, reference, precision):
    ours = engine.choices(load_network(engine.checkpoint, CPU, precision), texts, 0.5)
    gaps = [
        abs(mine - theirs)
        for a, b in zip(ours, reference, strict=True)
        for mine, theirs in zip(a.confidences, b.confidences, strict=False)
    ]
    assert len(gaps) > 500
    assert max(gaps) < {"fp32": 1e-3, "bf16": 0.05, "int8": 0.15}[precision]


def test_close_calls_are_settled_as_transformers_would(engine, texts, reference):
    assert [match.id if match else 0 for match in engine.locate(texts, 0.5)] == [c.place for c in reference]


@pytest.mark.parametrize("onednn", [True, False])
@torch.inference_mode()
def test_logits_match_on_a_random_model_with_reordered_beams(monkeypatch, onednn):
    if not onednn:  # as on Arm
        monkeypatch.setattr("carmen_seq2seq.model.kernels._uses_onednn", lambda device: False)
    torch.manual_seed(0)
    sizes = {"d_model": 24, "d_kv": 16, "d_ff": 40, "num_heads": 3, "num_layers": 2, "num_decoder_layers": 3}
    model = transformers.MT5ForConditionalGeneration(transformers.MT5Config(vocab_size=50, **sizes)).eval()
    model.lm_head.weight = torch.nn.Parameter(torch.randn(50, 24))  # untied, as in the published mT5
    rng = np.random.default_rng(0)
    inputs = [rng.integers(2, 50, length).tolist() for length in sorted(rng.integers(1, 33, 60))]
    ours = MT5Network(model.config.to_dict(), model.state_dict(), CPU, "fp32").start(inputs)
    theirs, beams = TransformersNetwork(model).start(inputs), len(inputs)
    for survivors in (70, 30, 30, 9, 3, 1, 2, *[2] * 14):
        bounds, tokens = np.arange(beams + 1) * 10, np.tile(np.arange(5, 15), beams)
        assert ours.logits(bounds, tokens) == pytest.approx(theirs.logits(bounds, tokens), abs=2e-3)
        parents, chosen, beams = rng.integers(0, beams, survivors), rng.integers(2, 50, survivors), survivors
        ours.advance(parents, chosen)
        theirs.advance(parents, chosen)


def test_another_architecture_in_a_plain_folder_gives_real_places(tmp_path):
    tokenizer = Checkpoint.open().tokenizer
    sizes = {
        "d_model": 16,
        "encoder_layers": 1,
        "decoder_layers": 1,
        "encoder_ffn_dim": 16,
        "decoder_ffn_dim": 16,
    }
    config = transformers.BartConfig(vocab_size=tokenizer.get_vocab_size(), **sizes)
    transformers.BartForConditionalGeneration(config).save_pretrained(tmp_path)
    tokenizer.save(str(tmp_path / "tokenizer.json"))
    matches = Geolocator(model=tmp_path, min_confidence=0).locate_many(["Oslo", "a longer text"])
    assert [len(match.country_code) for match in matches] == [2, 2]
