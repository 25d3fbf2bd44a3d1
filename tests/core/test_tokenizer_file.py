from stored_tokenizer import MIXED_TEXTS, write_tokenizer_of_0_2
from tokenizers import Tokenizer

from carmen_seq2seq.model.tokenizer_file import read_tokenizer, token_ids


def test_a_tokenizer_of_0_2_is_rewritten_and_keeps_its_ids(tmp_path):
    expected = write_tokenizer_of_0_2(path := tmp_path / "tokenizer.json")
    tokenizer = read_tokenizer(path)
    assert not tokenizer.pre_tokenizer[1].add_prefix_space
    assert token_ids(tokenizer, MIXED_TEXTS) == expected
    assert [token_ids(tokenizer, [text])[0] for text in MIXED_TEXTS[:100]] == expected[:100]


def test_stored_padding_and_truncation_are_ignored(tmp_path):
    expected = write_tokenizer_of_0_2(path := tmp_path / "tokenizer.json")
    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.enable_padding(length=3)
    tokenizer.enable_truncation(3)
    tokenizer.save(str(path))
    assert token_ids(read_tokenizer(path), MIXED_TEXTS) == expected
