"""Measure where points land, and how many answers carry codes.

Needs the sources that `python -m carmen_seq2seq.build gazetteer --fetch-only` gets.
Prints the figures of docs/reference/data.md. Times are CPU time, on one core.
"""

import argparse
import time
from collections import Counter
from collections.abc import Iterable
from itertools import compress
from unittest.mock import patch

import numpy as np
import shapely
from numpy.typing import NDArray

from carmen_seq2seq import Geolocator, Match
from carmen_seq2seq.build.gazetteer import census, sources
from carmen_seq2seq.places import nearest
from carmen_seq2seq.places.gazetteer import CITY, NO_ROW, STEPS_PER_DEGREE, Entry, gazetteer
from carmen_seq2seq.places.nearest import entries_at
from carmen_seq2seq.places.sphere import RADIUS_KM, city_radius_km
from carmen_seq2seq.places.zones import countries_at
from carmen_seq2seq.tweets.geotags import entries_of
from carmen_seq2seq.tweets.tweet import TweetPlace

BORDER_KM = 5
Points = NDArray[np.float64]


def report(title: str, hits: Iterable[object], weights: NDArray[np.int32] | None = None) -> None:
    found = [bool(hit) for hit in hits]
    print(f"{title}: {np.average(found, weights=weights):.3%} of {len(found):,}")


def centres(rows: NDArray[np.intp]) -> Points:
    columns = gazetteer().arrays
    return np.stack([columns["latitude"][rows], columns["longitude"][rows]], axis=1) / STEPS_PER_DEGREE


def moved(points: Points, kilometres: Points) -> Points:
    north, east = np.degrees(kilometres / RADIUS_KM).T
    return points + np.stack([north, east / np.cos(np.radians(points[:, 0]))], axis=1)


def drawn_around(rows: NDArray[np.intp], count: int) -> Points:
    """Towns in proportion to their people, and a normal scatter of 2 km more than each one's radius."""
    rng, people = np.random.default_rng(0), gazetteer().arrays["population"]
    chosen = rng.choice(rows, count, p=people[rows] / people[rows].sum(dtype=np.int64))
    return moved(centres(chosen), rng.normal(size=(count, 2)) * (city_radius_km(people[chosen])[:, None] + 2))


def located(points: Points) -> list[Entry | None]:
    return entries_at([(north, east) for north, east in points.tolist()])


def speed(title: str, points: Points) -> None:
    rates = []
    for _ in range(2):
        start = time.process_time()
        located(points)
        rates.append(len(points) / (time.process_time() - start))
    print(f"Points a second, {title}: {rates[0]:,.0f} with loading, then {rates[1]:,.0f}")


def against_census(points: Points) -> None:
    """The truth comes from the Bureau's own shapefile, and not from the package's copy."""
    codes, shapes = zip(*census.county_shapes().items(), strict=True)
    county, point = shapely.STRtree(shapely.points(points[:, ::-1])).query(shapes, "contains")
    pairs = [(codes[at], entry) for at, entry in zip(county, located(points[point]), strict=True)]
    states = {entry.county_fips[:2]: entry.state_id for entry in us_counties() if entry.county_fips}
    report("Points on US land in the Census's state", (e and e.state_id == states[f[:2]] for f, e in pairs))
    pairs = [(fips, entry) for fips, entry in pairs if fips not in census.BOROUGHS]
    report("The same in its county, outside New York City", (e and e.county_fips == f for f, e in pairs))


def us_counties() -> list[Entry]:
    return [entry for entry in gazetteer().at_level("county") if entry.country_code == "US"]


def against_geonames(rows: NDArray[np.intp]) -> None:
    """The truth is the county code in GeoNames' own table, which no boundary has touched.

    That table has Connecticut's former counties, so the state is left out, as are New York's boroughs.
    """
    features = sources.features()
    towns = [town for town in map(gazetteer().entry, rows.tolist()) if town.id in features]
    towns = [town for town in towns if features[town.id].county_code and town.state_code != "CT"]
    towns = [town for town in towns if town.county_fips not in census.BOROUGHS]
    codes = [(town.state_id, features[town.id].county_code) for town in towns]

    def agreement(found: Iterable[Match | None]) -> list[bool]:
        given = (entry and (entry.state_id, (entry.county_fips or "")[2:]) for entry in found)
        return [one == code for one, code in zip(given, codes, strict=True)]

    report(
        "US town centres in GeoNames' county", agreement(located(centres(np.array([t.row for t in towns]))))
    )
    texts = [f"{town.city}, {town.state_code}" for town in towns]
    counts, people = Counter(texts), np.array([town.population or 0 for town in towns])
    as_texts = Geolocator(threads=1).locate_many(texts)
    as_places = entries_of([TweetPlace(full_name=text) for text in texts])
    for kind, hits in (("text", agreement(as_texts)), ("a Place's name", agreement(as_places))):
        report(f"'Town, ST' as {kind} with GeoNames' FIPS code", hits)
        report("  by people", hits, people)
        report("  without a namesake in the state", compress(hits, (counts[text] == 1 for text in texts)))


def border_towns(rows: NDArray[np.intp]) -> None:
    """A town is near a border if one of 16 points, 5 km around it, lies in another country."""
    points, own = centres(rows), np.asarray(gazetteer().country_row)[rows]
    is_near = np.zeros(len(rows), bool)
    for angle in np.linspace(0, 2 * np.pi, 16, endpoint=False):
        around = countries_at(
            moved(points, np.full(points.shape, BORDER_KM) * (np.cos(angle), np.sin(angle)))
        )
        is_near |= (around[:, 0] != NO_ROW) & (around != own[:, None]).all(axis=1)
    pairs = zip(located(points[is_near]), own[is_near].tolist(), strict=True)
    hits = (entry and gazetteer().country_row[entry.row] == country for entry, country in pairs)
    report(f"Towns within {BORDER_KM} km of a border in GeoNames' country", hits)


def unknown_towns(rows: NDArray[np.intp]) -> None:
    """A tenth of the towns outside the US are hidden from the search, and stand for inhabited spots."""
    is_hidden = np.random.default_rng(0).random(len(rows)) < 0.1
    with patch.object(nearest, "_towns", return_value=nearest._Towns(rows[~is_hidden])):
        found = located(centres(rows[is_hidden]))
    pairs = list(zip(map(gazetteer().entry, rows[is_hidden].tolist()), found, strict=True))
    for field in ("state_id", "county_id"):
        hits = (
            entry and getattr(entry, field) == getattr(town, field)
            for town, entry in pairs
            if getattr(town, field)
        )
        report(f"Hidden towns outside the US with GeoNames' {field}", hits)


def codes(rows: NDArray[np.intp]) -> None:
    places = gazetteer()
    report("US counties with a FIPS code", (county.county_fips for county in us_counties()))
    admins = [places.entry(places.admin_row[row]) for row in rows.tolist()]
    has_code, people = (
        np.array([bool(admin.state_iso) for admin in admins]),
        places.arrays["population"][rows],
    )
    report("Towns with a state_iso, by people", has_code, people)
    divided = {admin.country_code for admin in places.at_level("admin") if admin.state_iso}
    kept = np.array([admin.country_code in divided for admin in admins])
    report("The same, in countries where ISO has any of GeoNames' admins", has_code[kept], people[kept])


def coverage(rows: NDArray[np.intp]) -> None:
    places = gazetteer()
    towns = [town for town in map(places.entry, rows.tolist()) if places.reported_row(town.row) == town.row]
    abroad = [town for town in towns if town.country_code != "US"]
    people = np.array([town.population or 0 for town in abroad])
    report("Towns outside the US with a county", (town.county for town in abroad))
    report("  by people", (town.county for town in abroad), people)
    counties = [county for county in places.at_level("county") if county.country_code != "US"]
    report("Counties outside the US with a population", (county.population for county in counties))
    report("Counties outside the US with a code", (county.county_code for county in counties))
    admins = places.at_level("admin")
    report("Admins with a population", (admin.population for admin in admins))
    figures, covered, townspeople = Counter[str](), Counter[str](), Counter[str]()
    for admin in admins:
        figures[admin.country_code] += admin.population or 0
    for town in towns:
        townspeople[town.country_code] += town.population or 0
        if town.state_id and places[town.state_id].population:
            covered[town.country_code] += town.population or 0
    world = {c.country_code: c.population for c in places.at_level("country") if c.population and c.latitude}
    # Old counts fall short of a country's total, so its towns tell better how much a near-full set covers.
    shares = {code: covered[code] / max(townspeople[code], 1) for code in world}
    held = sum(shares[c] * whole if shares[c] > 0.9 else min(figures[c], whole) for c, whole in world.items())
    total = sum(world.values())
    print(f"They hold {held / total:.1%} of the world; their figures sum to {figures.total() / total:.1%}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=100_000)
    args = parser.parse_args()
    places = gazetteer()
    world = np.flatnonzero(places.arrays["level"] == CITY)
    us = world[np.asarray(places.country_row)[world] == places.country_row[us_counties()[0].row]]
    speed("US", drawn_around(us, args.points))
    speed("world", drawn_around(world, args.points))
    against_census(drawn_around(us, args.points))
    border_towns(world)
    unknown_towns(np.setdiff1d(world, us))
    codes(world)
    coverage(world)
    against_geonames(us)


if __name__ == "__main__":
    main()
