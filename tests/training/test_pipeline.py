"""From tweets to a resolver that knows a new nickname."""

import carmen
import orjson
import pytest
from made_up_tweets import CHICAGO, PARIS, TOKYO, tweet, write_tweets

from carmen_seq2seq.cli import main
from carmen_seq2seq.model.checkpoint import Checkpoint

PROFILES = {"Zorblet Town": CHICAGO, "la ville quimble": PARIS, "Tokyo, Japan": TOKYO}


def resolved(text, **options):
    resolver = carmen.get_resolver(options={"seq2seq": options})
    found = resolver.resolve_tweet({"user": {"location": text}})
    return found and int(found[1].id)


@pytest.mark.slow
def test_corpus_train_evaluate_resolve(tmp_path, capsys):
    residents = list(PROFILES.items()) * 40
    residents += [(f"flat {number} quibble lane", PROFILES["Zorblet Town"]) for number in range(8)]
    tweets = write_tweets(tmp_path / "tweets.jsonl", [tweet(user, *at) for user, at in enumerate(residents)])
    corpus, model = str(tmp_path / "corpus"), str(tmp_path / "model")

    def city_accuracy(*options):
        capsys.readouterr()
        assert main(["evaluate", corpus, "--systems", "model", "--json", *options]) == 0
        (test,) = orjson.loads(capsys.readouterr().out)["sets"]
        return test["systems"]["model"]["metrics"]["city"]["value"]

    assert main(["corpus", str(tweets), "-o", corpus, "--test", "0.2"]) == 0
    assert resolved("Zorblet Town") != CHICAGO
    assert city_accuracy() < 0.7

    assert main(["train", corpus, "-o", model, "--steps", "30", "--batch-size", "16", "--cpu"]) == 0
    assert city_accuracy("--model", model) > 0.9
    assert Checkpoint.open(model).lookup.taught == {text.lower(): place for text, place in PROFILES.items()}
    assert resolved("Zorblet Town", model=model) == CHICAGO
