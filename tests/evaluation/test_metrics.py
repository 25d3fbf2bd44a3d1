"""Every expected figure here is worked out from the rows beside it."""

import math

import numpy as np
import pytest
import scipy.stats

from carmen_seq2seq.evaluation import breakdowns
from carmen_seq2seq.evaluation.confidence import calibration, judge_confidence
from carmen_seq2seq.match import Match
from carmen_seq2seq.scoring import intervals
from carmen_seq2seq.scoring.examples import Answer, answer_of
from carmen_seq2seq.scoring.metrics import Judgement

DEGREE = 69.09  # miles, along a meridian
CHICAGO, HOUSTON, ILLINOIS = 4887398, 4699066, 4896861


def city(country, admin, name, latitude):
    return Answer(country, admin, name, latitude, 0.0, is_city=True)


def figures(*rows):
    found = Judgement(*zip(*rows, strict=True)).metrics()
    return {name: estimate and estimate.value for name, estimate in found.items()}


def countries(*rows):
    return Judgement(*([code and Answer(code) for code in column] for column in zip(*rows, strict=True)))


def test_every_metric():
    home = city("US", "IL", "a", 40)
    assert figures(
        (home, home),  # 0 miles
        (home, city("US", "IL", "b", 40.2)),  # 13.8
        (home, city("US", "TX", "a", 41)),  # 69.1: a namesake is not the city
        (home, city("CA", "IL", "a", 60)),  # 1,381.8: nor is a namesake admin
        (home, None),
        (Answer("FR"), Answer("FR")),  # empty slots match; no coordinates
        (Answer("FR"), Answer("FR", "11", None, real_levels=2)),
        (home, Answer("US", "IL", "", 40, 0.0)),  # 0 miles, but no city
        (None, None),
        (None, Answer("XX", None, None, real_levels=0)),
    ) == pytest.approx(
        {
            "coverage": 7 / 8,
            "country": 6 / 8,
            "admin": 4 / 8,
            "city": 2 / 8,
            "city_within_25": 2 / 6,
            "precision": 6 / 7,
            "false_place": 1 / 2,
            "valid_country": 7 / 8,
            "valid_admin": 7 / 8,
            "valid_city": 6 / 8,
            "mean_miles": 21.2 * DEGREE / 5,
            "median_miles": 0.2 * DEGREE,
            "within_10": 2 / 5,
            "within_100": 4 / 5,
            "within_1000": 4 / 5,
        },
        rel=1e-3,
    )


def test_what_the_data_does_not_say_is_not_judged():
    found = figures(
        (Answer("US", None, None), Answer("US", "IL")), (Answer("US", "TX", None), Answer("US", "IL"))
    )
    assert (found["country"], found["admin"]) == (1, 0)
    assert found["city"] is found["city_within_25"] is found["mean_miles"] is found["false_place"] is None


def test_f1_by_country():
    judgement = countries(("US", "US"), ("US", "US"), ("US", None), ("BR", "US"), (None, "US"), ("FR", "FR"))
    assert breakdowns.by_country(judgement) == {
        "US": breakdowns.CountryScore(rows=3, precision=2 / 4, recall=2 / 3, f1=4 / 7),
        "BR": breakdowns.CountryScore(rows=1, precision=None, recall=0, f1=0),
        "FR": breakdowns.CountryScore(rows=1, precision=1, recall=1, f1=1),
    }


def test_accuracy_by_group():
    judgement = countries(("FR", "FR"), ("US", "US"), ("US", None), (None, None), ("US", "US"))
    found = breakdowns.accuracy_by(judgement, ["fr", "en", "en", "en", None])
    assert [(group, e.value, e.rows) for group, e in found.items()] == [("en", 0.5, 2), ("fr", 1, 1)]


def test_f1_against_the_log_of_training_rows():
    scores = {
        code: breakdowns.CountryScore(1, 1, 1, f1)
        for code, f1 in zip("ABCD", (0.2, 0.6, 0.4, 1), strict=True)
    }
    # Deviations are (-1, 0, 1) and (-0.2, 0.2, 0), so r = 0.2 / sqrt(2 * 0.08).
    assert breakdowns.training_correlation(scores, {"A": 10, "B": 100, "C": 1000}) == pytest.approx(0.5)
    assert breakdowns.training_correlation(scores, {"A": 5, "B": 5, "C": 5}) is None


def test_language_bias():
    rows = {
        ("BR", "BR"): "pt",
        ("PT", "BR"): "pt",
        ("ID", "ID"): "in",  # Twitter's code for Indonesian
        ("JP", "JP"): "en",
        ("US", "US"): "en",  # left out: an English-speaking country
        ("FR", "FR"): "und",  # left out: no language
        ("DE", None): "de",  # left out: no answer
    }
    bias = breakdowns.language_bias(countries(*rows), list(rows.values()))
    assert (bias.same_language.value, bias.right_when_same.value, bias.right_otherwise.value) == (
        3 / 4,
        2 / 3,
        1,
    )


def test_calibration_by_tenths():
    tenths = calibration(np.array([0.3, 0.38, 0.9, 1.0, 0.95]), np.array([True, False, True, True, False]))
    assert [(t.start, round(t.stated, 6), t.observed.value, t.observed.rows) for t in tenths] == [
        (0.3, 0.34, 1 / 2, 2),
        (0.9, 0.95, 2 / 3, 3),
    ]


def test_confidence_of_each_level():
    def chicago(country, admin, own):
        return Match(
            CHICAGO, "city", "Chicago", None, "Illinois", "United States", "US", 0, 0, own, country, admin
        )

    truths = [answer_of(CHICAGO), answer_of(HOUSTON), None, answer_of(ILLINOIS)]
    found = judge_confidence(
        truths, [chicago(1, 0.9, 0.8), chicago(0.9, 0.6, 0.2), chicago(0.3, 0.2, 0.1), None]
    )
    assert found["country"].error == pytest.approx((2 * 0.05 + 0.3) / 3)
    at_half = {
        level: (point.coverage, point.precision, point.false_place)
        for level in found
        for point in found[level].curve
        if point.min_confidence == 0.5
    }
    assert at_half == {"country": (2 / 3, 1, 0), "admin": (2 / 3, 1 / 2, 0), "city": (1 / 3, 1, 0)}
    assert found["country"].curve[0].false_place == 1


@pytest.mark.parametrize("seed", range(3))
def test_intervals_agree_with_plain_resampling(seed):
    rng = np.random.default_rng(seed)
    miles = rng.lognormal(3, 1.5, 401)
    for estimator, statistic, values in (
        (intervals.share, np.mean, miles < 50),
        (intervals.mean, np.mean, miles),
        (intervals.median, np.median, miles),
    ):
        low, high = np.quantile(statistic(rng.choice(values, (10_000, len(values))), axis=1), (0.025, 0.975))
        found = estimator(values)
        assert math.isclose(found.value, statistic(values))
        assert (found.low, found.high) == pytest.approx((low, high), abs=0.08 * (high - low))


@pytest.mark.parametrize(("hits", "rows"), [(0, 3), (3, 3), (1, 1), (17, 40), (190, 200)])
def test_wilsons_interval_is_scipys(hits, rows):
    estimate = intervals.wilson_share(np.arange(rows) < hits)
    expected = scipy.stats.binomtest(hits, rows).proportion_ci(method="wilson")
    assert (estimate.low, estimate.high) == pytest.approx(tuple(expected))
