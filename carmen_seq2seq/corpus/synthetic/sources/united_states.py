"""ZIP codes, the post towns that GeoNames lacks, and telephone area codes."""

from collections import Counter, defaultdict

import zipcodes

from carmen_seq2seq.corpus.synthetic.knowledge import Subject
from carmen_seq2seq.corpus.synthetic.sources.gazetteer import SETTLEMENTS, Gazetteer
from carmen_seq2seq.places.nearest import entries_at

_ZIPS_FOR_AN_AREA_CODE = 20


def add_zip_codes(gazetteer: Gazetteer) -> None:
    states = {
        code.upper(): s
        for s in gazetteer.subjects
        if s.kind == "admin" and s.country == "US"
        for code in s.short
    }
    records = [
        record
        for record in zipcodes.list_all()
        if record["active"] and record["zip_code_type"] != "MILITARY" and record["state"] in states
    ]
    around = entries_at([(float(record["lat"] or 0), float(record["long"] or 0)) for record in records])
    area_codes: dict[str, Counter[Subject]] = defaultdict(Counter)
    reach = gazetteer.reach["US"]
    for record, entry in zip(records, around, strict=True):
        state, name = states[record["state"]], record["city"]
        town = gazetteer.find("US", [name, name.replace("Saint ", "St. ")], SETTLEMENTS, state)
        if town is None:
            parent = gazetteer.entries.get(entry.id) if entry else None
            if not (parent and parent.kind == "city" and parent.admin is state):
                parent = gazetteer.find("US", [record["county"]], ["county"], state) or state
            town = gazetteer.add_within(
                parent, "town", name, (5000 if parent.kind == "city" else 300) * reach
            )
        town.postcodes.append(record["zip_code"])
        for code in record["area_codes"]:
            area_codes[code][state] += 1
    for code, counts in area_codes.items():
        state, count = counts.most_common(1)[0]
        if count > _ZIPS_FOR_AN_AREA_CODE:
            gazetteer.add_within(state, "part", code, 6000 * reach).main[f"the {code}"] = 0.5
    states["NY"].weight *= 0.3  # "New York" mostly means the city
