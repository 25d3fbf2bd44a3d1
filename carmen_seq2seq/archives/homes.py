"""The working table `homes`, with a row for each account. docs/reference/users.md states the rule."""

from typing import Any

from carmen_seq2seq.archives.progress import counted, report
from carmen_seq2seq.archives.records import add_table
from carmen_seq2seq.places.gazetteer import gazetteer

SETTLED_MONTHS = 3
"""A holiday of up to four weeks touches at most two calendar months."""

_MONTHS = "count(DISTINCT date_trunc('month', day))"
_TOTALS = f"""
CREATE TABLE totals AS
SELECT account, count(*) AS records, {_MONTHS} AS months, count(geotag) AS geotagged_records,
    min(day) AS first_day, max(day) AS last_day
FROM records WHERE account IS NOT NULL GROUP BY account
"""
# Of the two methods, geocode sorts first.
_PLACES = f"""
CREATE OR REPLACE TABLE places AS
SELECT account, {{kind}} AS place, {_MONTHS} AS months, count(*) AS records,
    max(confidences) AS confidences, min(method) AS method, min(day) AS since, max(day) AS until
FROM records WHERE account IS NOT NULL AND {{kind}} IS NOT NULL GROUP BY account, {{kind}}
"""
_LEADING_PLACE = """
CREATE TABLE leading_{kind} AS
SELECT * FROM places
QUALIFY row_number() OVER (
    PARTITION BY account ORDER BY months DESC, until - since DESC, records DESC, until DESC, place
) = 1
"""
_RIVALS = """
SELECT DISTINCT unnest([p.place, g.place]) FROM leading_profile p JOIN leading_geotag g USING (account)
WHERE p.place <> g.place
"""
_HOMES = f"""
CREATE TABLE homes AS
SELECT t.*, p.place AS profile,
    CASE
        WHEN g.place IS NULL THEN if(p.place IS NULL, NULL, 'profile')
        WHEN p.place IS NULL THEN if(g.months >= {SETTLED_MONTHS}, 'geotags', 'few geotags')
        WHEN g.place = p.place OR list_contains(above_p.ids, g.place) THEN 'profile and geotags'
        WHEN list_contains(above_g.ids, p.place)
            THEN if(g.months >= {SETTLED_MONTHS}, 'geotags', 'profile and geotags')
        ELSE if(g.months >= {SETTLED_MONTHS} AND 2 * g.months > t.months, 'geotags', 'profile')
    END AS evidence,
    evidence IN ('geotags', 'few geotags') AS is_tagged,
    if(is_tagged, g.place, p.place) AS place,
    if(is_tagged, g.method, 'profile') AS method,
    if(is_tagged, NULL, p.confidences) AS confidences,
    if(is_tagged, g.records, p.records) AS home_records,
    if(is_tagged, g.months, p.months) AS home_months
FROM totals t LEFT JOIN leading_profile p USING (account) LEFT JOIN leading_geotag g USING (account)
    LEFT JOIN above above_p ON above_p.place = p.place LEFT JOIN above above_g ON above_g.place = g.place
"""
_UNDATED = "SELECT count(*) FROM totals WHERE months = 0 AND geotagged_records > 1"


def add_homes(database: Any) -> None:
    """Make the table from `records`. An account with no home has no `place`."""
    if undated := database.execute(_TOTALS).execute(_UNDATED).fetchone()[0]:
        report(
            f"no dates for {counted(undated, 'account')} with several geotags, so a holiday may pass for "
            "home; in a table, name that column created_at"
        )
    for kind in ("profile", "geotag"):
        database.execute(_PLACES.format(kind=kind)).execute(_LEADING_PLACE.format(kind=kind))
    places = gazetteer()
    above = (
        (place, [region.id for region in places.ancestors(places[place])])
        for (place,) in database.execute(_RIVALS).fetchall()
    )
    add_table(database, "above", {"place": "INTEGER", "ids": "INTEGER[]"}, above)
    database.execute(_HOMES)
    for name in ("totals", "places", "leading_profile", "leading_geotag"):
        database.execute(f"DROP TABLE {name}")
