"""What users stored with 0.2.0 still opens, and its models still get the hints that they were trained on."""

import json
import shutil
from itertools import islice
from pathlib import Path

import pytest
from made_up_tweets import CHICAGO

from carmen_seq2seq import Geolocator
from carmen_seq2seq.cli import main
from carmen_seq2seq.corpus.store import KNOWLEDGE, Corpus
from carmen_seq2seq.corpus.synthetic import Generator, Knowledge
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import normalise

HERE = Path(__file__).parent
ANSWERS = json.loads((HERE / "answers.json").read_text("utf-8"))


def ids(model, texts):
    return [match and match.id for match in Geolocator(model=model).locate_many(texts)]


def without_fame(hints):
    """Fame follows the data, which a later release may correct."""
    return "".join(letter for at, letter in enumerate(hints) if hints[at - 1] != "_")


def assert_reads_and_answers_as_it_did(model):
    lookup, texts = Checkpoint.open(model).lookup, list(ANSWERS)
    assert [without_fame(lookup.annotate(normalise(text)).text) for text in texts] == [
        without_fame(ANSWERS[text]["hints"]) for text in texts
    ]
    assert ids(model, texts) == [ANSWERS[text]["id"] for text in texts]


def test_a_checkpoint_reads_the_same_hints_and_gives_the_same_places():
    assert_reads_and_answers_as_it_did(HERE / "checkpoint")


def test_a_fine_tuned_checkpoint_keeps_its_names(tmp_path):
    model = shutil.copytree(HERE / "checkpoint", tmp_path / "model")
    shutil.copy(HERE / "taught.json", model)
    manifest = model / "geolocator.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"names": True}))
    states = [gazetteer()[place].state for place in ids(model, ["Zorblets", "London", "London, UK"])]
    assert states == ["Illinois", "Ontario", "England"]


def test_a_synthetic_corpus_is_read_whole_and_still_generates_pairs():
    corpus = Corpus.open(HERE / "synthetic_corpus")
    assert {split: len(list(corpus.rows(split))) for split in corpus.counts} == corpus.counts
    pairs = list(islice(Generator(Knowledge.load(HERE / "synthetic_corpus" / KNOWLEDGE)).pairs(0), 3000))
    assert ("dublin", 2964574, "IE") in pairs


@pytest.mark.slow
def test_a_checkpoint_that_is_trained_further_keeps_its_hints(tmp_path):
    table = tmp_path / "fixes.csv"
    table.write_text(f"text,place\nzorblets,{CHICAGO}\n")
    options = ["--model", str(HERE / "checkpoint"), "--steps", "5", "--cpu"]
    assert main(["train", str(table), "-o", str(tmp_path / "model"), *options]) == 0
    assert_reads_and_answers_as_it_did(tmp_path / "model")
    assert ids(tmp_path / "model", ["Zorblets"]) == [CHICAGO]
