"""The time of a tweet, from the spellings that cannot be misread."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone
from email.utils import parsedate_to_datetime
from functools import lru_cache
from typing import Any

from carmen_seq2seq.tweets.tweet import as_year, days_since_1970, unwrapped

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_ISO = re.compile(
    r"(\d{4})[-/](\d\d)[-/](\d\d)"
    r"(?:[T ](\d\d?):(\d\d)(?::(\d\d))?(?:\.\d+)? ?(?:Z|UTC|([-+]\d\d):?(\d\d)?)?)?"
)
_API_V1_LENGTH = len("Wed Oct 10 20:19:24 +0000 2018")


def as_time(value: Any) -> datetime | None:
    """A time in UTC, to the second, from ISO 8601, API v1.1's spelling, Unix time or a spreadsheet's day.

    A time without a zone is taken as UTC. A date such as 10/11/2018 has two readings, and gives None.
    """
    value = unwrapped(value)
    if (days := days_since_1970(value)) is not None:
        return EPOCH + timedelta(seconds=int(days * 86_400 + 0.0005))
    with suppress(ValueError, OverflowError, IndexError):
        if found := _ISO.fullmatch(text := str(value).strip()):
            year, month, day, hour, minute, second = (int(part or 0) for part in found.groups()[:6])
            hours = found[7] or "+0"
            offset = timedelta(hours=int(hours), minutes=int(hours[0] + (found[8] or "0")))
            return datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc) - offset
        time = parsedate_to_datetime(text)
        return time.replace(tzinfo=time.tzinfo or timezone.utc).astimezone(timezone.utc)
    return None


def as_day(value: Any) -> int | None:
    """The date as it is written, in days since 1970. If only the year is clear, that year's first day."""
    if isinstance(value, str):
        # Without the time of day there are few distinct values, and each is parsed once.
        if value[4:5] == "-":
            return _day_of_text(value[:10])
        if len(value) == _API_V1_LENGTH and value[13] == ":":
            return _day_of_v1(value[4:10] + value[25:])
    return _day(value) if value else None


def _day(value: Any) -> int | None:
    if time := as_time(value):
        return (time - EPOCH).days
    year = as_year(value)
    return year and (date(year, 1, 1) - EPOCH.date()).days


_day_of_text = lru_cache(1 << 14)(_day)


@lru_cache(1 << 14)
def _day_of_v1(month_day_year: str) -> int | None:
    return _day(f"{month_day_year} 00:00:00")
