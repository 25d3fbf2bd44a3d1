import pytest
import torch
from tokenizers import Tokenizer, models
from transformers import MT5Config, MT5ForConditionalGeneration, PreTrainedTokenizerFast

from carmen_seq2seq.cli import main
from carmen_seq2seq.model.checkpoint import Checkpoint

WORDS = ["<pad>", "</s>", "<unk>", *"abcdefghijklmnopqrstuvwxyz,"]


@pytest.mark.slow
@pytest.mark.parametrize("is_tied", [False, True])
def test_a_base_keeps_its_output_layer_when_the_placeholders_enlarge_its_vocabulary(tmp_path, is_tied):
    torch.manual_seed(0)
    base = MT5ForConditionalGeneration(
        MT5Config(vocab_size=len(WORDS), d_model=16, d_kv=4, d_ff=16, num_layers=1)
    )
    if not is_tied:
        base.lm_head.weight = torch.nn.Parameter(torch.randn_like(base.lm_head.weight))
    base.save_pretrained(tmp_path / "base")
    letters = Tokenizer(models.BPE({word: n for n, word in enumerate(WORDS)}, [], unk_token="<unk>"))
    tokenizer = PreTrainedTokenizerFast(tokenizer_object=letters, eos_token="</s>", add_eos_token=True)
    tokenizer.save_pretrained(tmp_path / "base")
    (tmp_path / "table.csv").write_text("text,place\nzorblet,Norway\n")

    options = ["--base", tmp_path / "base", "--steps", "1", "--cpu", "-o", tmp_path / "model"]
    assert main(["train", *map(str, [tmp_path / "table.csv", *options])]) == 0
    weights = Checkpoint(tmp_path / "model").load_weights()
    assert ("lm_head.weight" not in weights) == is_tied
    output = torch.tensor(weights["shared.weight" if is_tied else "lm_head.weight"])
    assert len(output) > len(WORDS)
    assert torch.allclose(output[: len(WORDS)], base.lm_head.weight, atol=0.01)
