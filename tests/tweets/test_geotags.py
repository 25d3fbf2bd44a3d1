import random

import pytest
from profiles import random_towns

from carmen_seq2seq.cache import RecentCache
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
        (TweetPlace(full_name="Paris, KY"), ("city", "Paris", "US")),
        (TweetPlace(full_name="Tokyo, KY"), ("admin", "Kentucky", "US")),
        (TweetPlace(full_name="São Paulo, Brasil"), ("city", "São Paulo", "BR")),
        (TweetPlace(full_name="Madrid, España"), ("city", "Madrid", "ES")),
        (TweetPlace(full_name="New York, NY"), ("city", "New York City", "US")),
        (TweetPlace(full_name="New York, USA"), ("admin", "New York", "US")),
        (TweetPlace(full_name="Washington, DC"), ("city", "Washington", "US")),
        (TweetPlace(full_name="Москва, Россия"), ("city", "Moscow", "RU")),
        (TweetPlace(full_name="Zzyzzq, Brasil"), ("country", "Brazil", "BR")),
        (TweetPlace(full_name="Zzyzzq, Distrito Federal"), None),
        (TweetPlace("poi", full_name="Paris, Las Vegas"), ("city", "Las Vegas", "US")),
        (TweetPlace("admin", full_name="Madrid, España"), ("admin", "Madrid", "ES")),
        (TweetPlace("city", "Durham", None, "GB"), ("city", "Durham", "GB")),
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


@pytest.mark.parametrize(
    ("point", "place", "city"),
    [
        # No boundary parts two towns of one county, so the Place does.
        (
            (34.055, -118.415),
            TweetPlace("city", "Los Angeles", None, "US", (-118.67, 33.7, -118.15, 34.34)),
            "Los Angeles",
        ),
        ((34.073, -118.4), TweetPlace(full_name="Los Angeles, CA"), "Los Angeles"),
        ((34.073, -118.4), None, "Beverly Hills"),
        # A Place overrules no county and no country, and counts only where the point is.
        (
            (39.1031, -84.512),
            TweetPlace("city", "Covington", None, "US", (-84.6, 38.9, -84.4, 39.2)),
            "Cincinnati",
        ),
        (
            (42.317, -83.039),
            TweetPlace("city", "Detroit", None, "US", (-83.29, 42.25, -82.91, 42.45)),
            "Windsor",
        ),
        ((48.8566, 2.3522), TweetPlace(full_name="Lyon, France"), "Paris"),
        ((48.8566, 2.3522), TweetPlace("country", "France", "France", "FR", (-5, 41, 10, 51)), "Paris"),
    ],
)
def test_a_place_settles_only_what_boundaries_leave_open(point, place, city):
    [tag] = geotags([Tweet(point=point, place=place)])
    assert (tag.entry.city, tag.method) == (city, "geocode")


def test_every_city_is_found_by_its_own_place_even_as_the_cache_turns_over(monkeypatch):
    monkeypatch.setattr(module, "_cached", RecentCache(300))
    for seed in range(4):
        sample = [gazetteer().reported(town) for town in random_towns(250, random.Random(seed))]
        boxes = [(c.longitude - 0.1, c.latitude - 0.1, c.longitude + 0.1, c.latitude + 0.1) for c in sample]
        places = [
            TweetPlace("city", c.city, None, c.country_code, box)
            for c, box in zip(sample, boxes, strict=True)
        ]
        assert [entry.city for entry in entries_of(places)] == [city.city for city in sample]
        assert len(module._cached.recent) <= 300
