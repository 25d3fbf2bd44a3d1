import random

import pytest

from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.tweets import geotags as module
from carmen_seq2seq.tweets.geotags import entries_of, geotags
from carmen_seq2seq.tweets.tweet import Tweet, TweetPlace

CHICAGO = TweetPlace("city", "Chicago", "Chicago, IL", "US", (-87.94, 41.64, -87.52, 42.02))


def described(entry):
    return entry and (entry.level, entry.name, entry.country_code)


@pytest.mark.parametrize(
    ("place", "expected"),
    [
        (CHICAGO, ("city", "Chicago", "US")),
        (
            TweetPlace("city", "München", "München, Deutschland", "DE", (11.36, 48.06, 11.72, 48.25)),
            ("city", "Munich", "DE"),
        ),
        (TweetPlace("city", "東京", None, "JP", (139.68, 35.68, 139.70, 35.70)), ("city", "Tokyo", "JP")),
        (
            TweetPlace("admin", "Texas", "Texas, USA", "US", (-106.6, 25.8, -93.5, 36.5)),
            ("admin", "Texas", "US"),
        ),
        (
            TweetPlace("admin", "Georgia", "Georgia, USA", "US", (-85.6, 30.4, -80.8, 35.0)),
            ("admin", "Georgia", "US"),
        ),
        (
            TweetPlace("admin", "Колорадо", None, "US", (-109.0, 37.0, -102.0, 41.0)),
            ("admin", "Colorado", "US"),
        ),
        (
            TweetPlace("admin", "Midwest", None, "US", (-104.0, 36.0, -80.5, 49.0)),
            ("country", "United States", "US"),
        ),
        (
            TweetPlace("country", "Brasil", "Brasil", "BR", (-74, -33.8, -32.4, 5.3)),
            ("country", "Brazil", "BR"),
        ),
        (
            TweetPlace("poi", "Paris", "Paris", "US", (-87.63, 41.88, -87.63, 41.88)),
            ("city", "Chicago", "US"),
        ),
        (TweetPlace("city", "Nowhere", None, "FR", (-87.7, 41.8, -87.6, 41.9)), ("country", "France", "FR")),
        (TweetPlace("poi", "A ship", None, None, (-40.0, 30.0, -40.0, 30.0)), None),
        (TweetPlace(full_name="Chicago, IL"), ("city", "Chicago", "US")),
        (TweetPlace(full_name="Paris, France"), ("city", "Paris", "FR")),
        (TweetPlace(full_name="Paris, KY"), ("admin", "Kentucky", "US")),
        (TweetPlace(full_name="Washington, USA"), ("admin", "Washington", "US")),
        (TweetPlace(full_name="Toronto, Ontario"), ("city", "Toronto", "CA")),
        (TweetPlace(full_name="Canada"), ("country", "Canada", "CA")),
        (TweetPlace(full_name="Corner Cafe"), None),
    ],
)
def test_places(place, expected):
    assert described(entries_of([place])[0]) == expected


def test_a_namesake_outside_the_box_is_not_the_place():
    (entry,) = entries_of([TweetPlace("city", "Paris", "Paris, KY", "US", (-84.3, 38.17, -84.22, 38.24))])
    assert entry.state == "Kentucky"


def test_gps_comes_first_and_the_place_backs_it_up():
    tweets = [
        Tweet(point=(48.8566, 2.3522), place=CHICAGO),
        Tweet(point=(30.0, -40.0), place=CHICAGO),
        Tweet(),
    ]
    found = [tag and (tag.entry.city, tag.method) for tag in geotags(tweets)]
    assert found == [("Paris", "geocode"), ("Chicago", "place"), None]


def test_every_city_is_found_by_its_own_place_even_as_the_cache_turns_over(monkeypatch):
    monkeypatch.setattr(module, "CACHED_PLACES", 300)
    cities = [entry for entry in gazetteer().values() if entry.level == "city" and entry.latitude]
    for seed in range(4):
        sample = random.Random(seed).sample(cities, 250)
        boxes = [(c.longitude - 0.1, c.latitude - 0.1, c.longitude + 0.1, c.latitude + 0.1) for c in sample]
        places = [
            TweetPlace("city", c.city, None, c.country_code, box)
            for c, box in zip(sample, boxes, strict=True)
        ]
        assert [entry.city for entry in entries_of(places)] == [city.city for city in sample]
        assert len(module._cached) <= 300
