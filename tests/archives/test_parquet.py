"""Parquet from Spark, partitioned folders, and the limits on Parquet."""

import csv
import json
import os
import shutil
import sys

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from fixtures.saving import saved

from carmen_seq2seq.files import limits
from carmen_seq2seq.files.parquet import ParquetReader


@pytest.fixture
def spark(monkeypatch):
    from pyspark.sql import SparkSession

    if not (shutil.which("java") or os.getenv("JAVA_HOME")):
        pytest.skip("needs Java")
    monkeypatch.setenv("PYSPARK_PYTHON", sys.executable)
    monkeypatch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
    session = SparkSession.builder.master("local[1]").config("spark.ui.enabled", "false").getOrCreate()
    yield session
    session.stop()


@pytest.mark.slow
@pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas")
def test_spark_reads_back_what_it_wrote_with_our_columns(spark, command, tmp_path):
    before = spark.sql(
        """SELECT location, year, CAST(time AS TIMESTAMP) AS time, ARRAY(CAST(time AS TIMESTAMP)) AS times
        FROM VALUES ('Tokyo, Japan', 2019, '9999-12-31 23:59:59.999999'), (NULL, 2020, '0001-01-01 01:00:00'),
        ('Berlin, Germany', 2020, '1969-12-31 23:59:58.5') AS t(location, year, time)"""
    )
    # With a second kind of timestamp, a file cannot have INT96 for all of them.
    mixed = before.selectExpr("*", "TIMESTAMP_NTZ '2020-01-02 03:04:05' AS local")

    def as_text(frame, names):
        return frame.orderBy("time").selectExpr(*(f"CAST({name} AS STRING)" for name in names)).collect()

    for name, frame in {"plain": before, "mixed": mixed}.items():
        frame.write.partitionBy("year").parquet(str(tmp_path / name))
        shutil.copytree(tmp_path / name / "year=2019", tmp_path / name / "_temporary" / "0" / "year=2019")
        for output in (tmp_path / f"{name}.parquet", tmp_path / f"{name}-located"):
            assert command("resolve", tmp_path / name, "-o", output).status == 0
            after = spark.read.parquet(str(output))
            assert as_text(after, frame.columns) == as_text(frame, frame.columns)
            assert {
                after.schema[one.name].dataType.typeName() for one in frame.schema if "time" in one.name
            } == {
                "timestamp",
                "array",
            }
            assert [row[0] for row in as_text(after, ["geo_country_code"])] == [None, "DE", "JP"]


@pytest.mark.parametrize(
    ("unit", "values"), [("us", [253402300799999999, -1]), ("ns", [1539202764123456789])]
)
def test_int96_keeps_its_type_range_and_precision(unit, values, command, tmp_path):
    table = pa.table({"location": ["Oslo"] * len(values), "date": pa.array(values, pa.timestamp(unit))})
    pq.write_table(table, tmp_path / "a.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert command("resolve", tmp_path / "a.parquet", "-o", tmp_path / "b.parquet").status == 0
    after = pq.ParquetFile(tmp_path / "b.parquet", coerce_int96_timestamp_unit=unit)
    assert after.schema.column(1).physical_type == "INT96"
    assert after.read()["date"].cast(pa.int64()).to_pylist() == values


@pytest.mark.parametrize("suffix", ["parquet", "csv", "jsonl"])
def test_partition_columns_are_read_and_kept(suffix, command, tmp_path):
    table = pa.BufferOutputStream()
    pq.write_table(pa.table({"user_location": ["Oslo"]}), table)
    content = {
        "parquet": table.getvalue(),
        "csv": "user_location\nOslo\n",
        "jsonl": '{"user_location":"Oslo"}',
    }
    for folder in ("day=1/lang=a%2Fb", "day=__HIVE_DEFAULT_PARTITION__/lang=007", "_temporary/0"):
        saved(tmp_path, f"in/{folder}/part.{suffix}", content[suffix])
    output = tmp_path / f"a.{suffix}"
    assert command("resolve", tmp_path / "in", "-o", output).status == 0
    if suffix == "parquet":
        rows = pq.read_table(output).to_pylist()
    else:
        rows = (csv.DictReader if suffix == "csv" else lambda lines: map(json.loads, lines))(
            output.read_text("utf-8").splitlines()
        )
    days = ["1", ""] if suffix == "csv" else [1, None]
    assert [(row["day"], row["lang"]) for row in rows] == list(zip(days, ["a/b", "007"], strict=True))
    languages = json.loads(command("stats", tmp_path / "in", "--json").out)["languages"]
    assert [one["language"] for one in languages] == ["007", "a/b"]


def repeated(text, count):
    return pa.DictionaryArray.from_arrays(pa.repeat(pa.scalar(0, pa.int32()), count), [text])


@pytest.mark.parametrize(
    ("column", "message"),
    [
        (lambda: ["x" * (limits.MAX_RECORD_BYTES + 1)], "500 times"),
        (lambda: repeated("x" * 100_000, 100_000), "500 times"),
        (lambda: pa.nulls(9_000_000, pa.int32()), "500 times"),
        (lambda: pa.ListArray.from_arrays([0, 0, 1000], repeated("x" * 100_000, 1000)), "limit of 32 MB"),
    ],
)
def test_a_small_file_that_unpacks_past_a_limit_is_refused(column, message, command, tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_ALLOWED_BYTES", 4 << 20)
    table = pa.table({"location": pa.nulls(len(values := column()), pa.string()), "other": values})
    path = tmp_path / "a.parquet"
    pq.write_table(table, path, compression="zstd", store_schema=False, row_group_size=len(table))
    status, _, err = command("resolve", path, "-o", tmp_path / "b.parquet")
    assert status == 1 and message in err and not (tmp_path / "b.parquet").exists()


def test_a_long_repeated_value_makes_batches_small(tmp_path):
    path = tmp_path / "a.parquet"
    pq.write_table(pa.table({"text": repeated("x" * 1_000_000, 200)}), path, store_schema=False)
    with path.open("rb") as file:
        assert next(ParquetReader("a", file, path.stat().st_size).tables(16_384, 16 << 20)).nbytes < 64 << 20
