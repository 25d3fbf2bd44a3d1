"""A location column for a Spark DataFrame, from an Arrow-batched UDF."""

import os
from functools import cache
from typing import TYPE_CHECKING

from carmen_seq2seq.adapters.pandas import locate_series
from carmen_seq2seq.errors import InputError, OptionError, require_extra
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.match import FIELD_TYPES

if TYPE_CHECKING:
    from pyspark.sql import Column, DataFrame

_SQL_TYPES = {int: "bigint", float: "double", str: "string"}
SCHEMA = f"struct<{','.join(f'{name}:{_SQL_TYPES[kind]}' for name, kind in FIELD_TYPES.items())}>"


def with_location(
    df: "DataFrame",
    column: "str | Column",
    *,
    output: str = "geo_location",
    min_confidence: float = 0.5,
    model: str | os.PathLike[str] | None = None,
    device: str | None = None,
) -> "DataFrame":
    """`df` and one more column: a struct with the fields of `Match`, or null where there is no answer.

    `column` may be nested, as in ``"user.location"``. The last three options are `Geolocator`'s,
    with `model` as the executors see it.
    """
    require_extra("spark", "pyspark", "pandas", "pyarrow")
    import pandas as pd
    from pyspark.sql import functions

    # Spark matches names in any letter case, and `withColumn` replaces a column that matches.
    if output.lower() in (name.lower() for name in df.columns):
        raise OptionError(f"there is already a column named {output!r}: choose another name with output=")
    texts = functions.col(column) if isinstance(column, str) else column
    (field,) = df.select(texts).schema.fields
    if not (kind := field.dataType.simpleString()).startswith(("string", "varchar", "char", "void")):
        raise InputError(f"the column {field.name!r} holds {kind}, not text: choose another, or cast it")
    Geolocator(min_confidence=min_confidence)  # A bad threshold should stop the driver, not each task.
    folder = None if model is None else os.fspath(model)

    def locate(batch: pd.Series) -> pd.DataFrame:
        return locate_series(batch, _task_geolocator(min_confidence, folder, device), prefix="")

    # A pandas UDF cannot return a null struct. Spark runs it once, however often it is named here.
    found = functions.pandas_udf(locate, SCHEMA)(texts.cast("string"))
    return df.withColumn(output, functions.when(found["id"].isNotNull(), found))


def _task_geolocator(min_confidence: float, model: str | None, device: str | None) -> Geolocator:
    """The worker's geolocator, on the task's cores, whatever thread count the executor's settings give."""
    import torch
    from pyspark import TaskContext

    torch.set_num_threads(TaskContext.get().cpus())
    return _worker_geolocator(min_confidence, model, device)


@cache
def _worker_geolocator(min_confidence: float, model: str | None, device: str | None) -> Geolocator:
    """Spark keeps its Python workers between tasks, and this keeps their model and its cache."""
    return Geolocator(min_confidence=min_confidence, model=model, device=device)
