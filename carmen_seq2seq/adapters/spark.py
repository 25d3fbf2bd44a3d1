"""A location column for a Spark DataFrame, from an Arrow-batched UDF."""

import os
from collections.abc import Iterable
from functools import cache
from typing import TYPE_CHECKING, Any

from carmen_seq2seq.adapters.pandas import pandas_frame, region_codes
from carmen_seq2seq.errors import InputError, OptionError, require_extra
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.match import FIELD_TYPES

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

    from carmen_seq2seq.tweets.region_column import Holds

_SQL_TYPES = {int: "bigint", float: "double", str: "string"}
SCHEMA = f"struct<{','.join(f'{name}:{_SQL_TYPES[kind]}' for name, kind in FIELD_TYPES.items())}>"


def with_location(
    df: "DataFrame",
    column: "str | Column",
    *,
    output: str = "geo_location",
    prefer: "str | Iterable[str] | Column | None" = None,
    **options: Any,
) -> "DataFrame":
    """`df` and one more column: a struct with the fields of `Match`, or null where there is no answer.

    `column` may be nested, as in ``"user.location"``. `prefer` may be a `Column` with a region for each row.
    The other options are `Geolocator`'s. The executors open `model`, and the driver reads `overrides`.
    """
    require_extra("spark", "pyspark", "pandas", "pyarrow")
    import pandas as pd
    from pyspark.sql import Column, functions

    # Spark matches names in any letter case, and `withColumn` replaces a column that matches.
    if output.lower() in (name.lower() for name in df.columns):
        raise OptionError(f"there is already a column named {output!r}: choose another name with output=")
    texts = functions.col(column) if isinstance(column, str) else column
    (field,) = df.select(texts).schema.fields
    if not (kind := field.dataType.simpleString()).startswith(("string", "varchar", "char", "void")):
        raise InputError(f"the column {field.name!r} holds {kind}, not text: choose another, or cast it")
    if isinstance(options.get("within"), Column):
        raise OptionError("within is one limit for all rows: give a code or a list, and a column to prefer")
    regions = prefer if isinstance(prefer, Column) else functions.lit(None)
    # Bad options should stop the driver, and not each task. A model's path is left as it was given.
    checked = Geolocator(prefer=None if isinstance(prefer, Column) else prefer, **options).options
    settings = tuple((checked | {"model": options.get("model") and os.fspath(options["model"])}).items())
    # Spark's strings may hold any bytes, and Arrow would refuse those that are not UTF-8.
    texts, regions = (each.cast("string").cast("binary") for each in (texts, regions))
    holds = _holds(df.select(regions)) if isinstance(prefer, Column) else None

    def locate(texts: pd.Series, regions: pd.Series) -> pd.DataFrame:
        own = region_codes(_decoded(regions), holds) if regions.notna().any() else None
        return pandas_frame(_decoded(texts), _worker_geolocator(settings), own, prefix="")

    # A pandas UDF cannot return a null struct. Spark runs it once, however often it is named here.
    found = functions.pandas_udf(locate, SCHEMA)(texts, regions)
    return df.withColumn(output, functions.when(found["id"].isNotNull(), found))


def _holds(regions: "DataFrame") -> "Holds":
    """A stream cannot be read ahead, so there two letters are a country."""
    from carmen_seq2seq.tweets.region_column import MOST_VALUES, Holds, cells_hold

    if regions.isStreaming:
        return Holds()
    rows = regions.dropna().distinct().limit(MOST_VALUES).collect()
    cells = [row[0].decode(errors="replace") for row in rows]
    region_codes(cells)  # Raises if none of them names a region.
    return cells_hold(cells)


def _decoded(column: Any) -> Any:
    return column.map(lambda value: value.decode(errors="replace"), na_action="ignore")


@cache
def _worker_geolocator(settings: tuple[tuple[str, Any], ...]) -> Geolocator:
    """Spark keeps its Python workers between tasks, and this keeps their model and its cache."""
    from pyspark import TaskContext

    options = dict(settings)
    return Geolocator(**options | {"threads": options["threads"] or TaskContext.get().cpus()})
