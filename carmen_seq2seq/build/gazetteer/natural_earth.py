"""Natural Earth's states and provinces, matched to the gazetteer's admins by the towns that they hold."""

from collections import Counter, defaultdict
from pathlib import Path

import shapefile
import shapely
from shapely.geometry import shape

from carmen_seq2seq.build.gazetteer.census import TERRITORIES
from carmen_seq2seq.build.gazetteer.records import Record

AGREEMENT = 0.75
"""A shape is an admin's if this share of its towns are. Any other shows divisions that have been redrawn."""
TOLERANCE_DEGREES = 0.003
"""Detail that is dropped. The map itself, at 1:10,000,000, is less exact than this."""


def admin_shapes(path: Path, records: list[Record]) -> dict[int, shapely.Geometry]:
    """The boundaries of admins by GeoNames id, outside the land that the US Census covers."""
    towns = [record for record in records if record.level == "city" and record.point]
    tree = shapely.STRtree(shapely.points([town.point[::-1] for town in towns if town.point]))
    admins = {record.id: record for record in records if record.level == "admin"}
    parts = defaultdict(list)
    with shapefile.Reader(str(path)) as reader:
        for row in reader.iterShapeRecords(fields=["gn_id"]):
            outline = shapely.make_valid(shape(row.shape), method="structure")
            votes = Counter(towns[at].above("admin") for at in tree.query(outline, "contains"))
            admin, count = votes.most_common(1)[0] if votes else (admins.get(row.record.gn_id), 0)
            if (
                admin
                and count >= AGREEMENT * votes.total()
                and admin.country_code not in ("US", *TERRITORIES)
            ):
                parts[admin.id].append(outline)
    return {place: shapely.union_all(parts[place]).simplify(TOLERANCE_DEGREES) for place in sorted(parts)}
