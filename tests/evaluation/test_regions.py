import json

import pytest
from made_up_tweets import CHICAGO, PARIS

from carmen_seq2seq.cli import main
from carmen_seq2seq.evaluation.regions import errors_by_county, errors_by_state
from carmen_seq2seq.scoring.examples import Answer, answer_of

ILLINOIS, EVANSTON, LOS_ANGELES = 4896861, 4891382, 5368361


def counts(errors):
    return [
        (one.name.split(",")[0], one.rows, one.right, one.elsewhere, one.unplaced, one.gained)
        for one in errors
    ]


def test_each_kind_of_error():
    truths = [*[answer_of(CHICAGO)] * 4, Answer("US", "IL", None), Answer("FR", None, None), None]
    answered = (EVANSTON, ILLINOIS, LOS_ANGELES, None, CHICAGO, PARIS, PARIS)
    answers = [place and answer_of(place) for place in answered]
    assert counts(errors_by_state(truths, answers)) == [
        ("Illinois", 5, 3, 1, 1, 0),
        ("California", 0, 0, 0, 0, 1),
    ]
    assert counts(errors_by_county(truths, answers)) == [
        ("Cook County", 4, 1, 1, 2, 0),
        ("Los Angeles County", 0, 0, 0, 0, 1),
    ]


@pytest.mark.slow
def test_the_command_gives_them_and_applies_overrides(tmp_path, capsys):
    (labels := tmp_path / "labels.csv").write_text(f"text,geonames_id\nzzyzzq,{CHICAGO}\n")
    (fixes := tmp_path / "fixes.csv").write_text(f"text,place\nzzyzzq,{EVANSTON}\n")
    arguments = ["evaluate", str(labels), "--systems", "model", "--overrides", str(fixes)]
    assert main([*arguments, "--json"]) == 0
    (county,) = json.loads(capsys.readouterr().out)["sets"][0]["systems"]["model"]["counties"]
    assert (county["name"], county["right"]) == ("Cook County, Illinois, United States", 1)
    assert main(arguments) == 0
    assert "Model: errors by county" in capsys.readouterr().out
