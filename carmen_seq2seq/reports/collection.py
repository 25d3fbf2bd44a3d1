"""The figures of `stats` as tables, for the terminal and the page."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from carmen_seq2seq.reports.accuracy import accuracy_table
from carmen_seq2seq.reports.tables import Cell, Row, Table

Figures = dict[str, Any]
Region = dict[str, Any]
"""A row of ``stats --by``."""

SHARE_TITLES = {"with_gps": "GPS", "with_place": "Place", "with_profile": "Profile", "located": "Located"}
METHOD_TITLES = {"geocode": "GPS", "place": "Place", "profile": "Profile"}
LEVEL_TITLES = {"city": "City", "county": "County", "admin": "State", "country": "Country"}
ENOUGH = 10
"""A region with fewer users is not ranked per head, where chance would put it first."""
PLOTTED = 6
_NAMED_WITH = {"county": ("state",), "city": ("state", "country")}
"""The columns that tell a ranking's namesakes apart."""
_PLURALS = {"country": "countries", "metro": "metro areas", "county": "counties", "city": "cities"}


def percent(part: int, whole: int) -> str | None:
    # GPS is often on one tweet in a thousand, which must not read as none.
    return f"{part / whole:.{2 if 0 < part < whole / 100 else 1}%}" if whole else None


def rate(value: float | None) -> str | None:
    """A figure per head, to three significant digits or to the unit."""
    if value is None:
        return None
    return f"{value:,.0f}" if value >= 99.5 else f"{Decimal(f'{value:.3g}'):f}"


def label(group: Figures, by: str) -> str:
    return str(group[by] or "unknown")


def plural(by: str) -> str:
    return _PLURALS.get(by, f"{by}s")


def region_key(row: Region) -> Any:
    """Metro areas and continents have no GeoNames id."""
    return row["id"] or row["metro_code"] or row["continent"]


def region_name(row: Region, by: str) -> str:
    """In a table by county, a city that has no one county goes by its own name."""
    return str(row[by] or row["city"])


class OverTime(NamedTuple):
    """`lines` has some regions of the level `by`, each with its row for every period that it has one in."""

    by: str
    per: str
    periods: list[str]
    lines: list[tuple[Region, dict[str, Region]]]


@dataclass(frozen=True)
class CollectionTables:
    """`figures` is what ``stats --json`` prints, and `regions` gives the rows of each ``--by``."""

    figures: Figures
    regions: Callable[[str], list[Region]]
    top: int

    @property
    def has_users(self) -> bool:
        return self.figures["users"] is not None

    @property
    def unit(self) -> str:
        """What maps and rankings count."""
        return "users" if self.has_users else "records"

    @property
    def located(self) -> int:
        return int(self.figures["users_located" if self.has_users else "located"])

    @property
    def main_country(self) -> Region | None:
        """The country that has more than half of what was located."""
        return next((row for row in self.regions("country") if 2 * row[self.unit] > self.located), None)

    def to_plot(self, by: str | None) -> tuple[str, list[Region]]:
        """The leading regions of a level. The default is the main country's states, or else countries."""
        if not by and self.main_country and (rows := self.within("state", self.main_country["country_code"])):
            by = "state"
        else:
            by = by or "country"
            rows = self.regions(by)
        return by, [row for row in rows[:PLOTTED] if row[self.unit]]

    def as_text(self) -> str:
        tables = (
            accuracy_table(self.figures),
            self.shares("year"),
            self.shares("language"),
            *self.coverage(),
            self.ranking("country"),
            self.ranking("city"),
            self.unresolved(),
        )
        return "\n\n".join([self.headline(), *(table.as_text() for table in tables if table)])

    def headline(self) -> str:
        figures = self.figures
        if not figures["records"]:
            return "No records."
        gps, place, profile, located = (percent(figures[key], figures["records"]) for key in SHARE_TITLES)
        text = (
            f"Records: {figures['records']:,}. With GPS: {gps}. With a Place: {place}. "
            f"With a profile location: {profile}. Located: {located}."
        )
        if self.has_users:
            text += f" Users: {figures['users']:,}. With a home: {percent(self.located, figures['users'])}."
        missing = {
            "Records with no user id": self.has_users and figures["records_without_user"],
            "Faults in the input": figures["faults"],
            "Files that could not be read": figures["unread_files"],
        }
        return text + "".join(f" {what}: {count:,}." for what, count in missing.items() if count)

    def groups(self, by: str) -> list[Figures]:
        return self.figures["years"] if by == "year" else self.figures["languages"][: self.top]

    def shares(self, by: str) -> Table:
        rows = [
            {by.title(): label(group, by)}
            | _counts(group)
            | {title: percent(group[key], group["records"]) for key, title in SHARE_TITLES.items()}
            for group in self.groups(by)
        ]
        return Table(rows, f"Share of records by {by}")

    def coverage(self) -> list[Table]:
        tables = [self._coverage("coverage", "records", "Records located")]
        if self.has_users:
            tables.append(self._coverage("user_coverage", "users", "Users with a home"))
        return tables

    def ranking(self, by: str, country_code: str | None = None, *, per_head: bool = False) -> Table:
        """The leading regions of the world or of one country, by their count or per head."""
        unit, rows = self.unit, self.within(by, country_code)
        key, caption = f"{unit}_per_100k", f"Top {plural(by)}"
        if per_head:
            rows = sorted(
                (row for row in rows if row[key] and row[unit] >= ENOUGH), key=lambda row: -row[key]
            )
            caption += f" per head, of those with {ENOUGH} {unit} or more"
        cells = [
            {
                by.title(): region_name(row, by),
                **{around.title(): row[around] for around in _NAMED_WITH.get(by, ())},
                **_counts(row),
                f"Of located {unit}": percent(row[unit], self.located),
                "Population": row["population"],
                f"{unit.title()} per 100,000": rate(row[key]),
            }
            for row in rows[: self.top]
        ]
        return Table(cells, caption)

    def within(self, by: str, country_code: str | None) -> list[Region]:
        return [row for row in self.regions(by) if country_code in (None, row["country_code"])]

    def left_out(self, by: str, country_code: str | None = None) -> str:
        """How many of the located users or records are in no region of this level."""
        unit, rows = self.unit, self.within(by, country_code)
        located = sum(row[unit] for row in self.within("country", country_code))
        counted = sum(row[unit] for row in rows)
        cities = [row for row in rows if row[unit] and not row[by]]
        in_cities = sum(row[unit] for row in cities)
        noun = "metro area" if by == "metro" else by
        text = f"{counted - in_cities:,} of {located:,} located {unit} have a {noun}"
        if cities:
            text += f", and {in_cities:,} a city with no one county, such as {cities[0]['city']}"
        return text + "; the rest are left out" * (counted < located)

    def unresolved(self) -> Table:
        rows = [_counts(row) | {"Text": row["text"]} for row in self.figures["unresolved"]]
        return Table(rows, "Commonest unresolved strings")

    def _coverage(self, key: str, unit: str, caption: str) -> Table:
        def row(name: str, *methods: str) -> Row:
            levels = {
                title: sum(self.figures[key][method][level] for method in methods)
                for level, title in LEVEL_TITLES.items()
            }
            located = sum(levels.values())
            share = percent(located, self.figures[unit])
            return {"Method": name, **levels, "Located": located, f"Of all {unit}": share}

        rows = [row(name, method) for method, name in METHOD_TITLES.items()]
        return Table([*rows, row("All", *METHOD_TITLES)], caption)


def _counts(row: Figures) -> dict[str, Cell]:
    return {"Records": row["records"], "Users": row["users"]}
