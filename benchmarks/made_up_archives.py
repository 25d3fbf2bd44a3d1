"""The inputs of `archives.py`: made-up API v1.1 tweets of 4 KB, and the same tweets in other formats."""

import csv
import random
import shutil
import time
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.parquet as pq
from xopen import xopen

from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.places.gazetteer import Entry, gazetteer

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


def made_up_tweets(count: int, strings: list[str], cities: list[Entry]) -> Iterator[dict]:
    """Tweets of ten years in no order: 3 in 4 are retweets, 2 in 3 have a profile location, 2% a geotag."""
    rng = random.Random(0)
    bodies = [make_tweet(rng, None) for _ in range(2000)]
    retweeted = [orjson.Fragment(orjson.dumps(body)) for body in bodies]
    for _ in range(count):
        # Rank is uniform in its logarithm, which is Zipf's law. An account has about five tweets.
        rank = int(len(strings) ** rng.random()) if rng.random() < 2 / 3 else 0
        account = 10**9 * (rank + 1) + 7 * rng.randint(0, count // (80 * rank or 15))
        number, when = rng.getrandbits(62), time.gmtime(rng.randrange(1_356_998_400, 1_672_531_200))
        tweet = rng.choice(bodies) | {"id": number, "id_str": str(number)}
        tweet["created_at"] = time.strftime("%a %b %d %H:%M:%S +0000 %Y", when)
        tweet["text"] = f"{tweet['text']} {number:x}"
        location = strings[rank - 1] if rank else None
        tweet["user"] = tweet["user"] | {"id": account, "id_str": str(account), "location": location}
        if rng.random() < 0.02:
            tweet |= make_geotag(rng, rng.choice(cities), gps=rng.random() < 0.2)
        elif rng.random() < 0.77:
            tweet["retweeted_status"] = rng.choice(retweeted)
        yield tweet


def as_row(tweet: dict) -> dict:
    user, place = tweet["user"], tweet["place"] or {}
    longitude, latitude = tweet["coordinates"]["coordinates"] if tweet["coordinates"] else (None, None)
    return {
        **{name: tweet[name] for name in ("id_str", "created_at", "text", "lang", "source", "retweet_count")},
        **{f"user_{name}": user[name] for name in ("id", "screen_name", "location", "description")},
        "place_full_name": place.get("full_name"),
        "latitude": latitude,
        "longitude": longitude,
    }


def as_page(tweets: list[dict]) -> dict:
    kept = ("text", "lang", "source", "entities")
    data = [
        {
            "id": tweet["id_str"],
            "author_id": tweet["user"]["id_str"],
            "created_at": "2018-10-10T20:19:24.000Z",
        }
        | {name: tweet[name] for name in kept}
        for tweet in tweets
    ]
    users = {tweet["user"]["id_str"]: tweet["user"] | {"id": tweet["user"]["id_str"]} for tweet in tweets}
    return {"data": data, "includes": {"users": list(users.values())}, "meta": {"result_count": len(data)}}


def made_input(folder: Path, count: int, kind: str, tables: list[Path]) -> Path:
    """The file of `count` tweets whose name ends in `kind`. `tables` hold profiles, under `text`."""
    path, unfinished = folder / f"{count}.{kind}", folder / f"unfinished.{kind}"
    if path.exists():
        return path
    if kind.startswith("jsonl."):
        with (
            made_input(folder, count, "jsonl", tables).open("rb") as plain,
            xopen(unfinished, "wb") as packed,
        ):
            shutil.copyfileobj(plain, packed, 1 << 20)
        return unfinished.rename(path)
    cities = [entry for entry in gazetteer().values() if entry.level == "city" and entry.latitude is not None]
    given = [row.cells["text"] for table in tables for row in read_rows(table, ["text"])]
    strings = list(dict.fromkeys(given)) or made_up_strings(cities, random.Random(0))
    tweets = made_up_tweets(count, strings, cities)
    if kind == "parquet":
        pq.write_table(pa.Table.from_pylist(list(map(as_row, tweets))), unfinished)
    elif kind == "csv":
        rows = list(map(as_row, tweets))
        with unfinished.open("w", encoding="utf-8", newline="") as text:
            csv.writer(text).writerows([rows[0], *(row.values() for row in rows)])
    else:
        values = tweets if kind == "jsonl" else map(as_page, iter(lambda: list(islice(tweets, 100)), []))
        with unfinished.open("wb", 1 << 20) as file:
            file.writelines(orjson.dumps(value, option=orjson.OPT_APPEND_NEWLINE) for value in values)
    return unfinished.rename(path)
