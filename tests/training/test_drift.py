import pytest
from made_up_tweets import CHICAGO, PARIS

from carmen_seq2seq.cli import main
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.training.drift import Drift, Probe

KEPT, LOST = Probe("paris", PARIS, PARIS, PARIS), Probe("chicago", CHICAGO, CHICAGO, PARIS)
GAINED = Probe("chi", CHICAGO, None, CHICAGO)


def test_a_few_moves_are_reported_and_allowed():
    drift = Drift([KEPT] * 99 + [LOST], [KEPT] * 6 + [LOST, LOST, GAINED, GAINED])
    drift.require_the_world()
    summary, first, *_ = drift.report().splitlines()
    assert "1 of 100 well-known names, and 4 of 10 generated texts" in summary
    assert "'chicago' gave Chicago" in first and "now gives Paris" in first


@pytest.mark.parametrize(
    "drift", [Drift([KEPT] * 97 + [LOST] * 3, [KEPT]), Drift([KEPT], [KEPT] * 8 + [LOST] * 2)]
)
def test_either_kind_of_loss_is_refused(drift):
    with pytest.raises(Seq2SeqError, match="not written"):
        drift.require_the_world()


@pytest.mark.slow
def test_a_ruined_model_is_written_only_on_request(tmp_path, capsys):
    (table := tmp_path / "fixes.csv").write_text(f"text,place\nzorblet,{CHICAGO}\n")
    arguments = ["train", str(table), "-o", str(tmp_path / "model"), "--cpu"]
    arguments += ["--steps", "3", "--batch-size", "4", "--learning-rate", "30"]
    assert main(arguments) == 1
    assert "other answers that moved" in (err := capsys.readouterr().err) and "not written" in err
    assert [path.name for path in (tmp_path / "model").iterdir()] == ["unfinished"]
    assert main([*arguments, "--allow-forgetting"]) == 0
    assert (tmp_path / "model" / "model.safetensors").exists()
