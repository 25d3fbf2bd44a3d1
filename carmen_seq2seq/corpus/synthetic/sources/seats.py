"""Regions that are in effect one city are answered with that city."""

import re
from collections import defaultdict

from rapidfuzz import fuzz

from carmen_seq2seq.corpus.synthetic.knowledge import Subject
from carmen_seq2seq.corpus.synthetic.sources.gazetteer import SETTLEMENTS, Gazetteer, match_key
from carmen_seq2seq.corpus.synthetic.sources.geonames import MUNICIPAL_COUNTRIES, WIDE_COUNTIES
from carmen_seq2seq.places.database import database
from carmen_seq2seq.places.sphere import city_radius_km, positions
from carmen_seq2seq.places.towns import Town, towns

_MUNICIPALITY = re.compile(r"[ -](shi|si|kommune?|ilçesi)$|^(kota|gemeente|partido|municipio) ")
_OUTSKIRTS_KM = 12
_CITY_STATE_SHARE = 0.93
"""An admin is its city when this much of its urban population lives in the city or its outskirts."""


def join_counties(gazetteer: Gazetteer) -> None:
    """A county named after a city is that city, and a municipality is its largest one."""
    cities: dict[Subject, list[Subject]] = defaultdict(list)
    for subject in gazetteer.entries.values():
        if subject.kind == "city" and subject.county:
            cities[subject.county].append(subject)
    moved = {}
    for place, county in gazetteer.entries.items():
        if county.kind != "county" or county.country in WIDE_COUNTIES or not county.admin:
            continue
        seat = gazetteer.find(county.country, county.main, SETTLEMENTS, county.admin)
        if not (seat and gazetteer.entries[seat.place].kind == "city"):
            municipal = county.country in MUNICIPAL_COUNTRIES or _MUNICIPALITY.search(next(iter(county.main)))
            seat = max(cities[county], key=lambda city: city.weight, default=None) if municipal else None
        if seat:
            moved[place] = county.place = seat.place
    for subject in gazetteer.subjects:
        subject.place = moved.get(subject.place, subject.place)


def join_admins(gazetteer: Gazetteer) -> None:
    """A city takes the spelling of the admin named after it, and the whole admin if it fills it."""
    members: dict[int, list[Town]] = defaultdict(list)
    for town in towns():
        if town.admin:
            members[town.admin.id].append(town)
    for place, admin in gazetteer.entries.items():
        if admin.kind != "admin" or admin.country == "US":
            continue
        city = gazetteer.find(admin.country, admin.main, ["city"], admin)
        if city is None:
            continue
        admin_key, city_key = (match_key(next(iter(subject.main))) for subject in (admin, city))
        if fuzz.ratio(admin_key, city_key) < 60 or city_key.startswith(f"{admin_key} "):  # Johor Bahru
            continue
        gazetteer.name(city, city.main, min(admin.main, key=len), 1)  # Nizhny for Nizhniy Novgorod
        if gazetteer.population[city] > 2e5 and _fills(city, gazetteer.population[city], members[place]):
            admin.place = city.place


def _fills(city: Subject, people: int, members: list[Town]) -> bool:
    entry = database()[city.place]
    if not members or entry.latitude is None or entry.longitude is None:
        return False
    spots = positions([town.latitude for town in members], [town.longitude for town in members])
    kilometres = ((spots - positions(entry.latitude, entry.longitude)) ** 2).sum(axis=1) ** 0.5
    near = kilometres < city_radius_km(people) + _OUTSKIRTS_KM
    inside = sum(town.population for town, is_near in zip(members, near, strict=True) if is_near)
    return bool(near.mean() > 0.6 and inside > _CITY_STATE_SHARE * sum(town.population for town in members))
