"""One date or time, in any spelling. Nothing is filled in: what a value does not say is None."""

import re
from contextlib import suppress
from datetime import date, datetime, timedelta, timezone, tzinfo
from functools import cache, lru_cache
from typing import Any, NamedTuple

from carmen_seq2seq.tweets.values import decoded, unwrapped

ORDERS = ("dmy", "mdy", "ymd")
"""The ways to read a date such as 10/11/12."""
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_DAY = 86_400
_UTC_ENDS = ("Z", "+00:00", "UTC")
_NUMBERS = re.compile(r"(?<![\d:])(\d\d?)([-/. ]) ?(\d\d?)\2 ?(\d{4}|\d\d)(?![\d:])")
_CLOCK = re.compile(
    r"(?<!\d)([01]?\d|2[0-3])(?::([0-5]\d)(?::([0-5]\d)(?:[.,]\d+)?)?|(?=\s*[ap]\.?m\b))"
    r"(?:\s*([ap])\.?m\b\.?)?",
    re.I,
)
# dateutil turns the sign of "GMT+1" round, and stops at a zone's name that is added in brackets.
_AROUND_OFFSET = re.compile(r"(?:GMT|UTC)(?=[-+]\d)|[(\[]\D*[)\]]$")
# X and Nitter show a dot or a dash between the date and the time, and SAS writes a colon.
_BESIDE_CLOCK = re.compile(r" [·-] |:(?=00:00)")
_ZONE_NAME = re.compile(r"(?<=00:00) +([^\W\d_][^\d+-]*?)(?: ([-+]\d{4})$|(?= \d{4}$)|$)")
_IANA_NAME = re.compile(r" *[(\[]?([A-Za-z]+/[\w/+-]+)[)\]]?(?: [-+]\d{4}$)?")
"""Straight after the clock. It overrules the offset that `with_offset` adds."""
_API_TIME = re.compile(
    r"(?:(?P<day>\d{4}-\d\d-\d\d)T|[A-Z][a-z]{2} (?P<month>[A-Z][a-z]{2} \d\d ))"
    r"(?:[01]\d|2[0-3]):[0-5]\d:[0-5]\d(?(day)(?:\.\d+)?(?:Z|\+00:00)| \+0000 (?P<year>\d{4}))",
    re.ASCII,
)
_MONTH_NAMES = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec"
_MONTHS = {f"{name} ": f"{number:02}" for number, name in enumerate(_MONTH_NAMES.split(), 1)}
_CJK_UNITS = str.maketrans("年月日", "-- ")


class _Time(NamedTuple):
    """`seconds` count from 1970. They are in UTC, unless the value names a zone that cannot be told."""

    year: int | None = None
    seconds: int | None = None
    is_utc: bool = True


def year_and_day(value: Any, order: str | None = None) -> tuple[int | None, int | None]:
    """The day is in UTC, counted from 1970. Without an `order`, a date such as 25/03/2018 has only a year."""
    if isinstance(value, str):
        # Without the time of day, the APIs' spellings have few distinct values, and each is parsed once.
        if value[19:26] == " +0000 ":
            return _of_api_date(value[4:11] + value[26:])
        if value[4:5] == "-" == value[7:8] and (value[13::3] == "::" or value.endswith(_UTC_ENDS)):
            return _of_api_date(value[:10])
        hour, _, rest = value.partition(":")
        if not rest:
            return _of_date(value, order)
        if found := _of_hour(hour, rest.lstrip("0123456789:.,"), order):
            return found
    return _year_and_day(value, order) if value else (None, None)


def _year_and_day(value: Any, order: str | None = None) -> tuple[int | None, int | None]:
    year, seconds, _ = _read(value, order)
    return (year, None) if seconds is None else _of_day(seconds // _DAY)


_of_date = lru_cache(1 << 14)(_year_and_day)


@lru_cache(1 << 14)
def _of_api_date(text: str) -> tuple[int | None, int | None]:
    """For 2018-10-10 and Oct 10 2018, which need not wait for dateutil."""
    with suppress(ValueError):
        day = date.fromisoformat(
            f"{text[7:]}-{_MONTHS[text[:4]]}-{text[4:6]}" if text[:4] in _MONTHS else text
        )
        if 1900 <= day.year <= 2100:
            return day.year, (day - _EPOCH.date()).days
    return _year_and_day(text)


@lru_cache(1 << 16)
def _of_hour(start: str, end: str, order: str | None) -> tuple[int | None, int | None] | None:
    """The same for a time without its minutes. None where a zone such as India's makes them matter."""
    first, last = (_year_and_day(f"{start}:{minutes}{end}", order) for minutes in ("00", "59"))
    return first if first == last and first[0] else None


@lru_cache(1 << 14)
def _of_day(day: int) -> tuple[int, int]:
    return (_EPOCH + timedelta(day)).year, day


def as_time(value: Any, order: str | None = None) -> datetime | None:
    """A time in UTC, to the second. One without a zone is taken as UTC."""
    _, seconds, is_utc = _read(value, order)
    return _EPOCH + timedelta(seconds=seconds) if is_utc and seconds is not None else None


def iso_time(value: Any, order: str | None = None) -> str | None:
    """`as_time` in ISO 8601. `order` is for a date that has more than one reading."""
    # The APIs' spellings have few distinct days, and their clock needs no arithmetic.
    found = _API_TIME.fullmatch(value) if isinstance(value, str) else None
    if found and (day := _iso_day(found["day"] or found["month"] + found["year"])):
        return f"{day}T{value[11:19]}Z"
    orders = orders_of(value)
    time = as_time(value, min(orders) if len(orders) == 1 else order) if value else None
    return time.isoformat().replace("+00:00", "Z") if time else None


@lru_cache(1 << 14)
def _iso_day(text: str) -> str | None:
    day = _of_api_date(text)[1]
    return None if day is None else (_EPOCH + timedelta(day)).date().isoformat()


def with_offset(time: Any, offset: Any) -> Any:
    """Add to a time that ends in a zone's name an offset, such as -0800, that tells which zone that is."""
    try:
        return f"{time} {int(offset):+05}" if isinstance(time, str) and time[-1:].isalpha() else time
    except (TypeError, ValueError, OverflowError):
        return time


def orders_of(value: Any) -> frozenset[str]:
    """The orders in which a date such as 25/03/2018 can be read. Any other value has none."""
    found = _NUMBERS.search(value) if isinstance(value, str) else None
    return _orders(*found.group(1, 3, 4)) if found else frozenset()


@lru_cache(1 << 14)
def _orders(*numbers: str) -> frozenset[str]:
    return frozenset(_readings(*numbers))


@lru_cache(1 << 14)
def _readings(first: str, second: str, third: str) -> dict[str, date]:
    found = {}
    for order in ORDERS:
        spelling = " ".join(f"%{part}" for part in order).replace("y", "Y" if third[2:] else "y")
        with suppress(ValueError):
            found[order] = datetime.strptime(f"{first} {second} {third}", spelling).date()
    # 28/03/18 could be a day in 2028, but no record is from the future.
    return {order: day for order, day in found.items() if day <= date.today() + timedelta(1)} or found


def _read(value: Any, order: str | None) -> _Time:
    value = decoded(unwrapped(value))
    if isinstance(value, str) and (clock := _CLOCK.search(value)):
        hour = int(clock[1]) % 12 + 12 * (clock[4] in "pP") if clock[4] else int(clock[1])
        named = _IANA_NAME.match(value, clock.end())
        zone = _zones().get(named[1].lower()) if named else None
        rest = value[named.end() if named and zone else clock.end() :]
        year, midnight, is_utc = _of_text(f"{value[: clock.start()]}00:00{rest}", order)
        if midnight is None:
            return _Time(year)
        seconds = midnight + hour * 3600 + int(clock[2] or 0) * 60 + int(clock[3] or 0)
        if zone:  # Summer time may begin during the day, so the offset is that of the time itself.
            seconds = int((_EPOCH + timedelta(seconds=seconds)).replace(tzinfo=zone).timestamp())
        return _Time(year, seconds, is_utc)
    if isinstance(value, str | int | float):
        try:
            number = float(value.replace(",", ".") if isinstance(value, str) else value)
        except (ValueError, OverflowError):
            return _of_text(str(value), order)
        # A spreadsheet's day, or Unix time in any unit from seconds to nanoseconds.
        for since in ((number - 25_569) * _DAY, number, number / 1e3, number / 1e6, number / 1e9):
            if 9_000 * _DAY < since < 30_000 * _DAY:  # This spans the years 1994 to 2052.
                return _Time(None, int(since + 0.0005))
        digits = f"{number:.0f}"
        return _of_text(digits, order) if digits.isdigit() and len(digits) in (4, 8, 14) else _Time()
    return _read(str(value), order) if isinstance(value, date) else _Time()


@lru_cache(1 << 14)
def _of_text(text: str, order: str | None) -> _Time:
    from dateutil.parser import parse

    if len(text) > 100:
        return _Time()
    text = _AROUND_OFFSET.sub("", _BESIDE_CLOCK.sub(" ", text.translate(_CJK_UNITS))).strip()
    if numbers := _NUMBERS.search(text):
        readings = _readings(*numbers.group(1, 3, 4))
        if order not in readings:
            years = {day.year for day in readings.values()}
            return _Time(years.pop() if len(years) == 1 else None)
        text = text.replace(numbers[0], readings[order].isoformat())
    if zone := _ZONE_NAME.search(text):
        text = text.replace(zone[0], "")
    try:
        # dateutil takes what the text lacks from a default, so two defaults show what that is.
        time, other = (
            parse(text, default=datetime(*day), tzinfos=lambda name, offset: offset)
            for day in ((2000, 1, 1), (2004, 3, 3))
        )
        if time != other or not 1900 <= time.year <= 2100:
            return _Time(time.year if time.year == other.year and 1900 <= time.year <= 2100 else None)
        seconds = int(time.replace(tzinfo=time.tzinfo or timezone.utc).timestamp())
    except (ValueError, ArithmeticError):
        return _Time()
    offset = _offset(zone[1], zone[2], time.year) if zone else 0
    return _Time(time.year, seconds - (offset or 0), offset is not None)


def _offset(name: str, near: str | None, year: int) -> int | None:
    """The seconds by which a zone is ahead of UTC. CST is Chicago's and China's; `near` can tell which."""
    offsets = [0] if name.upper() in ("UTC", "GMT", "Z") else _zone_offsets(year).get(name.upper(), [])
    if len(set(offsets)) == 1:
        return offsets[0]
    # Summer time may put an hour between the two.
    close = [offset for offset in offsets if near and abs(offset / 36 - int(near)) <= 100]
    return max(sorted(close), key=close.count, default=None)


@cache
def _zones() -> dict[str, tzinfo]:
    """By IANA's names, in lower case."""
    from zoneinfo import ZoneInfo, available_timezones

    return {name.lower(): ZoneInfo(name) for name in available_timezones()}


@cache
def _zone_offsets(year: int) -> dict[str, list[int]]:
    offsets: dict[str, list[int]] = {}
    for zone in _zones().values():
        for time in (datetime(year, month, day, tzinfo=zone) for month, day in ((1, 1), (7, 1), (12, 31))):
            ahead = time.utcoffset() or timedelta()
            offsets.setdefault(str(time.tzname()).upper(), []).append(int(ahead.total_seconds()))
    return offsets
