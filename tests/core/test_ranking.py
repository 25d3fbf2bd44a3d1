import pytest

from carmen_seq2seq.lookup.evidence import Evidence, no_doubts
from carmen_seq2seq.model.calibration import Calibration, Curve
from carmen_seq2seq.model.ranking import alternatives, rank, select, select_by_force
from carmen_seq2seq.places.gazetteer import gazetteer

IDS = {"US": 6252001, "France": 3017382, "Illinois": 4896861, "Chicago": 4887398, "Peoria": 4905687}
ROWS = {name: gazetteer().row_of(place) for name, place in IDS.items()}
PROBABILITIES = {"US": 0.2, "France": 0.1, "Chicago": 0.4, "Peoria": 0.2}


def ranked(probabilities=PROBABILITIES, calibration=None, support=None):
    by_row = {ROWS[name]: probability for name, probability in probabilities.items()}
    return rank(by_row, calibration or Calibration(), lambda country: support or no_doubts(), 0)


@pytest.mark.parametrize(
    ("threshold", "name", "confidences"),
    [
        (0.7, "US", [0.8, None, 0.8]),
        (0.5, "Illinois", [0.8, 0.6, 0.6]),
        (0.3, "Chicago", [0.8, 0.6, 0.4]),
        (0, "Chicago", [0.8, 0.6, 0.4]),
    ],
)
def test_the_answer_is_the_deepest_likely_place(threshold, name, confidences):
    match = select(ranked(), threshold).match()
    assert match.id == IDS[name]
    assert [match.country_confidence, match.admin_confidence, match.confidence] == pytest.approx(
        confidences, abs=1e-3
    )


def test_nothing_likely_enough_is_no_answer():
    assert select(ranked(), 0.9) is None


def test_a_country_that_is_meant_as_a_whole_is_not_narrowed():
    assert select(ranked({"US": 0.7, "Chicago": 0.3}), 0.1).row == ROWS["US"]


def test_a_forced_answer_counts_the_guess_at_the_country():
    chosen = select_by_force(ranked({"US": 0.1, "France": 0}), {ROWS["France"]: 0.9})
    assert (chosen.row, round(chosen.confidence, 3)) == (ROWS["France"], 0)


@pytest.mark.parametrize(
    ("named", "share", "answer"),
    [([], 0, None), (["Illinois"], 1, "Illinois"), (["Illinois", "Chicago"], 1, "Chicago")],
)
def test_an_answer_that_no_name_supports_backs_off(named, share, answer):
    doubting = Calibration(*[Curve(unnamed=-5)] * 3)
    chosen = select(
        ranked(calibration=doubting, support=Evidence({ROWS[name] for name in named}, share)), 0.3
    )
    assert (chosen and chosen.row) == ROWS.get(answer)


@pytest.mark.parametrize(
    ("share", "is_address", "confidence"), [(1, False, 0.9), (0.5, True, 0.9), (0.5, False, 0.75)]
)
def test_unexplained_words_make_an_answer_less_sure_unless_it_is_an_address(share, is_address, confidence):
    flattened = Calibration(Curve(flattening=2))
    [country] = ranked({"US": 0.9}, flattened, Evidence({ROWS["US"]}, share, is_address))
    assert country.confidence == pytest.approx(confidence, abs=1e-3)


def test_alternatives_exclude_each_other_and_add_up_to_at_most_one():
    found = {match.id: match.confidence for match in alternatives(ranked())}
    assert found == pytest.approx({IDS[name]: share for name, share in PROBABILITIES.items()}, abs=1e-3)
    bold = Calibration(*[Curve(bias=4)] * 3)
    assert 0.99 < sum(match.confidence for match in alternatives(ranked(calibration=bold))) <= 1
