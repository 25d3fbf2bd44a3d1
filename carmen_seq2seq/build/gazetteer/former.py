"""Regions that have been abolished. Each keeps its id, and is answered with today's region that holds it."""

from collections import defaultdict

import numpy as np

from carmen_seq2seq.build.gazetteer.natural_earth import MapDivision
from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level, positions_of
from carmen_seq2seq.text import core_name


def move_towns(records: Records) -> None:
    """A town that is still listed in an abolished admin joins that of the nearest town that is not."""
    settled, stranded = defaultdict(list), []
    for town in at_level(records, "city"):
        if (admin := town.above("admin")) and admin.is_former:
            stranded.append(town)
        elif admin and town.parent:
            settled[town.country_code].append(town)
            town.parent = town.parent.current()
    for town in stranded:
        others = settled[town.country_code]
        town.parent = others[
            np.linalg.norm(positions_of(others) - positions_of([town]), axis=1).argmin()
        ].above("admin")


def find_successors(records: Records, drawn: list[MapDivision]) -> None:
    """An abolished admin lies in its namesake, where its shape does, or where its namesake town does.

    One that was split is left in its country.
    """
    namesakes = defaultdict[tuple[str, str, str], set[Record | None]](set)
    formers = [record for record in records.values() if record.is_former and record.level == "admin"]
    countries = {former.country_code for former in formers}
    for place in (*at_level(records, "admin"), *at_level(records, "city")):
        if place.country_code in countries:
            admin = place if place.level == "admin" else place.above("admin")
            namesakes[place.level, place.country_code, core_name(place.name)].add(admin)
    for former in formers:
        key = former.country_code, core_name(former.name)
        by_shape = {part.region("admin") for part in drawn if part.said_to_be is former and part.towns}
        found = namesakes[("admin", *key)] or by_shape or namesakes[("city", *key)]
        former.parent = (next(iter(found)) if len(found) == 1 else None) or former.parent
