"""ZIP codes, the post towns that GeoNames lacks, and telephone area codes."""

from collections import defaultdict

import zipcodes
from phonenumbers.geodata import GEOCODE_DATA
from scipy.spatial import cKDTree

from carmen_seq2seq.build.names.knowledge import NamedPlace
from carmen_seq2seq.build.names.registry import SETTLEMENTS, Registry
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.sphere import positions

_TOWNS_COMPARED = 3
"""A post town is in a county only if this many of the nearest towns all are."""


def add_zip_codes(registry: Registry) -> None:
    states = {
        code.upper(): s
        for s in registry.named_places
        if s.kind == "admin" and s.country == "US"
        for code in s.short
    }
    by_state = defaultdict(list)
    for record in zipcodes.list_all():
        if record["active"] and record["zip_code_type"] != "MILITARY" and record["state"] in states:
            by_state[states[record["state"]]].append(record)
    towns = defaultdict(list)
    for town in registry.population:
        towns[town.admin].append(town)
    for state, records in by_state.items():
        entries = [gazetteer()[town.place] for town in towns[state]]
        tree = cKDTree(positions([e.latitude or 0 for e in entries], [e.longitude or 0 for e in entries]))
        points = positions(*([float(record[axis] or 0) for record in records] for axis in ("lat", "long")))
        for record, nearest in zip(records, tree.query(points, _TOWNS_COMPARED)[1], strict=True):
            town = _post_town(registry, state, record["city"], [towns[state][at] for at in nearest])
            town.postcodes.append(record["zip_code"])
    _add_area_codes(registry, states)
    states["NY"].weight *= 0.3  # "New York" mostly means the city


def _post_town(registry: Registry, state: NamedPlace, name: str, nearest: list[NamedPlace]) -> NamedPlace:
    spellings = [name, name.replace("Saint ", "St. "), name.replace("Mc ", "Mc")]
    if town := registry.find("US", spellings, SETTLEMENTS, state):
        return town
    counties = {town.county for town in nearest}
    county = counties.pop() if len(counties) == 1 else None
    people = 5000 if nearest[0].city else 300
    return registry.add_within(county or state, "town", name, people * registry.reach["US"])


def _add_area_codes(registry: Registry, states: dict[str, NamedPlace]) -> None:
    """libphonenumber describes a code as "Ohio", "Washington State" or "San Antonio, TX"."""
    for code in map(str, range(200, 1000)):
        area = GEOCODE_DATA.get(f"1{code}", {}).get("en", "").replace(" D.C.", ", DC").removesuffix(" State")
        if state := states.get(area.rpartition(", ")[2]) or registry.find("US", [area], ["admin"]):
            registry.add_within(state, "part", code, 6000 * registry.reach["US"]).main[f"the {code}"] = 0.5
