"""The gazetteer's entries as subjects, with their weights."""

from scipy.spatial import cKDTree

from carmen_seq2seq.build.gazetteer.sources import divisions, geonames_towns
from carmen_seq2seq.build.names.alternates import add_alternates, add_short_forms
from carmen_seq2seq.build.names.knowledge import Kind, NamedPlace
from carmen_seq2seq.build.names.registry import SETTLEMENTS, WIDE_COUNTIES, Registry
from carmen_seq2seq.places.gazetteer import LEVELS, Entry, gazetteer
from carmen_seq2seq.places.sphere import city_radius_km, positions
from carmen_seq2seq.text import core_name, name_key, normalise, unaccent

CITY_POPULATION = 15_000
"""A settlement of this size is a subject of the kind "city", and a smaller one a "town"."""
_SATELLITE_KM = 25
"""A town this near the edge of a large city is often written with it."""
_COUNTY_APPEAL = {"GB": 0.25, "IE": 0.25, "PH": 0.08, "US": 0.05}


def add_entries(registry: Registry) -> None:
    places = gazetteer()
    countries = {places[country.id].row for code in registry.countries if (country := places.country(code))}
    rows = sorted(
        (row for row in range(len(places)) if places.country_row[row] in countries),
        key=places.level.__getitem__,
    )
    aliases = {division.id: [division.name, *division.aliases] for division in divisions()}
    for entry in map(places.entry, rows):
        if entry.country_code not in registry.facts:
            continue
        is_town = entry.level == LEVELS[-1] and places.population[entry.row] < CITY_POPULATION
        kind: Kind = "town" if is_town else entry.level
        named = NamedPlace(places.ids[places.current_row(entry.row)], entry.country_code, kind, 0, {})
        for above in map(
            places.entry, {places.admin_row[entry.row], places.county_row[entry.row]} - {entry.row}
        ):
            if above.level in ("admin", "county"):
                setattr(named, above.level, registry.entries.get(above.id))
        registry.entries[entry.id] = registry.add(named)
        registry.name(named, named.main, entry.name, 1)
        if entry.level == "city":
            _describe_settlement(registry, named, entry)
        elif entry.level == "country":
            registry.nations[entry.country_code] = named
        else:
            _describe_region(registry, named, entry, aliases.get(entry.id, []))
    _link_satellites(registry)


def _describe_settlement(registry: Registry, town: NamedPlace, entry: Entry) -> None:
    """Its people also give weight to its admin and its county."""
    places, country = gazetteer(), town.country
    alternates = geonames_towns()[entry.id]["alternatenames"] if entry.id in geonames_towns() else []
    registry.population[town] = places.population[entry.row]
    # A seat of government is listed even where its people were not counted.
    counted = registry.population[town] or min(1000 * len(alternates), CITY_POPULATION)
    people = max(counted, 5000 if places.in_carmen[entry.row] else 500)
    users = people * registry.reach[country]
    # A well-known place has names in many languages: Florence in Italy, not in Alabama.
    fame = 0.55 + (len(alternates) / 45) ** 1.5
    town.weight = users * max(people / 1e5, 0.1) ** 0.1 * fame
    for spelling in places.spellings(entry)[1:]:
        if name_key(spelling) != name_key(entry.name):
            registry.name(town, town.main, spelling, 0.1)
    add_alternates(registry, town, alternates)
    if town.admin:
        town.admin.weight += users * (0.3 if country in ("US", "JP") else 0.15)
    if town.county:
        town.county.weight += users * _COUNTY_APPEAL.get(country, 0.02)


def _describe_region(registry: Registry, region: NamedPlace, entry: Entry, aliases: list[str]) -> None:
    country = region.country
    if region.kind == "admin":  # even a small one is known to its whole country
        region.weight = 1500 + min(registry.users[country] / 1500, 15000)
    else:
        region.weight = 300 * registry.reach[country]
    name = normalise(entry.name)
    core = core_name(name)
    if name_key(core) != name_key(name) and len(core) > 3 and core not in registry.country_names:
        start = unaccent(name).find(core)
        bare = name[start : start + len(core)] if start >= 0 else core
        registry.name(region, region.main, bare, 0.1 if country == "US" else 2)
    if region.kind == "admin" and name_key(core) != name_key(name) and name.split()[0] == core.split()[0]:
        add_short_forms(registry, region, name)  # Valle for Valle del Cauca
    if region.kind == "county" and (country == "IE" or name.startswith("county ")):
        for prefix in ("co.", "county"):
            registry.name(region, region.main, f"{prefix} {core}", 0.5)
    if country == "US" and region.kind == "admin" and entry.state_code:
        region.short[entry.state_code.lower()] = 1
    for alias in map(normalise, aliases):
        if len(alias) > 3 and alias not in region.main and alias not in registry.country_names:
            is_county_s_bare_name = country in WIDE_COUNTIES and alias == core
            registry.name(region, region.other, alias, 0.1 if is_county_s_bare_name else 1)


def _link_satellites(registry: Registry) -> None:
    """Give each town the large city that people write after it."""
    places = gazetteer()
    towns = [named for named in registry.entries.values() if named.kind in SETTLEMENTS]
    cities = [town for town in towns if registry.population[town] > 2e5]
    if not cities:
        return

    def spots(named_places: list[NamedPlace]) -> object:
        entries = [places[named.place] for named in named_places]
        return positions(
            [entry.latitude or 0 for entry in entries], [entry.longitude or 0 for entry in entries]
        )

    distances, nearest = cKDTree(spots(cities)).query(spots(towns), [*range(1, min(4, len(cities)) + 1)])
    beyond_edge = distances - city_radius_km([registry.population[city] for city in cities])[nearest]
    for town, kilometres, near in zip(towns, beyond_edge.tolist(), nearest.tolist(), strict=True):
        for km, city in sorted(
            zip(kilometres, map(cities.__getitem__, near), strict=True), key=lambda pair: pair[0]
        ):
            is_larger = registry.population[city] > 4 * registry.population[town]
            if (
                is_larger
                and city.country == town.country
                and km < (_SATELLITE_KM if town.kind == "town" else 3)
            ):
                town.city = city
                if km < 0 and town.weight < 0.05 * city.weight:  # Its people mostly name the city.
                    town.weight *= 0.4
                break
