"""Strings a second through each interface, on small and large batches of strings never seen before."""

import subprocess
import sys
from argparse import Namespace
from itertools import islice

import carmen
import pandas as pd
from pyspark.sql import SparkSession
from strings import made_up_strings, real_strings, seconds

from carmen_seq2seq import Geolocator
from carmen_seq2seq.adapters.pandas import locate_series
from carmen_seq2seq.adapters.spark import with_location

ONE_AT_A_TIME = 2000
"""Carmen's speed does not depend on the number of strings, so it gets no more than this."""


def interfaces(args: Namespace) -> None:
    real, made_up = real_strings(args.folder), made_up_strings()
    short, other_scripts = iter(real), [text for text in real if text >= "\u0370"]
    resolver = carmen.get_resolver(order=["place", "geocode", "seq2seq"])
    resolver.load_locations()
    spark = (
        SparkSession.builder.master("local[*]").config("spark.ui.showConsoleProgress", "false").getOrCreate()
    )
    spark.sparkContext.setLogLevel("ERROR")

    def through_spark(texts):
        frame = spark.createDataFrame([(text,) for text in texts], "location string")
        with_location(frame, "location").write.format("noop").mode("overwrite").save()

    def through_command(texts):
        command = [sys.executable, "-m", "carmen_seq2seq", "locate"]
        subprocess.run(command, input="\n".join(texts).encode(), stdout=subprocess.DEVNULL, check=True)

    ways = {
        "Geolocator": lambda texts: Geolocator().locate_many(texts),
        "Carmen": lambda texts: [resolver.resolve_tweet({"user": {"location": text}}) for text in texts],
        "pandas": lambda texts: locate_series(pd.Series(texts), Geolocator()),
        "command": through_command,
        "Spark": through_spark,
    }
    through_spark(list(islice(made_up, 500)))  # starts the workers
    # For each row: how many runs, and the strings of one run.
    inputs = {
        "1": (9, lambda: list(islice(short, 1))),
        "32": (9, lambda: list(islice(short, 32))),
        "100,000": (1, lambda: list(islice(made_up, 100_000))),
        "2,000 long": (1, lambda: [" ".join(islice(made_up, 8))[:150] for _ in range(2000)]),
        f"{len(other_scripts):,} non-Latin": (1, lambda: other_scripts),
    }
    print("| Strings |", " | ".join(ways), "|\n|", " --- |" * (len(ways) + 1))
    for name, (runs, draw) in inputs.items():
        cells = []
        for way, locate in ways.items():
            batches = [draw()[: ONE_AT_A_TIME if way == "Carmen" else None] for _ in range(runs)]
            rate = sorted(len(texts) / seconds(locate, texts) for texts in batches)[runs // 2]
            cells.append(f"{rate:,.{rate < 10:d}f}")
        print(f"| {name} |", " | ".join(cells), "|", flush=True)
    spark.stop()
