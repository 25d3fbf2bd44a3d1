import random

import marisa_trie
import numpy as np
import pytest

from carmen_seq2seq.decoding.beam import BEAMS, search
from carmen_seq2seq.decoding.choice import choose
from carmen_seq2seq.decoding.trie import LabelTrie
from carmen_seq2seq.model.calibration import Calibration, Curve
from carmen_seq2seq.model.checkpoint import FIRST_CHARACTER, Checkpoint
from carmen_seq2seq.places.names import Support


def trie_of(labels):
    keys = ["".join(chr(FIRST_CHARACTER + n) for n in (*tokens, row)) for row, tokens in enumerate(labels)]
    return LabelTrie(marisa_trie.Trie(keys), np.array(list(labels.values())))


class Weights:
    """A model that gives each token a fixed weight."""

    def __init__(self, weights):
        self.weights, self.widths = weights, []

    def start(self, inputs):
        return self

    def logits(self, bounds, tokens):
        self.widths.append(len(bounds) - 1)
        return np.log([self.weights.get(token, 1) for token in tokens])

    def advance(self, parents, tokens):
        pass


# Countries 100 and 200, admin 110, cities 111 and 112; token 1 ends a label.
REVERSED = {
    (2, 5, 1): (100, 100, 100),
    (2, 6, 7, 1): (100, 110, 111),
    (2, 6, 8, 9, 1): (100, 110, 112),
    (3, 5, 1): (200, 200, 200),
    (4, 2, 1): (-100, 0, 0),
    (4, 3, 1): (-200, 0, 0),
}


def test_a_prefix_s_probability_is_its_place_s():
    model = Weights({2: 8, 3: 1, 4: 1, 5: 1, 6: 3, 7: 2, 8: 1})
    [found] = search(model, trie_of(REVERSED), [[1]], floor=0.05)
    assert found[0, 0] == pytest.approx({100: 0.8, 200: 0.1})
    assert found[1, 100] == pytest.approx({100: 0.2, 110: 0.6})
    assert found[2, 110] == pytest.approx({111: 0.4, 112: 0.2})
    assert model.widths == [1, 1, 1]  # prefixes with one completion took no step


def test_forward_labels_add_up_to_their_country():
    forward = {(7, 2, 1): (100, 110, 111), (8, 2, 1): (100, 110, 112), (8, 3, 1): (200, 210, 212)}
    [found] = search(Weights({}), trie_of(forward), [[1]], floor=0)
    assert found[0, 0] == pytest.approx({100: 0.75, 200: 0.25})


def test_the_beam_is_bounded():
    model = Weights({})
    labels = {(a, b, 1): (a, a, a * 100 + b) for a in range(2, 42) for b in (2, 3)}
    search(model, trie_of(labels), [[1]], floor=0)
    assert model.widths == [1, BEAMS]


FOUND = {(0, 0): {100: 0.8, 200: 0.1}, (1, 100): {100: 0.2, 110: 0.6}, (2, 110): {111: 0.4, 112: 0.2}}


@pytest.mark.parametrize(("threshold", "place"), [(0.9, 0), (0.7, 100), (0.5, 110), (0.3, 111), (0, 111)])
def test_the_answer_is_the_deepest_likely_place(threshold, place):
    choice = choose(FOUND, threshold, Calibration(), None)
    assert choice.place == place
    assert choice.confidences == pytest.approx([0.8, 0.6, 0.4][: len(choice.confidences)], abs=1e-3)


def test_a_forced_answer_counts_the_guess_at_the_country():
    choice = choose({(0, 0): {100: 0.1, -200: 0.9}}, 0, Calibration(), None)
    assert (choice.place, round(choice.confidences[0], 3)) == (200, 0)


def test_an_answer_that_no_name_supports_backs_off():
    doubting = Calibration(*[Curve(unnamed=-5)] * 3)
    assert choose(FOUND, 0.3, doubting, lambda _: Support(set(), 0.0)).place == 0
    assert choose(FOUND, 0.3, doubting, lambda _: Support({110}, 1.0)).place == 110
    assert choose(FOUND, 0.3, doubting, lambda _: Support({110, 111}, 1.0)).place == 111


def test_the_shipped_trie_holds_the_labels_and_nothing_else():
    checkpoint = Checkpoint.open()
    trie, rng = LabelTrie.of(checkpoint), random.Random(0)
    for place, label in rng.sample(sorted(checkpoint.labels.by_place.items()), 500):
        assert trie.place_of(checkpoint.tokenizer.encode(label).ids) == place
    for _ in range(200):
        tokens = []
        while options := trie.next_tokens(tokens):
            tokens.append(rng.choice(options))
        place = trie.place_of(tokens)
        assert place is None or checkpoint.tokenizer.encode(checkpoint.labels.by_place[place]).ids == tokens
    assert trie.next_tokens([0, 0]) == []
