"""The figures of `stats`, counted in SQL from the tables `records` and `homes`."""

from collections.abc import Iterator
from functools import cache
from typing import Any

from carmen_seq2seq.archives import regions
from carmen_seq2seq.archives.homes import add_homes
from carmen_seq2seq.archives.progress import Summary, report
from carmen_seq2seq.reports.collection import (
    LEVEL_TITLES,
    METHOD_TITLES,
    SHARE_TITLES,
    Figures,
    OverTime,
    Region,
    region_key,
)

FORMAT_VERSION = 1
KEPT_LANGUAGES = 500
STRING_LENGTH = 160
"""Longer than Twitter's field."""

_EVIDENCE = f"""
CREATE TABLE evidence AS
WITH kept AS (SELECT language FROM records GROUP BY ALL ORDER BY count(*) DESC, 1 LIMIT {KEPT_LANGUAGES})
SELECT account, year, if(language IS NULL OR language IN (FROM kept), language, 'other') AS language,
    count(*) AS records, count(*) FILTER (with_gps) AS with_gps, count(*) FILTER (with_place) AS with_place,
    count(text) AS with_profile, count(coalesce(geotag, profile)) AS located
FROM records GROUP BY 1, 2, 3
"""
_COUNTS = ("records", *SHARE_TITLES)
_OF_RECORDS = ", ".join(f"coalesce(sum({name}), 0) AS {name}" for name in _COUNTS)
_OF_USERS = ", ".join(
    f"if($has_users, count(account) FILTER ({name} > 0), NULL) AS {users}"
    for name, users in zip(_COUNTS, ("users", *(f"users_{name}" for name in SHARE_TITLES)), strict=True)
)
_COUNTED = f"""
SELECT {{key}} {_OF_RECORDS}, {_OF_USERS}
FROM (SELECT {{key}} account, {_OF_RECORDS} FROM evidence GROUP BY ALL) GROUP BY ALL
"""
_UNRESOLVED = f"""
SELECT left(text, {STRING_LENGTH}) AS text, count(*) AS records,
    if($has_users, count(DISTINCT account), NULL) AS users
FROM records WHERE text IS NOT NULL AND coalesce(geotag, profile) IS NULL
GROUP BY 1 ORDER BY 2 DESC, 1 LIMIT $top
"""
_ANSWERS = """
CREATE TABLE answers AS
SELECT place, method, sum(records) AS records, sum(users) AS users FROM (
    SELECT coalesce(geotag, profile) AS place, coalesce(method, 'profile') AS method, 1 AS records, 0 AS users
    FROM records UNION ALL SELECT place, method, 0, 1 FROM homes
) WHERE place IS NOT NULL GROUP BY ALL
"""
_LONGEST_SPANS = {"day": 60, "week": 730, "month": 3650}
"""The most days that a plot shows by each period, unless the user names one."""
_CITY_FIELDS = ("id", "city", "state", "country", "country_code", "latitude", "longitude")


class Collection:
    """A measured collection. `database` has its `records`, and must stay open."""

    def __init__(self, database: Any, summary: Summary) -> None:
        self._database, self._summary = database, summary
        if summary.id_faults:
            report(f"users are not counted: {min(summary.id_faults)}")
            database.execute("UPDATE records SET account = NULL")
        add_homes(database)
        database.execute(_ANSWERS).execute(_EVIDENCE)
        regions.add_regions(database)
        (self.has_users,) = database.execute("SELECT count(*) > 0 FROM homes").fetchone()
        self.regions = cache(self._regions)

    def _regions(self, by: str) -> list[Region]:
        """Every region of a level that has a record or a home."""
        return [row for rows in self.table(by, {}) for row in rows]

    def table(self, by: str, split_by: dict[str, str]) -> Iterator[list[Region]]:
        return regions.regions(self._database, by, self.has_users, split_by)

    def without(self, sql: str) -> int:
        """The number of records for which an expression has no value."""
        return self._database.execute(f"SELECT count(*) - count({sql}) FROM records").fetchone()[0]

    def over_time(self, by: str, shown: list[Region], per: str | None) -> OverTime:
        """Some regions' counts in each period that has a record. Without `per`, the dates' span chooses."""
        (span,) = self._database.execute("SELECT max(day) - min(day) FROM records").fetchone()
        per = per or next((per for per, most in _LONGEST_SPANS.items() if span and span <= most), "year")
        query = (
            f"SELECT DISTINCT {regions.PERIODS[per]} AS period FROM records WHERE period NOTNULL ORDER BY 1"
        )
        periods = [period for (period,) in self._database.execute(query).fetchall()]
        found: dict[Any, dict[str, Region]] = {region_key(region): {} for region in shown}
        for rows in self.table(by, regions.splits(per)) if periods else ():
            for row in rows:
                found.get(region_key(row), {})[row["period"]] = row
        return OverTime(by, per, periods, list(zip(shown, found.values(), strict=True)))

    def as_json(self, top: int) -> Figures:
        """The figures that `--json` prints. `top` cuts cities and strings. Rankings go by records."""
        totals, years, languages = (_COUNTED.format(key=key) for key in ("", "year,", "language,"))
        return {
            "format_version": FORMAT_VERSION,
            **self._rows(totals)[0],
            "records_without_user": self.without("account"),
            "years": self._rows(f"{years} ORDER BY year NULLS LAST"),
            "languages": self._rows(f"{languages} ORDER BY 2 DESC, language NULLS FIRST"),
            "coverage": self._coverage("records"),
            "user_coverage": self._coverage("users") if self.has_users else None,
            "countries": self._ranking("country", ("country_code", "country")),
            "cities": self._ranking("city", _CITY_FIELDS)[:top],
            "unresolved": self._rows(_UNRESOLVED, top=top),
            "unresolved_undercount": 0,
            "faults": self._summary.faults,
            "unread_files": self._summary.failed_files,
        }

    def _rows(self, query: str, **values: Any) -> list[Figures]:
        result = self._database.execute(query, {"has_users": self.has_users, **values})
        names = [column[0] for column in result.description]
        return [dict(zip(names, row, strict=True)) for row in result.fetchall()]

    def _coverage(self, unit: str) -> dict[str, dict[str, int]]:
        counts = {method: dict.fromkeys(LEVEL_TITLES, 0) for method in METHOD_TITLES}
        query = f"SELECT method, level, sum({unit}) FROM answers JOIN regions USING (place) GROUP BY ALL"
        for method, level, count in self._database.execute(query).fetchall():
            counts[method][level] = count
        return counts

    def _ranking(self, by: str, fields: tuple[str, ...]) -> list[Figures]:
        ranked = sorted(self.regions(by), key=lambda row: (-row["records"], row[fields[0]]))
        names = (*fields, "records", "users", "population", "users_per_100k")
        return [{name: row[name] for name in names} for row in ranked]
