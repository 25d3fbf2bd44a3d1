"""Natural Earth's states and provinces, matched to the gazetteer's regions by the towns that they hold."""

from collections import Counter, defaultdict
from typing import NamedTuple

import shapefile
import shapely
from shapely.geometry import shape

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.gazetteer.census import TERRITORIES
from carmen_seq2seq.build.gazetteer.records import Record, Records, at_level, members
from carmen_seq2seq.build.gazetteer.shapes import Shapes
from carmen_seq2seq.match import Level

AGREEMENT = 0.75
"""A shape is a region's if this share of its towns are. Any other shows divisions that have been redrawn."""
TOLERANCE_DEGREES = 0.003
"""Detail that is dropped. The map itself, at 1:10,000,000, is less exact than this."""


class MapDivision(NamedTuple):
    outline: shapely.Geometry
    towns: list[Record]
    said_to_be: Record | None
    """The place whose id Natural Earth gives it, which is often wrong."""

    def region(self, level: Level) -> Record | None:
        """Today's region at `level` that holds it, to judge by its towns."""
        if not self.towns:
            said = self.said_to_be and self.said_to_be.current()
            return said if said and said.level == level else None
        [(region, count)] = Counter(town.above(level) for town in self.towns).most_common(1)
        return region if count >= AGREEMENT * len(self.towns) else None


def map_divisions(records: Records) -> list[MapDivision]:
    towns, drawn = at_level(records, "city"), []
    tree = shapely.STRtree(shapely.points([town.point[::-1] for town in towns if town.point]))
    with shapefile.Reader(str(sources.NATURAL_EARTH.file(".shp"))) as reader:
        for row in reader.iterShapeRecords(fields=["gn_id"]):
            outline = shapely.make_valid(shape(row.shape), method="structure")
            inside = [towns[at] for at in sorted(tree.query(outline, "contains"))]
            drawn.append(MapDivision(outline, inside, records.get(row.record.gn_id)))
    return drawn


def admin_shapes(drawn: list[MapDivision]) -> Shapes:
    """The boundaries of admins, outside the land that the US Census covers."""
    return {admin: _joined(parts) for admin, parts in _parts(drawn, "admin").items()}


def county_shapes(drawn: list[MapDivision], records: Records) -> Shapes:
    """The boundaries of counties, where the map divides an admin as GeoNames does, as in Spain and France."""
    towns, pieces = members(at_level(records, "city")), _parts(drawn, "admin")
    return {
        county: _joined(parts)
        for county, parts in _parts(drawn, "county").items()
        if county.parent
        and len(pieces[county.parent]) > len(parts)
        and sum(town.parent is county for part in parts for town in part.towns) > len(towns[county]) / 2
    }


def _parts(drawn: list[MapDivision], level: Level) -> defaultdict[Record, list[MapDivision]]:
    parts = defaultdict(list)
    for part in drawn:
        if (region := part.region(level)) and region.country_code not in ("US", *TERRITORIES):
            parts[region].append(part)
    return parts


def _joined(parts: list[MapDivision]) -> shapely.Geometry:
    return shapely.union_all([part.outline for part in parts]).simplify(TOLERANCE_DEGREES)
