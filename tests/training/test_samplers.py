from collections import Counter

import pytest

from carmen_seq2seq.corpus.pair import Pair
from carmen_seq2seq.corpus.replay import read_replay
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.text import normalise
from carmen_seq2seq.training.data import Data, plan_for
from carmen_seq2seq.training.samplers import PairTable, ShuffledEpochs
from carmen_seq2seq.training.settings import FINE_TUNE, TrainingOptions


@pytest.mark.parametrize(("rows", "size"), [(1, 4), (12, 5), (30, 30), (97, 8), (6, 20)])
def test_each_epoch_has_every_pair_once(rows, size):
    pairs = [Pair(f"東京 {row}", row or None, "JP" * (row % 2)) for row in range(rows)]
    source = ShuffledEpochs(PairTable(pairs), size, seed=0)
    drawn = [pair for number in range(3 * rows) for pair in source.draw(number)[0]]
    epochs = [drawn[first : first + rows] for first in range(0, len(drawn), rows)]
    assert all(Counter(epoch) == Counter(pairs) for epoch in epochs)
    assert rows == 1 or len(set(map(tuple, epochs))) > 1
    assert source.draw(1)[0] == drawn[size : 2 * size]


def test_the_replay_sample_suits_the_shipped_model():
    replay, labels = read_replay(), Checkpoint.open().labels
    assert all(labels.target(place, country) and text == normalise(text) for text, place, country in replay)
    assert 0.05 < sum(pair.place is None for pair in replay) / len(replay) < 0.3
    assert len({pair.country for pair in replay}) > 200


def test_a_corrected_text_is_never_rehearsed_with_its_old_place(tmp_path):
    common = Counter(pair.text for pair in read_replay()).most_common(1)[0][0]
    data = Data("corrections", 0, [], PairTable([Pair(common, None, "")]))
    plan = plan_for(TrainingOptions(data=tmp_path, output=tmp_path), data, FINE_TUNE, processes=1)
    for number in range(200):
        pairs, taught = plan.sampler.draw(number)
        assert (taught, len(pairs)) == (1, FINE_TUNE.batch_size)
        assert [row for row, pair in enumerate(pairs) if pair.text == common] == [0]
