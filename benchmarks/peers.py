"""Speed and accuracy beside the other offline tools."""

import sys
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import carmen
from strings import real_strings, seconds

from carmen_seq2seq import Geolocator
from carmen_seq2seq.evaluation.inputs import EvaluationInputs
from carmen_seq2seq.scoring.examples import Answer, answer_of
from carmen_seq2seq.scoring.metrics import Judgement

SCORES = ("country", "admin", "city_within_25", "precision", "false_place")


def scores(folder: Path, locate: Callable) -> dict[tuple[str, str], float]:
    """`locate` gives a text's `Answer`, something with a GeoNames id, or None."""
    figures = {}
    for data in EvaluationInputs([folder], sys.exit).datasets():
        found = (locate(text) if text else None for text in data.texts)
        answers = [
            place if place is None or isinstance(place, Answer) else answer_of(place.id) for place in found
        ]
        metrics = Judgement(data.truths, answers).metrics()
        figures |= {(data.name, name): metrics[name].value for name in SCORES if metrics[name]}
    return figures


def peers(args: Namespace) -> None:
    from geocode.geocode import Geocode

    folder = args.folder
    texts, rules, geocode, ours = (
        real_strings(folder),
        carmen.get_resolver(order=["profile"]),
        Geocode(),
        Geolocator(),
    )
    rules.load_locations()
    geocode.load()

    def by_carmen(text):
        found = rules.resolve_tweet({"user": {"location": text}})
        return found and found[1]

    def by_geocode(text):
        for found in geocode.decode(text):
            if isinstance(found["country_code"], str):  # a continent has none
                is_city = found["location_type"] in ("city", "place")
                return Answer(found["country_code"], "", "", found["latitude"], found["longitude"], is_city)
        return None

    for name, took, locate in (
        ("Carmen", seconds(list, map(by_carmen, texts)), by_carmen),
        ("local-geocode", seconds(list, map(geocode.decode, texts)), by_geocode),
        ("carmen-seq2seq", seconds(ours.locate_many, texts), ours.locate),
    ):
        figures = scores(folder, locate).items()
        shown = (f"{data} {score} {value:.3f}" for (data, score), value in figures if score != "admin")
        print(f"{name}: {len(texts) / took:,.0f} a second", *shown, sep="\n    ")
