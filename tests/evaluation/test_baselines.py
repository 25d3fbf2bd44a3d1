from collections import Counter

import carmen
import pytest

from carmen_seq2seq.evaluation.baselines import CarmenRules, TrainingPairs
from carmen_seq2seq.scoring.examples import Answer, Example, answer_of

CHICAGO, HOUSTON, PARIS, TEXAS = map(answer_of, (4887398, 4699066, 2988507, 4736286))


@pytest.fixture(scope="module")
def rules():
    return CarmenRules()


@pytest.mark.slow
def test_both_of_carmen_s_databases_answer_in_geonames_codes(rules):
    ids = dict(carmen.get_resolver(order=["profile"]).location_id_to_location)
    for system in (rules, CarmenRules(legacy=True)):
        chicago, nothing = system.answers(["Chicago, IL", "my own little world"])
        assert (*chicago[:3], chicago.is_city, nothing) == ("US", "IL", "chicago", True, None)
    assert carmen.get_resolver(order=["profile"]).location_id_to_location == ids


@pytest.mark.slow
def test_the_bound_reads_entries_points_and_bare_countries(rules):
    truths = [CHICAGO, Answer("US", "IL", None, 41.9, -87.7), Answer("FR", None, None), None]
    assert [answer and answer[:3] for answer in rules.bound(truths)] == [
        CHICAGO[:3],
        CHICAGO[:3],
        ("FR", "", ""),
        None,
    ]


def test_the_look_up_table_draws_a_label_in_proportion():
    pairs = [
        *[Example("home", CHICAGO)] * 3,
        Example("home", PARIS),
        Example("H-town", HOUSTON),
        Example("mars", None),
    ]
    table = TrainingPairs(pairs, ["H-town", "mars", "new"])
    assert table.answers(["H-town", "mars", "new"]) == [HOUSTON, None, None]
    assert table.rows_by_country == {"US": 4, "FR": 1}
    drawn = Counter(TrainingPairs(pairs, ["home"], seed).answers(["home"])[0] for seed in range(400))
    assert drawn[PARIS] + drawn[CHICAGO] == 400
    assert 70 < drawn[PARIS] < 130


def test_the_look_up_table_answers_with_the_entry_and_not_a_user_s_point():
    pair = Example("TX", TEXAS._replace(latitude=29.8, longitude=-95.4))
    assert TrainingPairs([pair], ["TX"]).answers(["TX"]) == [TEXAS]
