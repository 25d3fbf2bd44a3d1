"""Inputs, located, as the table `records`, with a row for each. `stats` and `users` count it in SQL."""

import glob
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, Literal

import orjson

from carmen_seq2seq.archives.passes import Pass, pass_over
from carmen_seq2seq.archives.progress import Summary
from carmen_seq2seq.archives.record_resolver import RecordResolver
from carmen_seq2seq.archives.run import Run
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.scratch import check_memory, scratch_database, working_folder
from carmen_seq2seq.text import MAX_CHARACTERS, normalise
from carmen_seq2seq.tweets.batches.batch import Batch
from carmen_seq2seq.tweets.inputs import Input
from carmen_seq2seq.tweets.location import BASE, SCALE, Location
from carmen_seq2seq.tweets.tweet import Tweet

Purpose = Literal["homes", "counts", "texts"]
"""What the table is for. Each purpose needs the columns of those before it, and more."""

_COLUMNS = {
    "account": "VARCHAR",
    "day": "INTEGER",  # The days since 1970. The table has them as a date.
    "profile": "INTEGER",  # The GeoNames id of the place that the profile text names.
    "confidences": "BIGINT",  # See `packed_confidences`.
    "geotag": "INTEGER",  # The GeoNames id of the geotag's place.
    "method": "VARCHAR",  # The geotag's: geocode or place.
    # For counts:
    "with_gps": "BOOLEAN",
    "with_place": "BOOLEAN",
    "year": "INTEGER",
    "language": "VARCHAR",
    "text": "VARCHAR",  # The profile text. For counts alone, it is empty where the record has an answer.
    "group": "VARCHAR",
    # For texts:
    "preferred": "VARCHAR",  # The cell of `--prefer-column`.
    "normalised": "VARCHAR",
}
_LINE_RECORDS = 32
"""DuckDB parses 2,048 lines at a time, so longer lines would need more memory."""
_LONGEST_LINE = 16_000_000
"""DuckDB reads no longer line of JSON."""
OWN_CONFIDENCE = f"confidences // {BASE**2} / {SCALE}"
"""SQL for the confidence in the profile's place."""
_RENAMED_LANGUAGES = {"in": "id", "iw": "he", "ji": "yi"}
"""Twitter has used both the withdrawn and the current ISO 639 codes of these languages."""


@contextmanager
def measured(
    run: Run, inputs: Sequence[Input], memory_mb: int | None, purpose: Purpose
) -> Iterator[tuple[Summary, Any]]:
    """Read every input into a database. Its files, which only this user can open, last for the block."""
    if memory_mb is not None:
        check_memory(memory_mb)
    with working_folder() as folder:
        summary, files = Summary(), {folder / f"{number}.jsonl": one for number, one in enumerate(inputs)}
        with pass_over(run, inputs) as reader:
            for file, result in reader.each_file(partial(_write_working_file, purpose), files):
                summary.add(result)
                if not result.records:  # What a file gave before it failed does not count.
                    file.unlink(missing_ok=True)
        run.require_records(summary)
        # DuckDB takes what it is given. For a million records, this keeps a process under 500 MB.
        with scratch_database(folder, memory_mb or min(max(300, summary.records // 5000), 1000)) as database:
            _load(database, folder, purpose)
            yield summary, database


def _write_working_file(purpose: Purpose, reader: Pass, path: Path, one: Input) -> Summary:
    summary = Summary()
    with path.open("wb") as file:
        file.writelines(done.made for done in reader.each_batch([one], partial(_lines, purpose), summary))
    return summary


def _load(database: Any, folder: Path, purpose: Purpose) -> None:
    (folder / "0.jsonl").touch()  # DuckDB needs at least one file.
    names = list(_COLUMNS)
    names = names[: names.index("with_gps")] if purpose == "homes" else names
    cells = ", ".join(f'unnest("{name}") AS "{name}"' for name in names)
    database.execute("SET preserve_insertion_order = false").execute(
        "CREATE TABLE records AS SELECT * REPLACE (DATE '1970-01-01' + day AS day) "
        f"FROM (SELECT {cells} FROM read_json("
        "$files, format = 'newline_delimited', columns = $types, hive_partitioning = false))",
        {
            "files": f"{glob.escape(str(folder))}/*.jsonl",
            "types": {name: f"{_COLUMNS[name]}[]" for name in names},
        },
    )


def _lines(
    purpose: Purpose, batch: Batch, locations: Sequence[Location | None], resolver: RecordResolver
) -> bytes:
    """A batch as lines of JSON, each with a list for every column. That is quick to write and to read."""
    tweets = batch.tweets
    columns = _home_columns(tweets, locations, resolver)
    if purpose != "homes":
        columns["with_gps"] = [bool(tweet.point) for tweet in tweets]
        columns["with_place"] = [bool(tweet.place) for tweet in tweets]
        columns["year"] = [tweet.year for tweet in tweets]
        columns["language"] = [tweet.language and _language_code(tweet.language) for tweet in tweets]
        columns["text"] = [
            tweet.profile and ("" if at and purpose == "counts" else tweet.profile[:MAX_CHARACTERS])
            for tweet, at in zip(tweets, locations, strict=True)
        ]
        if any(groups := [tweet.group for tweet in tweets]):
            columns["group"] = [group and group[:MAX_CHARACTERS] for group in groups]
    if purpose == "texts":
        columns["preferred"] = [t.preferred and t.preferred[:MAX_CHARACTERS] for t in tweets]
        columns["normalised"] = [text and _normalised(text) for text in columns["text"]]
    lines = [
        _line({name: values[start : start + _LINE_RECORDS] for name, values in columns.items()})
        for start in range(0, len(tweets), _LINE_RECORDS)
    ]
    if max(map(len, lines), default=0) > _LONGEST_LINE:  # Every other text has been cut short.
        raise InputError("the user ids are far too long, so they cannot be ids")
    return b"".join(lines)


def _home_columns(
    tweets: Sequence[Tweet], locations: Sequence[Location | None], resolver: RecordResolver
) -> dict[str, list[Any]]:
    profiles = list(locations)
    geotags: list[Any] = [None] * len(tweets)
    methods = geotags.copy()
    tagged = {row: at for row, at in enumerate(locations) if at and at.resolution_method != "profile"}
    # A geotag hides the profile of a tweet, but both bear on its author's home.
    hidden = replace(resolver, use="profile").locate([tweets[row] for row in tagged]) if tagged else []
    for (row, at), profile in zip(tagged.items(), hidden, strict=True):
        profiles[row], geotags[row], methods[row] = profile, at.place, at.resolution_method
    return {
        "account": [tweet.user_id for tweet in tweets],
        "day": [tweet.day for tweet in tweets],
        "profile": [at and at.place for at in profiles],
        "confidences": [at and at.confidences for at in profiles],
        "geotag": geotags,
        "method": methods,
    }


_normalised = lru_cache(1 << 16)(normalise)


@lru_cache(1 << 10)
def _language_code(code: str) -> str:
    code = code[:20].lower().encode(errors="replace").decode()
    return _RENAMED_LANGUAGES.get(code, code)


def _line(columns: dict[str, list[Any]]) -> bytes:
    try:
        return orjson.dumps(columns, option=orjson.OPT_APPEND_NEWLINE)
    except orjson.JSONEncodeError:  # UTF-8 cannot hold the half of an emoji that is left where text was cut.
        return _line(
            {
                name: [one.encode(errors="ignore").decode() if isinstance(one, str) else one for one in cells]
                for name, cells in columns.items()
            }
        )


def add_table(database: Any, name: str, types: Mapping[str, str], rows: Iterable[Sequence[Any]]) -> None:
    """Make a small table. DuckDB reads one JSON text far faster than as many Python values."""
    values = orjson.dumps([dict(zip(types, row, strict=True)) for row in rows]).decode()
    database.execute(
        f"CREATE OR REPLACE TABLE {name} AS "
        f"SELECT unnest(from_json(?, '{orjson.dumps([types]).decode()}'), max_depth := 2)",
        [values],
    )
