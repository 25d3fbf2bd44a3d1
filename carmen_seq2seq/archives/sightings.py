"""What each record says about its account, kept on disk so that DuckDB can group it by account."""

import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import orjson

from carmen_seq2seq.archives.locator import RecordResolver
from carmen_seq2seq.archives.tally import STRING_LENGTH, language_code
from carmen_seq2seq.corpus.user_ids import without_rounded_ids
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.scratch import scratch_database
from carmen_seq2seq.match import Match
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.text import MAX_CHARACTERS, normalise
from carmen_seq2seq.tweets.location import Location
from carmen_seq2seq.tweets.times import as_day
from carmen_seq2seq.tweets.tweet import Tweet

_COLUMNS = {
    "account": "VARCHAR",
    "day": "INTEGER",  # The days since 1970.
    "profile": "INTEGER",  # The GeoNames id of the place that the profile text names.
    "confidences": "BIGINT",  # See `_packed`.
    "geotag": "INTEGER",  # The GeoNames id of the geotag's place.
    "is_gps": "BOOLEAN",
    "has": "UTINYINT",  # A bit each for GPS, a Place, profile text and an answer, from the lowest up.
    "year": "INTEGER",
    "language": "VARCHAR",
    "unresolved": "VARCHAR",  # The profile text of a record with no answer, as `Tally` counts it.
    "text": "VARCHAR",
    "normalised": "VARCHAR",
}
_LINE_RECORDS = 32
"""DuckDB parses 2,048 lines at a time, so longer lines would need more memory."""
_LONGEST_LINE = 16_000_000
"""DuckDB reads no longer line of JSON."""
_SCALE = 10_000
"""Confidences are kept to the four decimal places that outputs have."""
_BASE = _SCALE + 1


@dataclass(frozen=True)
class Sightings:
    """A folder of working files. `for_stats` and `for_review` keep the further columns that those need."""

    folder: Path
    for_stats: bool = False
    for_review: bool = False

    def file(self, number: int) -> Path:
        """The working file of the input with this number."""
        return self.folder / f"{number}.jsonl"

    def lines(
        self, tweets: Sequence[Tweet], locations: Sequence[Location | None], locator: RecordResolver
    ) -> bytes:
        """A batch as lines of JSON, each with a list for every column. That is quick to write and to read."""
        accounts = [tweet.user_id for tweet in tweets]
        if not (self.for_review or any(accounts)):
            return b""
        profiles, is_gps = list(locations), [False] * len(tweets)
        geotags: list[int | None] = [None] * len(tweets)
        tagged = {row: at for row, at in enumerate(locations) if at and at.resolution_method != "profile"}
        # A geotag hides the profile of a tweet, but both bear on its author's home.
        hidden = replace(locator, use="profile").locate([tweets[row] for row in tagged]) if tagged else []
        for (row, at), profile in zip(tagged.items(), hidden, strict=True):
            profiles[row], geotags[row], is_gps[row] = profile, at.match.id, at.resolution_method == "geocode"
        columns: dict[str, list[Any]] = {
            "account": accounts,
            "day": [as_day(tweet.time) for tweet in tweets],
            "profile": [at and at.match.id for at in profiles],
            "confidences": [at and _packed(at) for at in profiles],
            "geotag": geotags,
            "is_gps": is_gps,
        }
        if self.for_stats:
            columns["has"] = [
                bool(tweet.point) + 2 * bool(tweet.place) + 4 * bool(tweet.profile) + 8 * bool(at)
                for tweet, at in zip(tweets, locations, strict=True)
            ]
            columns["year"] = [tweet.year for tweet in tweets]
            columns["language"] = [tweet.language and language_code(tweet.language) for tweet in tweets]
            columns["unresolved"] = [
                tweet.profile[:STRING_LENGTH] if tweet.profile and not at else None
                for tweet, at in zip(tweets, locations, strict=True)
            ]
        if self.for_review:
            columns["text"] = [tweet.profile and tweet.profile[:MAX_CHARACTERS] for tweet in tweets]
            columns["normalised"] = [text and _normalised(text) for text in columns["text"]]
        lines = [
            _line({name: values[start : start + _LINE_RECORDS] for name, values in columns.items()})
            for start in range(0, len(tweets), _LINE_RECORDS)
        ]
        if max(map(len, lines), default=0) > _LONGEST_LINE:  # Every other text has been cut short.
            raise InputError("the user ids are far too long, so they cannot be ids")
        return b"".join(lines)

    @contextmanager
    def database(self, memory_mb: int) -> Iterator[Any]:
        """A connection that has the table `sightings`, with a row for each record."""
        self.file(0).touch()
        files = [os.fspath(path) for path in self.folder.glob("*.jsonl")]
        cells = ", ".join(f'unnest("{name}") AS "{name}"' for name in _COLUMNS)
        with scratch_database(self.folder, memory_mb) as connection:
            connection.execute("SET preserve_insertion_order = false")
            connection.execute(
                f"CREATE TABLE sightings AS SELECT {cells} FROM read_json("
                "$files, format = 'newline_delimited', columns = $types, hive_partitioning = false)",
                {"files": files, "types": {name: f"{kind}[]" for name, kind in _COLUMNS.items()}},
            )
            yield connection


_normalised = lru_cache(1 << 16)(normalise)


def _line(columns: dict[str, list[Any]]) -> bytes:
    try:
        return orjson.dumps(columns, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:
        return _line(
            {
                name: [storable(value) if isinstance(value, str) else value for value in values]
                for name, values in columns.items()
            }
        )


def storable(text: str) -> str:
    """The text without the half of an emoji that is left where a field was cut, which UTF-8 cannot hold."""
    return text.encode(errors="ignore").decode()


@lru_cache(1 << 16)
def _packed(location: Location) -> int:
    """A match's three confidences as one number, which sorts by the match's own confidence."""
    match = location.match
    own, country, admin = (
        round(round(value or 0, 4) * _SCALE)
        for value in (match.confidence, match.country_confidence, match.admin_confidence)
    )
    return (own * _BASE + country) * _BASE + admin


OWN_CONFIDENCE = f"confidences // {_BASE**2} / {_SCALE}"
"""SQL for the confidence in the profile's place."""


def profile_match(place: int, confidences: int) -> Match:
    """The match that the columns `profile` and `confidences` were made from."""
    rest, admin = divmod(confidences, _BASE)
    own, country = divmod(rest, _BASE)
    return gazetteer()[place].match(own / _SCALE, country / _SCALE, admin / _SCALE)


def require_exact_ids(database: Any) -> None:
    """Raise `InputError` if a spreadsheet has rounded the accounts' ids."""
    suspects = database.execute(
        "SELECT DISTINCT account FROM sightings WHERE account LIKE '%000000000' OR account LIKE '%+%'"
    )
    for _ in without_rounded_ids(Tweet(account) for (account,) in iter(suspects.fetchone, None)):
        pass
