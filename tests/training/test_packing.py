import random

import numpy as np
import pytest
import torch
from transformers import BartConfig, BartForConditionalGeneration, MT5Config, MT5ForConditionalGeneration

from carmen_seq2seq.model.trie import LabelTrie, stored_sequences
from carmen_seq2seq.training.objective import Objective, logits_of
from carmen_seq2seq.training.packing import IGNORED, BatchShape, pack
from carmen_seq2seq.training.trie_loss import TrieLoss

VOCABULARY = 50


def made_up(seed, count):
    rng = random.Random(seed)

    def tokens(longest):
        return [rng.randrange(3, VOCABULARY) for _ in range(rng.randrange(longest))] + [1]

    return [tokens(32) for _ in range(count)], [tokens(9) for _ in range(count)]


def tiny_mt5(seed=0):
    torch.manual_seed(seed)
    shape = {"d_model": 16, "d_kv": 8, "d_ff": 32, "num_heads": 2, "num_layers": 2}
    return MT5ForConditionalGeneration(MT5Config(vocab_size=VOCABULARY, dropout_rate=0.0, **shape))


def tiny_bart():
    torch.manual_seed(0)
    shape = {"encoder_layers": 1, "decoder_layers": 1, "encoder_ffn_dim": 32, "decoder_ffn_dim": 32}
    return BartForConditionalGeneration(BartConfig(vocab_size=VOCABULARY, d_model=16, dropout=0.0, **shape))


@pytest.mark.parametrize("seed", range(20))
def test_every_pair_is_whole_and_in_one_row(seed):
    sources, targets = made_up(seed, 1 + 7 * seed)
    source, target, pairs = pack(sources, targets, 3, 2, BatchShape(64, 16) if seed % 4 else None)
    assert pairs == len(sources)
    for number in range(pairs):
        here, there = source[1] == number + 1, target[1] == number + 1
        assert source[0][here].tolist() == sources[number]
        assert target[0][there].tolist() == targets[number]
        assert target[2][there].tolist() == [2, *targets[number][:-1]]
        assert set(target[3][there].tolist()) == {number >= 3}
        assert here.any(1).sum() == 1
        assert torch.equal(here.any(1), there.any(1))
    assert (target[0][target[1] == 0] == IGNORED).all()


def test_fixed_rows_keep_their_shape_and_lose_almost_nothing():
    sample = made_up(0, 2000)
    layout = BatchShape.fitting(*sample, 9).with_rows_for(*sample)
    batches = [pack(*made_up(seed, 2000), 0, 0, layout) for seed in range(1, 6)]
    assert len({(batch.source.shape, batch.target.shape) for batch in batches}) == 1
    assert sum(batch.pairs for batch in batches) > 0.99 * 10_000
    short = pack(*sample, 0, 0, layout._replace(rows=4))
    assert short.pairs == short.source[1].max() == short.target[1].max() < 40


@pytest.mark.parametrize(("make", "layout"), [(tiny_mt5, BatchShape(64, 24)), (tiny_bart, None)])
def test_a_batch_has_the_loss_that_transformers_gives_its_pairs_one_by_one(make, layout):
    model, (sources, targets) = make(), made_up(1, 12)
    losses = [
        model(torch.tensor([source]), labels=torch.tensor([target])).loss.item() * len(target)
        for source, target in zip(sources, targets, strict=True)
    ]
    expected = sum(losses) / sum(map(len, targets))
    batch, objective = (
        pack(sources, targets, 12, model.config.decoder_start_token_id, layout),
        Objective(model),
    )
    assert objective(batch.source, batch.target).item() == pytest.approx(expected, rel=1e-4)
    assert objective.score([batch]).loss == pytest.approx(expected, rel=1e-4)


def test_replayed_pairs_pull_only_where_the_model_has_left_its_teacher():
    def pull(model, taught):
        batch = pack(*made_up(2, 10), taught, 0, BatchShape(64, 24))
        Objective(model, teacher=tiny_mt5())(batch.source, batch.target).backward()
        return max(parameter.grad.abs().max() for parameter in model.parameters())

    assert pull(tiny_mt5(), taught=0) < 1e-5
    assert pull(tiny_mt5(), taught=1) > 1e-2
    assert pull(tiny_mt5(seed=1), taught=0) > 1e-2


@pytest.mark.slow
def test_the_packed_pass_compiles_as_one_graph():
    model, batch = Objective(tiny_mt5()).model, pack(*made_up(3, 10), 10, 0, BatchShape(64, 24))
    compiled = torch.compile(logits_of, fullgraph=True, backend="eager")
    assert torch.allclose(compiled(model, *batch[:2]), logits_of(model, *batch[:2]))


def test_the_trie_s_loss_is_cross_entropy_with_all_other_tokens_masked():
    rng = random.Random(0)
    labels = list({(*rng.choices(range(3, 9), k=rng.randint(1, 4)), 1) for _ in range(60)})
    trie = LabelTrie(stored_sequences(labels), np.zeros((len(labels), 2), int), np.zeros(len(labels), bool))
    steps = [(label, at) for label in labels for at in range(len(label))]
    wanted = torch.tensor([label[at] for label, at in steps])
    nodes = torch.tensor([trie.path(label[:at])[-1] for label, at in steps])
    mask = torch.full((len(steps), VOCABULARY), -torch.inf)
    for row, (label, at) in enumerate(steps):
        mask[row, trie.next_tokens(label[:at])] = 0
    states, table = torch.randn(len(steps), 8), torch.randn(VOCABULARY, 8, requires_grad=True)
    ours = TrieLoss(trie).within_trie(states, table, wanted, nodes)
    plain = torch.nn.functional.cross_entropy(states @ table.T + mask, wanted, reduction="sum")
    torch.testing.assert_close(ours, plain)
    torch.testing.assert_close(
        *(torch.autograd.grad(loss, table) for loss in (ours, plain)), atol=1e-4, rtol=1e-4
    )
