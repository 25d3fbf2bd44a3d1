"""A column of texts, located into a frame of typed columns."""

from functools import cache
from typing import TYPE_CHECKING

from carmen_seq2seq.errors import InputError, require_extra
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.match import FIELD_TYPES

if TYPE_CHECKING:
    import pandas as pd

_DTYPES = {int: "Int64", float: "Float64", str: "string"}


def locate_series(
    series: "pd.Series", geolocator: Geolocator | None = None, *, prefix: str = "geo_"
) -> "pd.DataFrame":
    """One row for each text, on the same index, with a column for each field of `Match`.

    A row is all ``<NA>`` where the value is missing, is not text, or names no place.
    """
    require_extra("pandas", "pandas")
    import pandas as pd

    if not isinstance(series, pd.Series):
        raise InputError(f'expected one column, such as frame["location"], not a {type(series).__name__}')
    try:
        codes, distinct = series.factorize()
    except TypeError:  # Lists and dictionaries have no hash.
        codes, distinct = series.map(lambda value: value if isinstance(value, str) else 0).factorize()
    values = distinct.tolist()
    if values and not any(isinstance(value, str) for value in values):
        raise InputError(
            f"the column {series.name!r} holds {series.dtype} values and no text: "
            "choose another column, or read this one with dtype=str"
        )
    matches = (geolocator or _default_geolocator()).locate_many(values)
    # A missing value's code is -1, which `take` fills with <NA>.
    columns = {
        prefix + name: pd.array(
            [match and getattr(match, name) for match in matches], dtype=_DTYPES[kind]
        ).take(codes, allow_fill=True)
        for name, kind in FIELD_TYPES.items()
    }
    return pd.DataFrame(columns, index=series.index, copy=False)


@cache
def _default_geolocator() -> Geolocator:
    return Geolocator()
