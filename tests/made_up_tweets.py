"""Made-up geotagged tweets in the shape of API v1.1, and a reader of the tables made from them."""

import csv
import io
from datetime import date

import orjson

CHICAGO, PARIS, TOKYO = 4887398, 2988507, 1850147
_PLACES = {
    CHICAGO: ("Chicago", "US", (-87.94, 41.64, -87.52, 42.02)),
    PARIS: ("Paris", "FR", (2.22, 48.81, 2.47, 48.91)),
    TOKYO: ("Tokyo", "JP", (139.56, 35.52, 139.92, 35.82)),
}


def tweet(user, profile, place=None, *, gps=None, year=2019, month=10, day=10, language="en"):
    record = {
        "created_at": f"{date(year, month, day):%a %b %d} 20:19:24 +0000 {year}",
        "text": "a private thought",
        "lang": language,
        "user": {
            "id_str": str(user),
            "screen_name": f"handle{user}",
            "name": "Real Name",
            "location": profile,
        },
    }
    if place:
        name, country, (west, south, east, north) = _PLACES[place]
        ring = [[west, south], [west, north], [east, north], [east, south]]
        box = {"type": "Polygon", "coordinates": [ring]}
        record["place"] = {"place_type": "city", "name": name, "country_code": country, "bounding_box": box}
    if gps:
        record["coordinates"] = {"type": "Point", "coordinates": gps[::-1]}
    return record


def write_tweets(path, tweets):
    path.write_bytes(b"".join(orjson.dumps(record) + b"\n" for record in tweets))
    return path


def table_rows(data):
    """The rows of a CSV output, by column name."""
    return list(csv.DictReader(io.StringIO(data.decode("utf-8-sig"), newline="")))
