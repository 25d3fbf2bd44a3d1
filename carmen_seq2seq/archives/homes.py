"""One home for each account, from its profile texts and geotags over time. docs/users.md states the rule."""

from collections.abc import Iterator
from functools import lru_cache
from typing import Any, NamedTuple

from carmen_seq2seq.archives.sightings import profile_match
from carmen_seq2seq.files.scratch import in_chunks
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.tweets.location import Location

SETTLED_MONTHS = 3
"""A holiday of up to four weeks touches at most two calendar months."""


class Account(NamedTuple):
    """An account, its home, and the evidence. The `home_` counts are of the evidence that gave the home."""

    user_id: str
    records: int
    home: Location | None
    evidence: str | None
    home_records: int | None
    home_months: int | None
    months: int
    geotagged_records: int
    first_day: str | None
    last_day: str | None


_MONTHS = "count(DISTINCT date_trunc('month', DATE '1970-01-01' + day))"
_TOTALS = f"""
CREATE OR REPLACE TABLE totals AS
SELECT account, count(*) AS records, {_MONTHS} AS months, count(geotag) AS geotagged,
    min(day) AS first_day, max(day) AS last_day
FROM sightings WHERE account IS NOT NULL GROUP BY account
"""
_PLACES = f"""
CREATE OR REPLACE TABLE places AS
SELECT account, {{kind}} AS place, {_MONTHS} AS months, count(*) AS records,
    max(confidences) AS confidences, bool_or(is_gps) AS is_gps, min(day) AS since, max(day) AS until
FROM sightings WHERE account IS NOT NULL AND {{kind}} IS NOT NULL GROUP BY account, {{kind}}
"""
_LEADING_PLACE = """
CREATE OR REPLACE TABLE leading_{kind} AS
SELECT * FROM places
QUALIFY row_number() OVER (
    PARTITION BY account ORDER BY months DESC, until - since DESC, records DESC, until DESC, place
) = 1
"""
_ACCOUNTS = """
SELECT account, t.records, t.months, t.geotagged,
    (DATE '1970-01-01' + first_day)::VARCHAR, (DATE '1970-01-01' + last_day)::VARCHAR,
    p.place, p.confidences, p.records, p.months, g.place, g.is_gps, g.records, g.months
FROM totals t LEFT JOIN leading_profile p USING (account) LEFT JOIN leading_geotag g USING (account)
ORDER BY length(account), account
"""


def accounts(database: Any) -> Iterator[list[Account]]:
    """Every account of the table `sightings` in order of id, some thousands at a time."""
    database.execute(_TOTALS)
    for kind in ("profile", "geotag"):
        database.execute(_PLACES.format(kind=kind)).execute(_LEADING_PLACE.format(kind=kind))
    for rows in in_chunks(database.execute(_ACCOUNTS)):
        yield list(map(_account, rows))


def _account(row: tuple[Any, ...]) -> Account:
    user, records, months, geotagged, first, last = row[:6]
    profile, confidences, home_records, home_months, geotag, is_gps, geotag_records, geotag_months = row[6:]
    evidence = _evidence(profile, geotag, geotag_months, months)
    if evidence in ("geotags", "few geotags"):
        home, home_records, home_months = _tagged_home(geotag, is_gps), geotag_records, geotag_months
    else:
        home = profile and _profile_home(profile, confidences)
    return Account(user, records, home, evidence, home_records, home_months, months, geotagged, first, last)


def _evidence(profile: int | None, geotag: int | None, geotag_months: int, months: int) -> str | None:
    """Which of an account's two leading places is its home."""
    if geotag is None:
        return None if profile is None else "profile"
    is_settled = geotag_months >= SETTLED_MONTHS
    if profile is None:
        return "geotags" if is_settled else "few geotags"
    if _lies_in(profile, geotag):
        return "profile and geotags"
    if _lies_in(geotag, profile):
        return "geotags" if is_settled else "profile and geotags"
    return "geotags" if is_settled and 2 * geotag_months > months else "profile"


def _lies_in(place: int, region: int) -> bool:
    places = gazetteer()
    return place == region or any(above.id == region for above in places.ancestors(places[place]))


@lru_cache(1 << 16)
def _profile_home(place: int, confidences: int) -> Location:
    return Location(profile_match(place, confidences), "profile")


@lru_cache(1 << 16)
def _tagged_home(place: int, is_gps: bool) -> Location:
    return Location(gazetteer()[place], "geocode" if is_gps else "place")
