"""Seeded, made-up profile strings."""

import random
from dataclasses import asdict

from carmen_seq2seq.places.database import database

FORMS = [
    "{city}",
    "{city}, {country}",
    "{city} - {state}",
    "living in {city} ✨",
    "{state}",
    "not {junk}",
    "{junk}",
]


def made_up_profiles(count, seed=0):
    rng = random.Random(seed)
    cities = [entry for entry in database().values() if entry.city and entry.state]
    return [
        rng.choice(FORMS).format(**asdict(city), junk="".join(rng.choices("aeioubdklmnrst ", k=9)))
        for city in rng.sample(cities, count)
    ]
