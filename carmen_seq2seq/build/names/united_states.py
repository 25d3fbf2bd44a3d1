"""Telephone area codes, which Americans give for their part of a state."""

from phonenumbers.geodata import GEOCODE_DATA

from carmen_seq2seq.build.names.registry import Registry


def add_area_codes(registry: Registry) -> None:
    """libphonenumber describes a code as "Ohio", "Washington State" or "San Antonio, TX"."""
    states = {
        code.upper(): named
        for named in registry.named_places
        if named.kind == "admin" and named.country == "US"
        for code in named.short
    }
    for code in map(str, range(200, 1000)):
        area = GEOCODE_DATA.get(f"1{code}", {}).get("en", "").replace(" D.C.", ", DC").removesuffix(" State")
        if state := states.get(area.rpartition(", ")[2]) or registry.find("US", [area], ["admin"]):
            registry.add_within(state, "part", code, 6000 * registry.reach["US"]).main[f"the {code}"] = 0.5
    states["NY"].weight *= 0.3  # "New York" mostly means the city
