import dataclasses
import gc
import multiprocessing
import pickle
import random
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from profiles import made_up_profiles

from carmen_seq2seq import Geolocator
from carmen_seq2seq import geolocator as module
from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.places.gazetteer import gazetteer


def ids(matches):
    return [match and match.id for match in matches]


def test_a_match_has_names_coordinates_and_confidences(geolocator):
    match = geolocator.locate("Windy City")
    assert (match.id, match.level, match.country_code) == (4887398, "city", "US")
    assert (match.city, match.county, match.state) == ("Chicago", "Cook County", "Illinois")
    assert (round(match.latitude), round(match.longitude)) == (42, -88)
    assert 0.5 <= match.confidence <= match.admin_confidence <= match.country_confidence <= 1
    with pytest.raises(dataclasses.FrozenInstanceError):
        match.city = "Paris"


@pytest.mark.parametrize(
    ("text", "level", "name"),
    [
        ("Zhongguo", "country", "China"),
        ("東京都渋谷区", "city", "Tokyo"),
        ("sampa", "city", "São Paulo"),
        ("Texas", "admin", "Texas"),
        ("Singapore, Singapore", "city", "Singapore"),
        ("ÜT: 48.8566,2.3522", "city", "Paris"),
    ],
)
def test_the_level_is_what_the_text_supports(geolocator, text, level, name):
    match = geolocator.locate(text)
    assert (match.level, gazetteer()[match.id].name) == (level, name)


@pytest.mark.parametrize(
    "text", ["she/her", "", " \n", "30.0,-40.0", None, float("nan"), 7, b"Paris", ["Paris"]]
)
def test_no_place_is_no_answer(geolocator, text):
    assert geolocator.locate(text) is None
    assert geolocator.locate_many([text]) == [None]


def test_zero_confidence_always_answers_and_says_that_it_guessed():
    forced = Geolocator(min_confidence=0)
    assert all(forced.locate_many([*made_up_profiles(150), "30.0,-40.0", "?"]))
    assert forced.locate("she/her").confidence < 0.2


def test_a_higher_threshold_only_backs_off(geolocator):
    texts = made_up_profiles(400)
    strict = Geolocator(min_confidence=0.9).locate_many(texts)
    loose = geolocator.locate_many(texts)
    assert ids(strict) != ids(loose)
    for sure, likely in zip(strict, loose, strict=True):
        if sure:
            entry = gazetteer()[likely.id]
            assert sure.confidence >= 0.9
            assert sure.id in [entry.id, *(above.id for above in gazetteer().ancestors(entry))]


def test_a_text_gets_the_same_place_alone_and_in_any_batch():
    texts = made_up_profiles(300, seed=1)
    alone = {text: ids([Geolocator().locate(text)])[0] for text in texts}
    shuffled = random.Random(0).choices(texts, k=900)
    assert ids(Geolocator().locate_many(iter(shuffled))) == [alone[text] for text in shuffled]


def test_a_huge_text_is_read_by_its_beginning_and_not_kept():
    geolocator = Geolocator()
    assert geolocator.locate("Nairobi, Kenya" + " " * 10_000_000).city == "Nairobi"
    assert max(map(len, geolocator._cache.recent)) < 1000


def test_the_cache_is_bounded(monkeypatch, geolocator):
    monkeypatch.setattr(module, "CACHE_SIZE", 20)
    small, texts = Geolocator(), made_up_profiles(200)
    assert (
        ids(small.locate_many(texts)) == ids(small.locate_many(texts)) == ids(geolocator.locate_many(texts))
    )
    assert 0 < len(small._cache.recent) <= 20


def test_threads_share_one_geolocator(geolocator):
    shared, texts = Geolocator(), made_up_profiles(480, seed=2)
    with ThreadPoolExecutor(8) as pool:
        parts = list(pool.map(shared.locate_many, [texts[start : start + 60] for start in range(0, 480, 60)]))
    assert ids(match for part in parts for match in part) == ids(geolocator.locate_many(texts))


def test_a_batch_that_is_spread_over_cores_keeps_its_order(monkeypatch, geolocator):
    monkeypatch.setattr(module, "CHUNK", 50)
    texts = made_up_profiles(480, seed=4)
    assert ids(Geolocator(threads=3).locate_many(texts)) == ids(map(geolocator.locate, texts))


@pytest.mark.slow
@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_workers_get_a_used_geolocator_cheaply(geolocator, method):
    texts = made_up_profiles(200, seed=3)
    expected = ids(geolocator.locate_many(texts))
    assert len(pickle.dumps(geolocator)) < 500
    with multiprocessing.get_context(method).Pool(2) as pool:
        parts = pool.map_async(geolocator.locate_many, [texts[:100], texts[100:]]).get(timeout=300)
    assert ids(parts[0] + parts[1]) == expected


@pytest.mark.parametrize("value", [-0.1, 50, "0.5", None, True, float("nan")])
def test_a_bad_threshold_is_refused(value):
    with pytest.raises(OptionError, match="min_confidence"):
        Geolocator(min_confidence=value)


@pytest.mark.slow
def test_a_bad_device_is_refused():
    with pytest.raises(OptionError, match="gpu"):
        Geolocator(device="gpu").locate("Oslo")


def test_one_string_is_not_taken_for_its_letters(geolocator):
    with pytest.raises(TypeError, match="locate"):
        geolocator.locate_many("Oslo")


@pytest.mark.parametrize(
    "column", [pa.array, lambda texts: pa.chunked_array([texts]), np.array, pl.Series, pd.Series, iter]
)
def test_any_kind_of_column_is_read(geolocator, column):
    assert ids(geolocator.locate_many(column(["Windy City", None]))) == [4887398, None]


@pytest.mark.parametrize("table", [pa.table, pl.DataFrame, pd.DataFrame, lambda _: np.array([["Oslo"]])])
def test_a_whole_table_is_refused(geolocator, table):
    with pytest.raises(TypeError, match="one column"):
        geolocator.locate_many(table({"location": ["Oslo"]}))


@pytest.mark.parametrize("set_collector", [gc.disable, gc.enable])
def test_a_batch_leaves_the_garbage_collector_as_it_was(set_collector):
    set_collector()
    Geolocator().locate_many(["Oslo", "Bergen"])
    assert gc.isenabled() == (set_collector is gc.enable)
