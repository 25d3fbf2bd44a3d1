import random
from collections import Counter

import numpy as np
import pytest

from carmen_seq2seq.model.beam import BEAMS, search
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.model.loaded import checkpoint_trie
from carmen_seq2seq.model.trie import LabelTrie, stored_sequences


class Weights:
    """A model that gives each token a fixed weight."""

    def __init__(self, weights):
        self.weights, self.widths = weights, []

    def logits(self, bounds, tokens):
        self.widths.append(len(bounds) - 1)
        return np.log([self.weights.get(token, 1) for token in tokens])

    def advance(self, parents, tokens):
        pass


def searched(model, labels, floor, **options):
    """`labels` has each name's tokens, and the names of its country and its admin."""
    names = list(labels)
    wider = np.array([[names.index(name) for name in around] for _, *around in labels.values()])
    optional = np.array([name.startswith("none") for name in names])
    trie = LabelTrie(stored_sequences(tokens for tokens, _, _ in labels.values()), wider, optional)
    [reply] = search(model, trie, 1, floor, **options)
    found = Counter()
    for label, probability in reply:
        found[names[label]] += probability
    return dict(found)


# Token 1 ends a label.
REVERSED = {
    "US": ((2, 5, 1), "US", "US"),
    "Ohio": ((2, 6, 5, 1), "US", "Ohio"),
    "Akron": ((2, 6, 7, 1), "US", "Ohio"),
    "Dayton": ((2, 6, 8, 9, 1), "US", "Ohio"),
    "Peru": ((3, 5, 1), "Peru", "Peru"),
    "none, US": ((4, 2, 1), "none, US", "none, US"),
    "none, Peru": ((4, 3, 1), "none, Peru", "none, Peru"),
}
WEIGHTS = {2: 8, 3: 1, 4: 1, 5: 1, 6: 3, 7: 3, 8: 2}


def test_a_label_s_probability_is_the_product_along_its_path():
    model = Weights(WEIGHTS)
    expected = {"US": 0.2, "Ohio": 0.1, "Akron": 0.3, "Dayton": 0.2, "Peru": 0.1}
    assert searched(model, REVERSED, 0.07) == pytest.approx(expected)
    assert model.widths == [1, 1, 1]  # Prefixes with one completion took no step.


def test_what_is_too_unlikely_to_follow_goes_to_the_label_that_covers_it():
    assert searched(Weights(WEIGHTS), REVERSED, 0.25) == pytest.approx({"US": 0.2, "Ohio": 0.3, "Akron": 0.3})


def test_an_exhaustive_search_finishes_the_optional_labels():
    found = searched(Weights(WEIGHTS), REVERSED, 0, exhaustive=True)
    assert (found["none, US"], sum(found.values())) == pytest.approx((0.1 * 8 / 9, 1))


def test_forward_labels_keep_their_probabilities():
    forward = {
        "US": ((5, 2, 1), "US", "US"),
        "Peru": ((5, 3, 1), "Peru", "Peru"),
        "Akron": ((7, 2, 1), "US", "US"),
    }
    assert searched(Weights({}), forward, 0) == pytest.approx({"US": 0.25, "Peru": 0.25, "Akron": 0.5})


def test_the_beam_is_bounded_and_loses_no_probability():
    model = Weights({})
    labels = {f"{a} {b}": ((a, b, 1), f"{a} 2", f"{a} 2") for a in range(2, 42) for b in (2, 3)}
    assert sum(searched(model, labels, 0).values()) == pytest.approx(1)
    assert model.widths == [1, BEAMS]


def test_the_shipped_trie_holds_the_labels_and_nothing_else():
    checkpoint, rng = Checkpoint.open(), random.Random(0)
    trie, labels = checkpoint_trie(checkpoint), checkpoint.label_tokens()
    for number in rng.sample(range(len(labels)), 500):
        assert trie.label_of(labels[number]) == number
    for _ in range(200):
        tokens = []
        while options := trie.next_tokens(tokens):
            tokens.append(rng.choice(options))
        assert labels[trie.label_of(tokens)] == tokens
    assert trie.next_tokens([0, 0]) == []
