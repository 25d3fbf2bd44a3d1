"""The CPU time and peak memory of `users` and `resolve`, on small made-up tweets that are piped in.

    python benchmarks/users.py --tweets 1000000 --commands users resolve

Small tweets are the worst case for `users`: parsing, which both commands share, then costs least.
"""

import argparse
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import orjson

from carmen_seq2seq.places.gazetteer import gazetteer

TWEETS_PER_ACCOUNT = 5
TOWNS = 20_000
CHUNK = 20_000
TWEET = (
    '{"created_at":"%s","id":%d,"text":"Lunch by the lake","lang":"en",'
    '"user":{"id_str":"%d","location":%s}%s}\n'
)


def made_up_tweets(count: int) -> Iterator[bytes]:
    """Tweets of three years in no order. Two accounts in three name a town, and 2% of tweets have GPS."""
    rng, places, accounts = np.random.default_rng(0), gazetteer(), count // TWEETS_PER_ACCOUNT
    people = np.where(places.arrays["level"] == 3, places.arrays["population"], 0).astype(int)
    towns = [places.entry(row) for row in np.argsort(-people)[:TOWNS].tolist()]
    texts = [orjson.dumps(f"{town.city}, {town.country}").decode() for town in towns] + ["null"]
    points = [f',"coordinates":{{"coordinates":[{t.longitude},{t.latitude}]}}' for t in towns] + [""]
    zipf = 1 / np.arange(1, TOWNS + 1)
    homes = rng.choice(TOWNS, accounts, p=zipf / zipf.sum())
    profiles = np.where(rng.random(accounts) < 2 / 3, homes, TOWNS)
    seconds = rng.integers(1_514_764_800, 1_609_459_200, 50_021).tolist()
    times = [time.strftime("%a %b %d %H:%M:%S +0000 %Y", time.gmtime(second)) for second in seconds]
    authors = rng.permutation(count) % accounts
    for start in range(0, count, CHUNK):
        users = authors[start : start + CHUNK]
        tags = np.where(rng.random(len(users)) < 0.02, homes[users], TOWNS)
        rows = enumerate(zip(users.tolist(), profiles[users].tolist(), tags.tolist(), strict=True), start)
        yield "".join(
            TWEET % (times[n % len(times)], 10**18 + n, 10**17 + 7919 * user + 1, texts[text], points[tag])
            for n, (user, text, tag) in rows
        ).encode()


def measure(command: str, count: int) -> None:
    with TemporaryDirectory() as folder:
        output = Path(folder, "homes.csv" if command == "users" else "located.jsonl")
        arguments = [sys.executable, "-m", "carmen_seq2seq", command, "-", "-o", str(output)]
        process = subprocess.Popen(arguments, stdin=subprocess.PIPE)
        assert process.stdin is not None
        with process.stdin as pipe:
            pipe.writelines(made_up_tweets(count))
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{command} failed")
    seconds = usage.ru_utime + usage.ru_stime
    print(
        f"{command}: {count:,} tweets in {seconds:.1f} CPU s ({count / seconds:,.0f} a second), "
        f"peak {usage.ru_maxrss / 1024:,.0f} MB",
        flush=True,
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--commands", nargs="+", choices=("users", "resolve"), default=("users", "resolve"))
    args = parser.parse_args()
    for name in args.commands:
        measure(name, args.tweets)
