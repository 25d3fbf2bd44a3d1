"""Seeded, made-up profile strings."""

import random
from dataclasses import asdict

from carmen_seq2seq.places.gazetteer import CITY, gazetteer

FORMS = [
    "{city}",
    "{city}, {country}",
    "{city} - {state}",
    "living in {city} ✨",
    "{state}",
    "not {junk}",
    "{junk}",
]


def random_towns(count, rng, least_people=0):
    columns = gazetteer().arrays
    rows = ((columns["level"] == CITY) & (columns["population"] >= least_people)).nonzero()[0].tolist()
    return list(map(gazetteer().entry, rng.sample(rows, count)))


def made_up_profiles(count, seed=0):
    rng = random.Random(seed)
    cities = [entry for entry in random_towns(2 * count, rng, least_people=15_000) if entry.state]
    return [
        rng.choice(FORMS).format(**asdict(city), junk="".join(rng.choices("aeioubdklmnrst ", k=9)))
        for city in cities[:count]
    ]
