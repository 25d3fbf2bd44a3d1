"""Time `carmen-seq2seq resolve` against its floor, measure its memory, and race geotags against Carmen.

    python benchmarks/resolve.py [--tweets 1000000] [--strings PROFILES.tsv ...] [--jobs N] [--scratch FOLDER]

The floor is orjson parsing and writing the same file, plus the model on its distinct strings. Each is
timed as a process of its own, start-up included. The files (about 8 GB for a million tweets) are
deleted at the end. Linux and macOS only.
"""

import argparse
import gc
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import orjson

from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.places.gazetteer import Entry, gazetteer
from carmen_seq2seq.tweets.geotags import geotags
from carmen_seq2seq.tweets.objects import read_tweet
from carmen_seq2seq.tweets.tweet import Tweet

COPY = """
import orjson, os, sys
with open(sys.argv[1], "rb", 1 << 20) as lines, open(sys.argv[2], "wb", 1 << 20) as out:
    for line in lines:
        out.write(orjson.dumps(orjson.loads(line), option=orjson.OPT_APPEND_NEWLINE))
    out.flush()
    os.fsync(out.fileno())
"""
MODEL = """
import orjson, sys
from carmen_seq2seq import Geolocator
Geolocator().locate_many(orjson.loads(open(sys.argv[1], "rb").read()))
"""
WORDS = "the of and to in is you that it was for on are with they this from naïve 😀 東京".split()  # noqa: SIM905


def made_up_strings(cities: list[Entry], rng: random.Random) -> list[str]:
    forms = ("{0}", "{0}, {1}", "{0}, {2}", "{0} - {1}", "living in {0}", "{0} ✈ {2}", "{3} {4} {5}")
    strings = {
        form.format(city.city, city.state or "", city.country, *rng.sample(WORDS, 3)): None
        for city in rng.sample(cities, len(cities))
        for form in forms
    }
    return list(strings)


def make_user(rng: random.Random, location: str | None) -> dict:
    number = rng.getrandbits(50)
    picture = f"pbs.example.org/profile_images/{number}/picture_normal.jpg"
    counts = ("followers", "friends", "listed", "favourites", "statuses")
    flags = (
        "protected",
        "verified",
        "geo_enabled",
        "contributors_enabled",
        "is_translator",
        "default_profile",
    )
    colours = ("background", "link", "sidebar_border", "sidebar_fill", "text")
    return {
        "id": number,
        "id_str": str(number),
        "name": f"User {number % 99_991}",
        "screen_name": f"user{number % 999_983}",
        "location": location,
        "description": " ".join(rng.choices(WORDS, k=24)),
        "created_at": "Tue Mar 06 10:11:12 +0000 2012",
        **dict.fromkeys(("url", "utc_offset", "time_zone", "lang", "following", "notifications")),
        **{f"{name}_count": rng.getrandbits(12) for name in counts},
        **dict.fromkeys(flags, False),
        **{f"profile_{name}_color": "C0DEED" for name in colours},
        **{f"profile_{name}_url": f"http://{picture}" for name in ("image", "background_image", "banner")},
        **{f"profile_{name}_url_https": f"https://{picture}" for name in ("image", "background_image")},
    }


def make_tweet(rng: random.Random, location: str | None) -> dict:
    number = rng.getrandbits(62)
    replies = ("status_id", "status_id_str", "user_id", "user_id_str", "screen_name")
    return {
        "created_at": f"Wed Oct 10 20:19:24 +0000 {rng.randint(2013, 2022)}",
        "id": number,
        "id_str": str(number),
        "text": " ".join(rng.choices(WORDS, k=32)),
        "source": '<a href="https://example.org/download/phone" rel="nofollow">Client for phones</a>',
        **{f"in_reply_to_{name}": None for name in replies},
        "user": make_user(rng, location),
        **dict.fromkeys(("geo", "coordinates", "place", "contributors")),
        **{f"{name}_count": rng.getrandbits(6) for name in ("quote", "reply", "retweet", "favorite")},
        "entities": {
            "hashtags": [{"text": word, "indices": [10, 18]} for word in rng.sample(WORDS, 2)],
            "urls": [{"url": f"https://example.org/{number}", "indices": [20, 43]}],
            "user_mentions": [
                {"screen_name": "someone", "id": number, "id_str": str(number), "indices": [3, 9]}
            ],
            "symbols": [],
        },
        **dict.fromkeys(("truncated", "is_quote_status", "favorited", "retweeted"), False),
        "filter_level": "low",
        "lang": rng.choice(("en", "en", "ja", "es", "pt", "ar")),
        "timestamp_ms": "1539202764000",
    }


def make_geotag(rng: random.Random, city: Entry, *, gps: bool) -> dict:
    x, y = city.longitude, city.latitude
    ring = [[x - 0.1, y - 0.1], [x - 0.1, y + 0.1], [x + 0.1, y + 0.1], [x + 0.1, y - 0.1]]
    place = {"place_type": "city", "name": city.city, "full_name": f"{city.city}, {city.state}"}
    place |= {"country_code": city.country_code, "bounding_box": {"type": "Polygon", "coordinates": [ring]}}
    point = {"type": "Point", "coordinates": [x + rng.uniform(-0.05, 0.05), y + rng.uniform(-0.05, 0.05)]}
    return {"place": place, "coordinates": point if gps else None}


def write_archive(path: Path, count: int, strings: list[str], cities: list[Entry]) -> list[str]:
    """Write tweets: 3 in 4 are retweets, 2 in 3 have a profile location, 2% a geotag. Return the strings."""
    rng = random.Random(0)
    bodies = [make_tweet(rng, None) for _ in range(2000)]
    used: dict[str, None] = {}
    with path.open("wb") as file:
        for _ in range(count):
            # Rank is uniform in its logarithm, which is Zipf's law.
            text = strings[int(len(strings) ** rng.random()) - 1] if rng.random() < 2 / 3 else None
            tweet = dict(rng.choice(bodies))
            tweet["user"] = tweet["user"] | {"location": text}
            if rng.random() < 0.02:
                tweet |= make_geotag(rng, rng.choice(cities), gps=rng.random() < 0.2)
            elif text:
                used[text] = None
            if not tweet["place"] and rng.random() < 0.77:
                tweet["retweeted_status"] = rng.choice(bodies)
            file.write(orjson.dumps(tweet, option=orjson.OPT_APPEND_NEWLINE))
    return list(used)


def timed(*arguments: object) -> tuple[float, float]:
    """The seconds and peak megabytes of a Python process."""
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {arguments}")
    return time.perf_counter() - start, usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)


def race_archive(folder: Path, count: int, strings: list[str], cities: list[Entry], jobs: int) -> None:
    archive, output, distinct = folder / "in.jsonl", folder / "out.jsonl", folder / "strings.json"
    used = write_archive(archive, count, strings, cities)
    distinct.write_bytes(orjson.dumps(used))
    print(f"{count:,} tweets of {archive.stat().st_size / count:,.0f} bytes, {len(used):,} distinct strings")
    copy, _ = timed("-c", COPY, archive, output)
    model, _ = timed("-c", MODEL, distinct)
    print(f"  floor: {copy:.1f} s for orjson + {model:.1f} s for the model")
    for processes in sorted({1, jobs}):
        output.unlink()
        seconds, memory = timed("-m", "carmen_seq2seq", "resolve", archive, "-o", output, "--jobs", processes)
        print(
            f"  resolve --jobs {processes}: {seconds:.1f} s, {count / seconds:,.0f} tweets a second, "
            f"{seconds / (copy + model):.2f} times the floor, {memory:,.0f} MB in its largest process",
            flush=True,
        )
    output.unlink()


def race_geotags(cities: list[Entry], count: int) -> None:
    import carmen

    rng = random.Random(1)
    resolver = carmen.get_resolver(order=["geocode"])
    resolver.load_locations()
    # Neither side is timed while it loads. Ours loads lazily, and a point at sea loads the outlines too.
    warm = [make_geotag(rng, city, gps=gps) for city in cities[-500:] for gps in (True, False)]
    geotags([Tweet(point=(30.0, -40.0)), *(read_tweet(tweet) or Tweet() for tweet in warm)])
    tweets = [make_geotag(rng, rng.choice(cities), gps=True) for _ in range(count)]
    places = [make_geotag(rng, city, gps=False) for city in cities[:count]]
    gc.freeze()  # or the collector's walks over these inputs would be timed
    start = time.process_time()
    for tweet in tweets[:500]:
        resolver.resolve_tweet(tweet)
    theirs = len(tweets[:500]) / (time.process_time() - start)
    print(f"Carmen's geocode resolver: {theirs:,.0f} GPS points a second")
    for name, batch in (("GPS points", tweets), ("distinct Places", places)):
        start = time.process_time()
        geotags([read_tweet(tweet) or Tweet() for tweet in batch])
        ours = len(batch) / (time.process_time() - start)
        print(f"  ours: {ours:,.0f} {name} a second, {ours / theirs:,.0f} times as many")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("--tweets", type=int, default=1_000_000)
    parser.add_argument("--strings", type=Path, nargs="*", default=[], help="tables with a `text` column")
    parser.add_argument("--jobs", type=int, default=1, help="also time this many workers")
    parser.add_argument("--scratch", type=Path, help="where to put the files (default: the temporary folder)")
    args = parser.parse_args()
    cities = [entry for entry in gazetteer().values() if entry.level == "city" and entry.latitude is not None]
    given = [row.cells["text"] for path in args.strings for row in read_rows(path, ["text"])]
    strings = list(dict.fromkeys(given)) or made_up_strings(cities, random.Random(0))
    with tempfile.TemporaryDirectory(dir=args.scratch) as folder:
        for count in (args.tweets // 10, args.tweets):
            race_archive(Path(folder), count, strings, cities, args.jobs)
    race_geotags(cities, min(args.tweets, 20_000))


if __name__ == "__main__":
    main()
