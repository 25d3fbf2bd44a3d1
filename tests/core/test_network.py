"""Our forward pass against transformers'."""

import subprocess
import sys

import numpy as np
import onnx
import pytest
import torch
import transformers
from profiles import made_up_profiles

from carmen_seq2seq import Geolocator
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.loaded import LoadedModel
from carmen_seq2seq.model.mt5_graphs import encoder_graph, step_graph
from carmen_seq2seq.model.onnx_network import OnnxNetwork
from carmen_seq2seq.model.ranking import chances, rank
from carmen_seq2seq.model.transformers_network import TransformersNetwork
from carmen_seq2seq.text import normalise


def test_the_shipped_model_ranks_as_transformers_does_whatever_the_host_has_set():
    model = LoadedModel(Checkpoint.open())
    texts = [*made_up_profiles(400), "very " * 40 + "long", "."]
    annotated = [model.lookup.annotate(normalise(text)) for text in texts]

    def candidates():
        return [
            candidate
            for each, reply in zip(
                annotated, model.replies([each.text for each in annotated], 0.25), strict=True
            )
            for candidate in rank(
                chances(reply, model.labels, each, 0)[0], model.calibration, each.evidence, 0.25
            )
        ]

    ours = candidates()
    torch.set_default_dtype(torch.float64)
    try:
        with torch.autocast("cpu"):
            model.network = TransformersNetwork(Checkpoint.open().load_transformers())
            theirs = candidates()
    finally:
        torch.set_default_dtype(torch.float32)
    assert len(ours) > 500
    assert [candidate.row for candidate in ours] == [candidate.row for candidate in theirs]
    assert [c.confidence for c in ours] == pytest.approx([c.confidence for c in theirs], abs=1e-3)


def test_logits_match_on_a_random_model_with_reordered_beams():
    torch.manual_seed(0)
    sizes = {"d_model": 24, "d_kv": 16, "d_ff": 40, "num_heads": 3, "num_layers": 2, "num_decoder_layers": 3}
    model = transformers.MT5ForConditionalGeneration(transformers.MT5Config(vocab_size=50, **sizes)).eval()
    model.lm_head.weight = torch.nn.Parameter(torch.randn(50, 24))  # untied, as in the published mT5
    rng = np.random.default_rng(0)
    inputs = [rng.integers(2, 50, length).tolist() for length in sorted(rng.integers(1, 33, 60))]
    weights = {name: tensor.numpy() for name, tensor in model.state_dict().items()}
    ours = OnnxNetwork(model.config.to_dict(), weights).start(inputs)
    theirs, beams = TransformersNetwork(model).start(inputs), len(inputs)
    for survivors in (70, 30, 30, 9, 3, 1, 1, 2, *[2] * 14):
        bounds, tokens = np.arange(beams + 1) * 10, np.tile(np.arange(5, 15), beams)
        assert ours.logits(bounds, tokens) == pytest.approx(theirs.logits(bounds, tokens), abs=2e-3)
        parents, chosen, beams = rng.integers(0, beams, survivors), rng.integers(2, 50, survivors), survivors
        ours.advance(parents, chosen)
        theirs.advance(parents, chosen)


def test_the_graphs_are_valid_onnx():
    checkpoint = Checkpoint.open()
    for graph in (encoder_graph, step_graph):
        onnx.checker.check_model(onnx.load_from_string(graph(checkpoint.config, checkpoint.load_weights())))


def test_weights_in_bfloat16_give_the_same_places(checkpoint_copy):
    Checkpoint(checkpoint_copy).load_transformers().bfloat16().save_pretrained(checkpoint_copy)
    Checkpoint(checkpoint_copy).write_manifest()
    assert Geolocator(model=checkpoint_copy).locate("sampa").city == "São Paulo"


def test_it_runs_where_torch_and_transformers_are_absent():
    program = """
import sys
sys.modules.update(torch=None, transformers=None, onnx=None)
import carmen
resolver = carmen.get_resolver(order=["seq2seq"])
print(*(resolver.resolve_tweet({"user": {"location": t}})[1].city for t in ("Windy City", "48.8566,2.3522")))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (done.stdout, done.stderr) == ("Chicago Paris\n", "")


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
