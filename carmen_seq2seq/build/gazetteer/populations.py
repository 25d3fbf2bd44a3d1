"""The people of admins and counties outside the US and the UK. A figure that fails a check is left out."""

from collections.abc import Mapping

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level, members

FIGURE_COLUMNS = ("wikidata", "worldpop", "geonames")
"""The columns of admin_populations.csv, best first."""
DISAGREEMENT = 1.5
"""Where one source has this many times another's figure, population_choices.csv must say which is right."""
LEAST_OF_TOWN = 0.6
"""A region has at least this share of its largest town's people, who may be counted with their suburbs."""
COMPLETE = 0.95
"""The parts that have a figure stand for the whole if they hold this share of its townspeople."""
CLOSE, MENDABLE = 1.15, 1.5
"""Parts whose sum is within the first factor of their whole stand. Within the second, they are scaled."""


def add_populations(records: Records) -> None:
    _read_admins(records)
    for row in sources.table("county_populations.csv"):
        if not (county := records[int(row["id"])]).is_former:
            county.counted = int(row["wikidata"])
    admins, counties = at_level(records, "admin"), at_level(records, "county")
    towns, counties_of = members(at_level(records, "city")), members(counties)
    for region in (*admins, *counties):
        largest = max((town.counted for town in towns[region]), default=0)
        if region.country_code not in ("US", "GB") and 0 < region.counted < LEAST_OF_TOWN * largest:
            region.counted = 0
    for admin in admins:
        if not admin.counted and all(county.counted for county in counties_of[admin]):
            admin.counted = sum(county.counted for county in counties_of[admin])
    for country, parts in members(admins).items():
        _check_sum(country, parts, towns)
    for admin in admins:
        _check_sum(admin, counties_of[admin], towns)
    for county in counties:
        if county.is_whole_admin and county.parent:
            county.counted = county.parent.counted


def _read_admins(records: Records) -> None:
    choices = {int(row["id"]): row["source"] for row in sources.table("population_choices.csv")}
    enlarged = {record.parent for record in records.values() if record.is_former and record.level == "admin"}
    for row in sources.table("admin_populations.csv"):
        admin, figures = (
            records[int(row["id"])],
            [int(row[source]) for source in FIGURE_COLUMNS if row[source]],
        )
        if admin.id in choices:
            admin.counted = int(row.get(choices[admin.id]) or 0)
        elif not admin.is_former and admin not in enlarged:
            admin.counted = figures[0] if max(figures) <= DISAGREEMENT * min(figures) else 0
    for row in sources.table("official_populations.csv"):
        records[int(row["id"])].counted = int(row["population"])


def _check_sum(whole: Record, parts: list[Record], towns: Mapping[Record, list[Record]]) -> None:
    total = sum(part.counted for part in parts)
    if not (total and whole.counted):
        return
    townspeople = {part: sum(town.counted for town in towns[part]) + 1 for part in parts}
    share = sum(townspeople[part] for part in parts if part.counted) / sum(townspeople.values())
    is_complete = share >= COMPLETE
    ratio = total / whole.counted / (share if is_complete else 1)
    if ratio <= CLOSE and (ratio >= 1 / CLOSE or not is_complete):
        return
    is_mendable = is_complete and whole.level == "country" and 1 / MENDABLE < ratio < MENDABLE
    for part in parts:
        part.counted = round(part.counted / ratio) if is_mendable else 0
