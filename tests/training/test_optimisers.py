import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from carmen_seq2seq.training.architecture import new_model
from carmen_seq2seq.training.optimisers import Float32Muon, optimisers_for
from carmen_seq2seq.training.schedule import Position, Schedule
from carmen_seq2seq.training.settings import RECIPE


def test_muon_takes_the_same_steps_in_float32():
    torch.manual_seed(0)
    before = [torch.randn(shape) for shape in [(16, 16), (40, 16), (16, 40), (16, 16), (40, 16)]]
    ours, theirs = ([matrix.clone().requires_grad_() for matrix in before] for _ in range(2))
    optimisers = (
        Float32Muon(ours, 0.01, weight_decay=0.5, adjust_lr_fn="match_rms_adamw"),
        torch.optim.Muon(theirs, 0.01, weight_decay=0.5, adjust_lr_fn="match_rms_adamw"),
    )
    for _ in range(4):
        for one, other in zip(ours, theirs, strict=True):
            one.grad = torch.randn_like(one)
            other.grad = one.grad.clone()
        for optimiser in optimisers:
            optimiser.step()
    for start, one, other in zip(before, ours, theirs, strict=True):
        assert (one - other).norm() < 0.02 * (other - start).norm()


def test_the_recipe_makes_no_bf16_tensor_on_a_cpu():
    model, dtypes = new_model("small", 100), set()

    class Watch(TorchDispatchMode):
        def __torch_dispatch__(self, function, types, args=(), kwargs=None):
            result = function(*args, **kwargs or {})
            dtypes.add(getattr(result, "dtype", None))
            return result

    for parameter in model.parameters():
        parameter.grad = torch.ones_like(parameter)
    with Watch():
        optimisers_for(model, RECIPE)[0].step()
    assert torch.float32 in dtypes
    assert torch.bfloat16 not in dtypes


def test_the_recipe_trains_every_parameter_once_and_at_its_own_scale():
    model = new_model("small", 100)
    groups = [group for optimiser in optimisers_for(model, RECIPE) for group in optimiser.param_groups]
    rates = [(id(parameter), group["lr"]) for group in groups for parameter in group["params"]]
    assert sorted(key for key, _ in rates) == sorted(map(id, model.parameters()))
    rate = {name: dict(rates)[id(each)] / RECIPE.learning_rate for name, each in model.named_parameters()}
    assert rate["shared.weight"] == pytest.approx(10)
    assert rate["encoder.block.0.layer.0.SelfAttention.k.weight"] == 1
    assert rate["decoder.block.0.layer.1.EncDecAttention.q.weight"] == pytest.approx(1 / 8)
    assert rate["decoder.final_layer_norm.weight"] == pytest.approx(64**-0.5)


def test_the_rate_warms_up_holds_and_falls():
    schedule = Schedule(1000, None, 50, 0.85)
    assert schedule.rate(Position(step=0)) < 0.02
    assert schedule.rate(Position(step=100, done=0.1)) == 1
    assert schedule.rate(Position(step=575, done=0.575)) == pytest.approx(0.5, abs=0.01)
    assert schedule.rate(Position(step=999, done=0.999)) < 0.01


def test_a_time_budget_is_shared_out_from_the_end_of_start_up():
    schedule, compiled = Schedule(None, 100, 0, 1), Position(step=1, seconds=60)
    assert [schedule.done(2, seconds, compiled) for seconds in (60, 80, 100, 130)] == [0, 0.5, 1, 1]
    resumed = Position(step=900, seconds=90, done=0.5)
    assert schedule.done(950, 95, resumed) == 0.75
