"""Text, user ids and coordinates, from whatever JSON, a table's cell or Parquet holds them as."""

import json
import re
from contextlib import suppress
from decimal import Decimal
from typing import Any

from carmen_seq2seq.tweets.tweet import Box, Point

_MISSING = frozenset(("NA", "NaN", "nan", "NULL", "null", "None", "<NA>", "NaT"))
"""How R, pandas and databases write an empty cell."""
_MONGO_TYPES = ("$date", "$numberLong", "$numberInt", "$numberDouble", "$numberDecimal")
_NUMBER = re.compile(r"-?(?:\d+(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?")
_FLOAT = re.compile(r"\d{1,30}(?:[.,]\d+)?[eE]\+?\d\d?|\d{1,30}[.,]0+")
_THOUSANDS = re.compile(r"\d{1,3}([,.'’\s])\d{3}(?:\1\d{3})*")
_PLAIN_MARKS = str.maketrans(",．−－", "..--")
_WORD = re.compile(r"[^\W\d_]{2}")


def as_text(value: Any) -> str | None:
    return (value.strip() or None) if isinstance(value, str) else None


def as_id(value: Any) -> str | None:
    if isinstance(value, str):
        return value or None
    if isinstance(value, float):
        # From 2**53 on a float has lost digits, which its exponent shows.
        return f"{value:{'.0f' if value < 2**53 else '.14e'}}" if value.is_integer() else None
    return str(value) if isinstance(value, int) else None


def unwrapped(value: Any) -> Any:
    """The value inside mongoexport's wrappers, such as ``{"$date": {"$numberLong": "1539202764000"}}``."""
    while isinstance(value, dict) and len(value) == 1 and (key := next(iter(value))) in _MONGO_TYPES:
        value = value[key]
    return value


def decoded(cell: Any) -> Any:
    """The text of a cell that holds a JSON string, as twarc-csv's --json-encode options write it."""
    if isinstance(cell, str) and cell.startswith('"') and cell.endswith('"'):
        with suppress(ValueError):
            return json.loads(cell)
    return cell


def cell_text(cell: Any) -> str | None:
    text = as_text(decoded(cell))
    return None if text in _MISSING else text


def twarc_text(cell: Any) -> str | None:
    """Unless it encodes cells as JSON, twarc-csv writes a line break as a backslash and an n."""
    is_plain = isinstance(cell, str) and decoded(cell) is cell
    return cell_text(cell.replace("\\n", "\n") if is_plain else cell)


def is_missing(cell: Any) -> bool:
    return (
        not cell or cell != cell or (isinstance(cell, str) and cell_text(cell) in (None, "-", "N/A", "#N/A"))
    )


def as_label(cell: Any) -> str | None:
    """Text, a number or a truth value as text."""
    if isinstance(cell, bool):
        return str(cell).lower()
    cell = unwrapped(cell)
    if isinstance(cell, str) or cell is None or isinstance(cell, dict | list):
        return as_text(decoded(cell))
    return (as_id(cell) or str(cell)) if cell == cell else None


def as_user_id(value: Any) -> str | None:
    """A number that has lost digits keeps an exponent, by which it is refused later."""
    if isinstance(value, str) and value.isdigit():
        return value
    if type(value) is int:
        return str(value)
    # Gnip adds a prefix, and rtweet adds an x to stop rounding.
    user = (cell_text(as_label(value)) or "").removeprefix("id:twitter.com:")
    if user[:1] in "x'" and user[1:].isdigit():
        return user[1:]
    if _THOUSANDS.fullmatch(user):
        return "".join(filter(str.isdigit, user))
    if _FLOAT.fullmatch(user):  # pandas makes floats of ids with gaps.
        number = Decimal(user.replace(",", "."))
        if number >= 2**53 and "e" in user.lower():
            return user
        if number >= 2**53 and number in (Decimal(float(number)), Decimal(repr(float(number)))):
            return as_id(float(number))
        # R writes 100000 as 1e+05, because that is shorter.
        if int(number.as_tuple().exponent) <= 0 or ("e" in user and len(user) <= number.adjusted() < 11):
            return f"{number:.0f}"
    return user or None


def as_username(value: Any) -> str | None:
    name = as_label(value)
    return name and name.removeprefix("@").lower() if name not in _MISSING else None


def as_tweet_id(value: Any) -> str | None:
    found = as_id(unwrapped(value))
    return found and found.removeprefix("tag:search.twitter.com,2005:")  # Gnip adds this prefix.


def numbers_in(value: Any) -> list[Any]:
    """The items of nested lists, or the numbers of a cell such as ``-87.6,41.9`` or ``c(-87.6, 41.9)``."""
    if isinstance(value, list):
        numbers = []
        for item in value:
            if isinstance(item, list):
                numbers += numbers_in(item)
            else:
                numbers.append(item if isinstance(item, float) else unwrapped(item))
        return numbers
    if isinstance(value, str) and ("[" in value or not _WORD.search(value)):
        return _NUMBER.findall(value)
    return []


def as_degrees(value: Any) -> Any:
    """One coordinate, which a spreadsheet may have written with a decimal comma or a typeset minus."""
    return value.translate(_PLAIN_MARKS) if isinstance(value, str) else unwrapped(value)


def as_point(pair: list[Any]) -> Point | None:
    """A pair with the longitude first. Clients without a fix send (0, 0), which is no point."""
    try:
        longitude, latitude = map(float, pair)
    except (TypeError, ValueError, OverflowError):
        return None
    valid = abs(latitude) <= 90 and abs(longitude) <= 180 and (latitude or longitude)
    return (latitude, longitude) if valid else None


def box_around(longitudes: list[Any], latitudes: list[Any]) -> Box | None:
    try:
        across, up = sorted(map(float, longitudes)), sorted(map(float, latitudes))
        box = west, south, east, north = across[0], up[0], across[-1], up[-1]
    except (IndexError, TypeError, ValueError, OverflowError):
        return None
    return box if -180 <= west <= east <= 180 and -90 <= south <= north <= 90 and any(box) else None
