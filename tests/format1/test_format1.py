"""What users stored with 0.1.0 still opens, and keeps what it was taught."""

import json
from itertools import islice
from pathlib import Path

import pytest
from made_up_tweets import CHICAGO, TOKYO

from carmen_seq2seq import Geolocator
from carmen_seq2seq.cli import main
from carmen_seq2seq.corpus.store import KNOWLEDGE, Corpus, CorpusRow
from carmen_seq2seq.corpus.synthetic import Generator, Knowledge
from carmen_seq2seq.errors import OptionError

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "answers.json").read_text("utf-8"))


def answers(model):
    matches = Geolocator(model=model).locate_many(list(ANSWERS))
    return {
        text: m and {"id": m.id, "confidence": m.confidence} for text, m in zip(ANSWERS, matches, strict=True)
    }


def test_a_checkpoint_gives_the_answers_and_confidences_that_it_gave():
    found = answers(HERE / "checkpoint")
    assert found == {text: answer and pytest.approx(answer, abs=1e-3) for text, answer in ANSWERS.items()}


def test_a_model_that_cannot_prefer_says_so():
    with pytest.raises(OptionError, match="cannot prefer"):
        Geolocator(model=HERE / "checkpoint", prefer="GB").load()
    with pytest.raises(OptionError, match="cannot prefer"):
        Geolocator(model=HERE / "checkpoint").locate_many(["Durham"], countries=["GB"])


def test_a_corpus_of_tweets_is_read_whole():
    corpus = Corpus.open(HERE / "tweets_corpus")
    assert corpus.counts == {"train": 6, "validation": 2, "test": 2}
    assert list(corpus.rows("test")) == [
        CorpusRow("Vantrix", TOKYO, "JP", "ja", 2019, 35.7, 139.7),
        CorpusRow("Chicago, IL", CHICAGO, "US", "en", 2020, 41.8, -87.7),
    ]


def test_a_knowledge_file_still_generates_pairs():
    pairs = list(islice(Generator(Knowledge.load(HERE / "synthetic_corpus" / KNOWLEDGE)).pairs(0), 3000))
    assert ("chicago", CHICAGO, "US") in pairs
    assert any(pair.place is None for pair in pairs)


@pytest.mark.slow
def test_a_checkpoint_can_be_trained_further_and_keeps_its_names(tmp_path):
    table = tmp_path / "fixes.csv"
    table.write_text(f"text,place\nzorblets,{CHICAGO}\n")
    options = ["--model", str(HERE / "checkpoint"), "--steps", "5", "--cpu"]
    assert main(["train", str(table), "-o", str(tmp_path / "model"), *options]) == 0
    expected = {text: answer and answer["id"] for text, answer in ANSWERS.items()} | {"zorblets": CHICAGO}
    assert {text: answer and answer["id"] for text, answer in answers(tmp_path / "model").items()} == expected


@pytest.mark.slow
@pytest.mark.parametrize("corpus", ["tweets_corpus", "synthetic_corpus"])
def test_a_corpus_trains_the_shipped_model(corpus, tmp_path):
    options = ["--steps", "2", "--batch-size", "16", "--learning-rate", "1e-5", "--cpu"]
    assert main(["train", str(HERE / corpus), "-o", str(tmp_path), *options]) == 0
    matches = Geolocator(model=tmp_path).locate_many(["Chicago, IL", "Vantrix"])
    assert [match and match.id for match in matches] == [
        CHICAGO,
        TOKYO if corpus == "tweets_corpus" else None,
    ]
