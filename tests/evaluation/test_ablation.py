import pytest
import torch
from transformers import MT5Config, MT5ForConditionalGeneration

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.evaluation.ablation import LabelReader
from carmen_seq2seq.evaluation.evaluator import EvaluationOptions, Evaluator
from carmen_seq2seq.evaluation.generation import DECODINGS, PaperDecoder
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.plain_text import NoLookup
from carmen_seq2seq.scoring.examples import Dataset, Example, answer_of
from carmen_seq2seq.training.saving import save_checkpoint


@pytest.fixture(scope="module")
def shipped():
    return Checkpoint.open(None)


@pytest.fixture(scope="module")
def untrained_forward(shipped, tmp_path_factory):
    torch.manual_seed(0)
    sizes = {"d_model": 8, "d_kv": 4, "d_ff": 8, "num_layers": 1, "num_heads": 1}
    config = MT5Config(vocab_size=shipped.tokenizer.get_vocab_size(), decoder_start_token_id=0, **sizes)
    folder = tmp_path_factory.mktemp("forward")
    save_checkpoint(
        folder,
        model=MT5ForConditionalGeneration(config),
        tokenizer=shipped.tokenizer,
        labels=shipped.labels.in_order("forward"),
        lookup=NoLookup(),
        calibration=None,
        card="Untrained.",
    )
    return str(folder)


def test_each_method_writes_the_label_in_the_order_of_the_texts(shipped):
    decoder = PaperDecoder(shipped, batch_size=2)
    for method in DECODINGS:
        assert decoder.labels(["Chicago, Illinois, USA", "GERMANY", "Texas, USA"], method) == [
            "<NAMED_1>",
            "<NAMED_1>",
            "<NAMED_1>",
        ]
    assert decoder.labels([]) == []


def test_an_invented_label_is_real_as_far_as_it_goes(shipped):
    read = LabelReader(shipped.labels).read
    assert read("US,Illinois,Chicago") == answer_of(4887398)
    assert read("<NAMED_1>", shipped.lookup.annotate("windy city")) == answer_of(4887398)
    assert read("<NONE>BR,") is None
    written = ["US,Illinois,Gotham", "US,Narnia,Chicago", "ZZ,Illinois,Chicago", "US,Illinois"]
    assert [(*read(label)[:3], read(label).real_levels) for label in written] == [
        ("US", "IL", None, 2),
        ("US", None, None, 1),
        ("ZZ", None, None, 0),
        ("", None, None, 0),
    ]


@pytest.mark.slow
def test_only_the_trie_keeps_an_untrained_model_valid(untrained_forward):
    data = Dataset("cities", [Example("Chicago, IL", answer_of(4887398))] * 3)
    result = Evaluator(EvaluationOptions(ablation_rows=2, other_order=untrained_forward)).evaluate(data)
    found = {(v.order, v.decoding, v.after_carmen): v.metrics for v in result.ablation}
    assert (result.ablation_rows, len(found)) == (2, 14)
    assert found["reversed", "greedy", False]["city"].value == 1
    assert found["forward", "greedy", False]["valid_city"].value == 0
    assert found["forward", "trie", False]["valid_city"].value == 1
    assert found["forward", "trie", False]["city"].value == 0
    assert found["forward", "trie", True]["city"].value == 1


def test_two_checkpoints_of_one_order_are_refused(shipped):
    with pytest.raises(OptionError, match="both checkpoints write reversed"):
        Evaluator(EvaluationOptions(ablation_rows=1, other_order=str(shipped.folder)))
