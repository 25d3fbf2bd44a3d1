"""Time `carmen-seq2seq corpus` on made-up tweets, and measure its peak memory.

    python benchmarks/corpus.py [--users 100000 1000000] [--memory 2000] [--scratch FOLDER]

Each user has three tweets, far apart in the stream, which is piped in and never stored. Linux only.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import orjson

from carmen_seq2seq.corpus.store import Corpus
from carmen_seq2seq.places.gazetteer import gazetteer

TWEETS_EACH = 3


def made_up_tweets(users: int) -> Iterator[bytes]:
    cities = random.Random(0).sample(
        [entry for entry in gazetteer().values() if entry.level == "city"], 20_000
    )
    places = []
    for city in cities:
        ring = [
            [city.longitude + east, city.latitude + north] for east in (-0.1, 0.1) for north in (-0.1, 0.1)
        ]
        place = {"place_type": "city", "name": city.name, "country_code": city.country_code}
        places.append(orjson.dumps(place | {"bounding_box": {"coordinates": [ring]}}))
    line = b'{"created_at":"2019-01-01","lang":"en","user":{"id":%d,"location":"district %d"},"place":%s}\n'
    for turn in range(TWEETS_EACH):
        for user in range(1, users + 1):
            yield line % (user, user, places[(user + turn // 2) % len(places)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--users", type=int, nargs="+", default=[100_000, 1_000_000])
    parser.add_argument("--memory", default="2000", metavar="MB")
    parser.add_argument("--scratch", type=Path)
    args = parser.parse_args()
    for users in args.users:
        with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
            command = [
                sys.executable,
                "-m",
                "carmen_seq2seq",
                "corpus",
                "-",
                "-o",
                folder,
                "--memory",
                args.memory,
            ]
            began = time.monotonic()
            with subprocess.Popen(command, stdin=subprocess.PIPE, bufsize=1 << 20) as process:
                process.stdin.writelines(made_up_tweets(users))
                process.stdin.close()
                _, status, usage = os.wait4(process.pid, 0)
            seconds = time.monotonic() - began
            if status or sum(Corpus.open(folder).counts.values()) != users:
                sys.exit("the corpus does not hold one pair for each user")
            print(
                f"{users:,} users, {users * TWEETS_EACH:,} tweets: {seconds:.0f} s "
                f"({usage.ru_utime + usage.ru_stime:.0f} s of CPU), peak {usage.ru_maxrss / 1000:,.0f} MB"
            )


if __name__ == "__main__":
    main()
