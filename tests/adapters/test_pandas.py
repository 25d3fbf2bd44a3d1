import random
from dataclasses import asdict, fields

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from carmen_seq2seq import Geolocator, Match
from carmen_seq2seq.adapters.pandas import locate_series
from carmen_seq2seq.errors import InputError, OptionError

TEXTS = ["Chicago, IL", None, "Germany", "", "Chicago, IL", "Tokyo, Japan"]
CODES = ["US", pd.NA, "DE", pd.NA, "US", "JP"]


@pytest.mark.parametrize(
    "dtype", [object, "string[python]", "string[pyarrow]", pd.ArrowDtype(pa.string()), "category", None]
)
def test_every_kind_of_text_column_gives_the_same_typed_frame(dtype):
    found = locate_series(pd.Series(TEXTS, dtype=dtype))
    assert found["geo_country_code"].tolist() == CODES
    assert list(found.columns) == [f"geo_{field.name}" for field in fields(Match)]
    assert found.dtypes.astype(str).value_counts().to_dict() == {"string": 14, "Float64": 5, "Int64": 4}
    assert found["geo_metro_code"][0] == "16980"
    assert found["geo_id"][0] == 4887398
    assert found["geo_county_fips"][0] == "17031"
    assert found["geo_city"][2] is pd.NA
    assert found.loc[[1, 3]].isna().all(axis=None)


@pytest.mark.parametrize(
    "index", [pd.Index([7, 7, 3, 3, 7, 0], name="user"), pd.MultiIndex.from_product([["b", "a"], [1, 1, 0]])]
)
def test_an_index_with_repeats_is_kept(index):
    frame = pd.DataFrame({"location": TEXTS}, index=index)
    joined = pd.concat([frame, locate_series(frame["location"])], axis=1)
    pd.testing.assert_index_equal(joined.index, index)
    assert joined["geo_country_code"].tolist() == CODES


def test_values_that_are_not_text_get_no_answer():
    series = pd.Series(["Germany", np.nan, pd.NA, pd.NaT, 7, ["Paris"], {"a": 1}, b"Paris"], dtype=object)
    assert locate_series(series)["geo_id"].notna().tolist() == [True] + [False] * 7


@pytest.mark.parametrize("series", [pd.Series([], dtype=object), pd.Series([np.nan] * 2), pd.Series([None])])
def test_an_empty_column_keeps_the_types(series):
    found = locate_series(series)
    assert len(found) == len(series)
    assert found.dtypes.equals(locate_series(pd.Series(TEXTS)).dtypes)


def test_a_frame_or_a_column_of_numbers_is_refused():
    with pytest.raises(InputError, match="one column"):
        locate_series(pd.DataFrame({"location": TEXTS}))
    with pytest.raises(InputError, match="'zip' holds int64"):
        locate_series(pd.Series([60601, 10001], name="zip"))


def test_shuffled_repeats_agree_with_the_geolocator():
    geolocator = Geolocator(min_confidence=0)
    texts = random.Random(0).choices([*TEXTS, "she/her", "Lyon", "são paulo", "Rome \ud83d"], k=2000)
    found = locate_series(pd.Series(texts, dtype=object), geolocator, prefix="")
    nothing = dict.fromkeys(found.columns)
    assert found.to_dict("records") == [asdict(m) if m else nothing for m in geolocator.locate_many(texts)]


@pytest.mark.parametrize("column", [pa.array(TEXTS), pa.chunked_array([TEXTS])])
def test_an_arrow_column_gives_an_arrow_table(column):
    assert locate_series(column)["geo_country_code"].to_pylist() == ["US", None, "DE", None, "US", "JP"]


def test_a_polars_series_gives_a_typed_polars_frame():
    found = locate_series(pl.Series(TEXTS))
    assert found["geo_country_code"].to_list() == ["US", None, "DE", None, "US", "JP"]
    assert locate_series(pl.Series([None], dtype=pl.String)).schema == found.schema
    assert (found.schema["geo_id"], found.schema["geo_latitude"]) == (pl.Int64, pl.Float64)
    with pytest.raises(InputError, match="no text"):
        locate_series(pl.Series([60601]))


@pytest.mark.parametrize("library", [pd, pl])
def test_prefer_is_a_code_or_a_column(library):
    frame = library.DataFrame(
        {"town": ["Perth", "Perth", "Perth", None], "country": ["GB", "Australia", None, "GB"]}
    )
    assert list(locate_series(frame["town"], prefer="GB")["geo_country_code"])[:3] == ["GB"] * 3
    assert list(locate_series(frame["town"], prefer=frame["country"])["geo_country_code"])[:3] == [
        "GB",
        "AU",
        "AU",
    ]


@pytest.mark.parametrize("library", [pd, pl])
def test_states_may_be_preferred_and_within_is_a_limit(library):
    def states(texts, **hints):
        found = locate_series(library.Series(texts), **hints)["geo_state"].to_list()
        return [state if isinstance(state, str) else None for state in found]

    assert states(["Portland"], prefer="US-ME") == ["Maine"]
    assert states(["London", "Tokyo"], within="CA") == ["Ontario", None]
    column = library.Series(["IL", "MO", "TX"])
    assert states(["Springfield", "Springfield", "Paris"], prefer=column, within="US") == [
        "Illinois",
        "Missouri",
        "Texas",
    ]
    with pytest.raises(InputError, match="no country or state, but 'yes'"):
        states(["Paris"], prefer=library.Series(["yes"]))
    with pytest.raises(OptionError, match="one limit"):
        states(["Paris"], within=column)
