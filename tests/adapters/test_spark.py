import os
import shutil
import sys
from dataclasses import asdict

import pytest
from pyspark.sql import SparkSession, functions

from carmen_seq2seq import Geolocator
from carmen_seq2seq.adapters.spark import with_location
from carmen_seq2seq.errors import InputError, OptionError

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not (shutil.which("java") or os.getenv("JAVA_HOME")), reason="needs Java"),
    pytest.mark.filterwarnings("ignore:PySpark does not yet fully support pandas"),
]

TEXTS = ["Chicago, IL", None, "Germany", "", "東京都渋谷区", "she/her", "São Paulo, Brasil", "Texas"]


@pytest.fixture(scope="module")
def spark():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYSPARK_PYTHON", sys.executable)
        patch.setenv("SPARK_LOCAL_IP", "127.0.0.1")
        session = (
            SparkSession.builder.master("local[2]")
            .config("spark.ui.enabled", "false")
            .config("spark.executorEnv.OMP_NUM_THREADS", "2")  # more threads than a task has cores
            .config("spark.sql.execution.arrow.maxRecordsPerBatch", "3")
            .getOrCreate()
        )
        yield session
        session.stop()


@pytest.fixture(scope="module")
def tweets(spark):
    rows = [(2**62 + number, (text,)) for number, text in enumerate(TEXTS * 6)]
    return spark.createDataFrame(
        spark.sparkContext.parallelize(rows, 6), "id long, user struct<location:string>"
    )


@pytest.mark.parametrize("options", [{}, {"min_confidence": 0}])
def test_workers_give_the_single_machine_answers(tweets, options):
    rows = with_location(tweets, "user.location", **options).collect()
    assert [row[:2] for row in rows] == [tuple(row) for row in tweets.collect()]
    assert rows[0].geo_location.city == "Chicago"
    for row, match in zip(rows, Geolocator(**options).locate_many(TEXTS * 6), strict=True):
        if match is None:
            assert row.geo_location is None
        else:
            assert row.geo_location.asDict() == pytest.approx(asdict(match), abs=0.02)


def test_each_worker_keeps_one_geolocator_and_uses_the_task_s_cores(tweets):
    @functions.pandas_udf("array<long>")
    def state(ids):
        from carmen_seq2seq.adapters.spark import _worker_geolocator

        calls = _worker_geolocator.cache_info()
        threads = _worker_geolocator(tuple(Geolocator().options.items())).options["threads"]
        return ids.map(lambda _: [os.getpid(), calls.hits, calls.misses, threads])

    with_location(tweets, "user.location").collect()
    states = [row[0] for row in tweets.select(state("id")).collect()]
    pids, hits, made, threads = zip(*(found for found in states if found[2]), strict=True)
    assert os.getpid() not in pids
    assert max(made) <= 2 < max(hits)  # The tests above use two sets of options.
    assert set(threads) == {1}


def test_the_model_runs_once_for_each_row(tweets, capsys):
    with_location(tweets, functions.col("user")["location"]).explain()
    assert capsys.readouterr().out.count("locate(") == 1


def test_a_column_of_nulls_and_an_empty_frame(spark):
    nulls = with_location(spark.range(2).withColumn("text", functions.lit(None)), "text", output="where")
    assert [row["where"] for row in nulls.collect()] == [None, None]
    assert nulls.limit(0).collect() == []


def test_bytes_that_are_not_utf_8_fail_no_job(spark):
    texts = spark.createDataFrame([(b"Chicago, IL \xff",)], "raw binary").selectExpr(
        "cast(raw as string) as text"
    )
    assert with_location(texts, "text").select("geo_location.city").first().city == "Chicago"


def test_prefer_is_a_code_or_a_column(spark):
    towns = spark.createDataFrame([("Perth", "GB"), ("Perth", None)], "town string, country string")
    for prefer, codes in (("GB", ["GB", "GB"]), (functions.col("country"), ["GB", "AU"])):
        assert [
            row.geo_location.country_code for row in with_location(towns, "town", prefer=prefer).collect()
        ] == codes


def test_states_may_be_preferred_and_within_is_a_limit(spark):
    rows = [("Portland", "US-ME"), ("Portland", "Oregon"), ("Lisboa, Portugal", None)]
    towns = spark.createDataFrame(rows, "town string, state string")
    located = with_location(towns, "town", prefer=towns["state"], within=["US", "CA"])
    assert [row.state for row in located.select("geo_location.state").collect()] == ["Maine", "Oregon", None]
    with pytest.raises(OptionError, match="one limit"):
        with_location(towns, "town", within=towns["state"])


def test_a_column_to_prefer_is_read_as_a_whole(spark):
    rows = [("Portland", "ME"), ("Springfield", "IL"), ("Paris", "TX"), ("Oslo", None)]
    towns = spark.createDataFrame(rows, "town string, state string").repartition(4, "town")
    located = with_location(towns, "town", prefer=towns["state"]).select("geo_location.state")
    assert {row.state for row in located.collect()} == {"Maine", "Illinois", "Texas", "Oslo"}
    with pytest.raises(InputError, match="no country or state"):
        with_location(towns, "town", prefer=functions.lit("female"))


def test_executors_need_no_file_of_overrides(spark, tmp_path):
    (table := tmp_path / "fixes.csv").write_text("text,place\nthe loop,4887398\n")
    located = with_location(spark.sql("SELECT 'The Loop' AS text"), "text", overrides=table)
    table.unlink()
    assert located.first().geo_location.id == 4887398


def test_mistakes_stop_the_driver(tweets):
    with pytest.raises(OptionError, match="already a column named 'USER'"):
        with_location(tweets, "user.location", output="USER")
    with pytest.raises(InputError, match="holds struct"):
        with_location(tweets, "user")
    with pytest.raises(OptionError, match="min_confidence"):
        with_location(tweets, "user.location", min_confidence=50)
