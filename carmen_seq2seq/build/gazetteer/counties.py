"""The counties of towns that GeoNames lists in none."""

from collections import defaultdict

import numpy as np

from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level, members, positions_of
from carmen_seq2seq.places.sphere import city_radius_km
from carmen_seq2seq.text import core_name

AGREEMENT = 0.75
FEW_TOWNS = 5
"""In an admin with more towns, a namesake county that holds few of them is only its capital's district."""
CENTRE = 0.3
"""The share of a city's radius within which other towns show whether it spans several counties."""
SAME_COUNTY_KM = 40


def add_counties(records: Records) -> None:
    towns, counties = members(at_level(records, "city")), members(at_level(records, "county"))
    for admin in at_level(records, "admin"):
        if len(counties[admin]) == 1 and _is_whole(counties[admin][0], admin, towns[admin]):
            counties[admin][0].is_whole_admin = True
            for town in towns[admin]:
                town.parent = counties[admin][0]
        elif admin.country_code != "US":
            by_name = defaultdict(list)
            for county in counties[admin]:
                by_name[core_name(county.name)].append(county)
            _join_namesakes(admin, by_name, towns[admin])


def _is_whole(county: Record, admin: Record, towns: list[Record]) -> bool:
    """GeoNames lists just one of the counties of some admins."""
    if towns and sum(town.parent is county for town in towns) >= AGREEMENT * len(towns):
        return True
    return (
        len(towns) <= FEW_TOWNS and core_name(county.name).split()[-1:] == core_name(admin.name).split()[:1]
    )


def _join_namesakes(admin: Record, counties: dict[str, list[Record]], towns: list[Record]) -> None:
    """São Paulo lies in the county of that name. Sydney does not: its centre has towns of other counties."""
    placed = [town for town in towns if town.parent is not admin]
    points = positions_of(placed) if placed else np.empty((0, 3))
    for town in sorted((town for town in towns if town.parent is admin), key=lambda town: -town.population):
        if len(namesakes := counties.pop(core_name(town.name), [])) != 1:
            continue
        kilometres = np.linalg.norm(points - positions_of([town]), axis=1)
        inside = np.array([other.parent is namesakes[0] for other in placed], bool)
        central = inside[kilometres < CENTRE * city_radius_km(town.population)]
        is_near = not inside.any() or kilometres[inside].min() < SAME_COUNTY_KM
        if is_near and central.sum() >= AGREEMENT * len(central):
            town.parent = namesakes[0]
