"""How fast a Twitter Place is matched the first time that it is seen. usage: python benchmarks/places.py"""

import random
import time

from carmen_seq2seq.places.gazetteer import CITY, gazetteer
from carmen_seq2seq.tweets.geotags import entries_of
from carmen_seq2seq.tweets.tweet import TweetPlace

COUNT, BATCH = 20_000, 1000


def city_place(row: int) -> TweetPlace:
    city = gazetteer().entry(row)
    east, north = city.longitude or 0, city.latitude or 0
    box = east - 0.1, north - 0.1, east + 0.1, north + 0.1
    return TweetPlace("city", city.city, city.full_name, city.country_code, box)


if __name__ == "__main__":
    known = gazetteer()
    cities = [row for row in range(len(known)) if known.level[row] == CITY and known.in_carmen[row]]
    places = list(map(city_place, random.Random(0).sample(cities, COUNT)))
    known.entry.cache_clear()
    entries_of([TweetPlace("city", "Zzyzzqé", None, "CH", (8.4, 47.3, 8.6, 47.4))])  # loads the data
    start = time.process_time()
    for at in range(0, COUNT, BATCH):
        entries_of(places[at : at + BATCH])
    print(f"{COUNT / (time.process_time() - start):,.0f} distinct city Places for each second of CPU time")
