"""The figures of `stats`: the tally of records, with the accounts counted beside each."""

from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from typing import Any

from carmen_seq2seq.archives import regions
from carmen_seq2seq.archives.homes import accounts
from carmen_seq2seq.archives.progress import report
from carmen_seq2seq.archives.sightings import require_exact_ids, storable
from carmen_seq2seq.archives.tally import COUNTS, Answers, Tally, coverage
from carmen_seq2seq.errors import InputError

_USER_COUNTS = ["users", *(f"users_{name}" for name in COUNTS[1:])]
_WITH_EACH_BIT = ", ".join(f"count(*) FILTER (has & {1 << bit} > 0)" for bit in range(len(COUNTS) - 1))
_BY_GROUP = f"""
SELECT name, count(*), {_WITH_EACH_BIT}
FROM (
    SELECT {{group}} AS name, account, bit_or(has) AS has
    FROM sightings WHERE account IS NOT NULL GROUP BY ALL
) GROUP BY name
"""
_LANGUAGE = """
CASE WHEN language IS NULL OR language IN (SELECT unnest($named::VARCHAR[])) THEN language ELSE 'other' END
"""
_BY_TEXT = """
SELECT unresolved, count(DISTINCT account) FROM sightings
WHERE unresolved IN (SELECT unnest($texts::VARCHAR[])) GROUP BY unresolved
"""
_CITY_FIELDS = ("id", "city", "state", "country", "country_code", "latitude", "longitude")


class Collection:
    """A measured collection. `database` has its `sightings`, and must stay open."""

    def __init__(self, tally: Tally, database: Any) -> None:
        self._tally, self._database = tally, database
        self._homes = self._count_homes()

    def _count_homes(self) -> Answers | None:
        try:
            require_exact_ids(self._database)
        except InputError as error:
            report(f"users are not counted: {error}")
            return None
        homes, has_accounts = Answers(), False
        for chunk in accounts(self._database):
            has_accounts = True
            homes.update((one.home.match.id, one.home.resolution_method) for one in chunk if one.home)
        return homes if has_accounts else None

    @cached_property
    def regions(self) -> dict[str, list[regions.Region]]:
        """Every region with a record or a home, by level."""
        records = _by_place(self._tally.answers)
        homes = None if self._homes is None else _by_place(self._homes)
        return {by: regions.regions(by, records, homes) for by in regions.REGION_OF}

    def as_json(self, top: int) -> dict[str, Any]:
        """The figures that `--json` prints. `top` cuts cities and strings. Rankings go by records."""
        figures = self._tally.as_json(top)
        figures["countries"] = self._ranking("country", ("country_code", "country"))
        figures["cities"] = self._ranking("city", _CITY_FIELDS)[:top]
        figures["user_coverage"] = None if self._homes is None else coverage(self._homes)
        (figures["records_without_user"],) = self._database.execute(
            "SELECT ? - count(account) FROM sightings", [figures["records"]]
        ).fetchone()
        named = [group["language"] for group in figures["languages"]]
        self._add_users([figures], "NULL")
        self._add_users(figures["years"], "year", "year")
        self._add_users(figures["languages"], _LANGUAGE, "language", named=list(filter(None, named)))
        texts = [storable(row["text"]) for row in figures["unresolved"]]
        users = dict(self._database.execute(_BY_TEXT, {"texts": texts}).fetchall())
        for row, text in zip(figures["unresolved"], texts, strict=True):
            row["users"] = None if self._homes is None else users.get(text, 0)
        return figures

    def _ranking(self, by: str, fields: tuple[str, ...]) -> list[dict[str, Any]]:
        ranked = sorted(self.regions[by], key=lambda row: (-row["records"], row[fields[0]]))
        names = (*fields, "records", "users", "population", "users_per_100k")
        return [{name: row[name] for name in names} for row in ranked]

    def _add_users(self, groups: Iterable[dict[str, Any]], sql: str, key: str = "", **values: Any) -> None:
        """Count each group's accounts. `sql` gives a record's group, which a group has under `key`."""
        rows = self._database.execute(_BY_GROUP.format(group=sql), values).fetchall()
        counts = {name: rest for name, *rest in rows}
        for group in groups:
            for name, count in zip(_USER_COUNTS, counts.get(group.get(key), [0] * len(COUNTS)), strict=True):
                group[name] = None if self._homes is None else count


def _by_place(answers: Answers) -> Counter[int]:
    counts: Counter[int] = Counter()
    for (place, _), count in answers.items():
        counts[place] += count
    return counts
