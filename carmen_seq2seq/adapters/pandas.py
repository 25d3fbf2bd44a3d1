"""A column of texts, located into a frame of typed columns."""

import sys
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from carmen_seq2seq.errors import InputError, OptionError, require_extra
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.match import FIELD_TYPES, Match
from carmen_seq2seq.text import as_texts

if TYPE_CHECKING:
    import pandas as pd

    from carmen_seq2seq.tweets.region_column import Holds

_DTYPES = {int: "Int64", float: "Float64", str: "string"}


def locate_series(
    series: Any,
    geolocator: Geolocator | None = None,
    *,
    prefix: str = "geo_",
    prefer: Any = None,
    within: str | Iterable[str] | None = None,
) -> Any:
    """One row for each text of a pandas or polars series, with a column for each field of `Match`.

    A row is all null where the value is missing, is not text, or names no place. `prefer` and `within` are
    `Geolocator`'s, but `prefer` may be a series with a region for each text. A pandas frame keeps the index.
    """
    if hasattr(within, "to_list"):
        raise OptionError("within is one limit for all rows: give a code or a list, and a column to prefer")
    is_pandas = "pandas" in sys.modules and isinstance(series, sys.modules["pandas"].Series)
    geolocator, regions = geolocator or _default_geolocator(), None
    if hasattr(prefer, "to_list"):
        if is_pandas and isinstance(prefer, type(series)) and not prefer.index.equals(series.index):
            raise InputError("prefer must have the index of the texts: take both columns from one frame")
        prefer, regions = None, region_codes(prefer)
    if prefer is not None or within is not None:
        hints: dict[str, Any] = {"prefer": prefer, "within": within}
        geolocator = Geolocator(**geolocator.options | {k: v for k, v in hints.items() if v is not None})
    return (pandas_frame if is_pandas else _other_frame)(series, geolocator, regions, prefix)


def region_codes(column: Any, holds: "Holds | None" = None) -> list[str | None]:
    """The column is read as a whole, so that IL is Illinois among states and Israel among countries.

    For a part of a column, `holds` is what all of it holds.
    """
    from carmen_seq2seq.tweets.region_column import column_codes

    cells = as_texts(column)
    codes = column_codes(set(cells), holds)
    if not holds and any(cells) and not any(codes.values()):
        raise InputError(
            f"prefer holds no country or state, but {next(filter(None, cells))[:40]!r}: "
            "it takes codes or names, such as GB, US-MI or Scotland"
        )
    return list(map(codes.get, cells))


def pandas_frame(series: "pd.Series", geolocator: Geolocator, regions: Any, prefix: str) -> "pd.DataFrame":
    import numpy as np
    import pandas as pd

    try:
        codes, distinct = (np.arange(len(series)), series) if regions is not None else series.factorize()
    except TypeError:  # Lists and dictionaries have no hash.
        codes, distinct = series.map(lambda value: value if isinstance(value, str) else 0).factorize()
    _require_text(series, distinct.dropna().tolist())
    columns = _columns(geolocator.locate_many(distinct.tolist(), countries=regions))
    # A missing value's code is -1, which `take` fills with <NA>.
    arrays = {
        prefix + name: pd.array(columns[name], dtype=_DTYPES[kind]).take(codes, allow_fill=True)
        for name, kind in FIELD_TYPES.items()
    }
    return pd.DataFrame(arrays, index=series.index, copy=False)


def _other_frame(series: Any, geolocator: Geolocator, regions: Any, prefix: str) -> Any:
    require_extra("pandas", "narwhals")
    import narwhals as nw

    if (pa := nw.dependencies.get_pyarrow()) and isinstance(series, pa.Array):
        series = pa.chunked_array([series])
    if not nw.dependencies.is_into_series(series):
        raise InputError(f'expected one column, such as frame["location"], not a {type(series).__name__}')
    column = nw.from_native(series, series_only=True)
    _require_text(column, column.drop_nulls().to_list())
    columns = _columns(geolocator.locate_many(column.to_list(), countries=regions))
    types = {int: nw.Int64(), float: nw.Float64(), str: nw.String()}
    return nw.from_dict(
        {prefix + name: values for name, values in columns.items()},
        {prefix + name: types[kind] for name, kind in FIELD_TYPES.items()},
        backend=column.implementation,
    ).to_native()


def _require_text(series: Any, present: list[object]) -> None:
    if present and not any(isinstance(value, str) for value in present):
        raise InputError(
            f"the column {series.name!r} holds {series.dtype} values and no text: "
            "choose another column, or read this one with dtype=str"
        )


def _columns(matches: Iterable[Match | None]) -> dict[str, list[Any]]:
    return {name: [match and getattr(match, name) for match in matches] for name in FIELD_TYPES}


@cache
def _default_geolocator() -> Geolocator:
    return Geolocator()
