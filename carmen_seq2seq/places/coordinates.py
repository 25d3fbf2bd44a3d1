"""Coordinates typed into a profile, as phone apps and people write them."""

import re
from typing import NamedTuple

_DECIMAL = re.compile(
    r"(?<![\w.+-])([+-]?\d{1,2}\.\d+)(°?) ?([,;/ ]) ?(?:(?:lon|lng|long|longitude)\W{0,2}?)?"
    r"([+-]?\d{1,3}\.\d+)(?!\w|\.\d)"
)
_DECIMAL_COMMAS = re.compile(r"(?<![\w,.+-])([+-]?\d{1,2},\d{4,})[,;/ ] ?([+-]?\d{1,3},\d{4,})(?![\w,])")
_NUMBER = r"(?<![\d.])(\d{1,3}(?:[.,]\d+)?) ?"
_ANGLE = rf"{_NUMBER}(?:[°o˚] ?)?(?:{_NUMBER}['′]? ?)?(?:{_NUMBER}(?:[\"”]|['′]{{2}})? ?)?"
_SUFFIXED = rf"(?<![\w.]){_ANGLE}([ns])\W{{0,3}}{_ANGLE}([ew])(?![a-z])"
_PREFIXED = rf"(?<![a-z])([ns]) ?{_ANGLE}[,;/]? ?([ew]) ?{_ANGLE}"
_SIGNED = rf"(?<![\w.])([+-]?)(?=\d+°){_ANGLE}[,;/ ] ?([+-]?)(?=\d+°){_ANGLE}$"
"""These three are slow to compile, which is left to their first use."""
_LABEL = re.compile(r"\W*(?:(üt|ut|iphone|gps|geo|lat|latitude)\W*)?")
_DAY, _MONTH = r"(?:0?[1-9]|[12]\d|3[01])", r"(?:0?[1-9]|1[0-2])"
_DATE = re.compile(rf"{_DAY}\.(?=\d\d){_MONTH}|{_MONTH}\.(?=\d\d){_DAY}")
_TIME = re.compile(r"(?:[01]?\d|2[0-4])\.[0-5][05]")
_ROUND_THOUSANDS = re.compile(r"\d+\.\d00")
_MAY_HOLD_ONE = re.compile(r"\d(?:[.,]\d| ?[°o˚])")


class TypedPoint(NamedTuple):
    latitude: float
    longitude: float
    rest: str
    """The text around the coordinates, or nothing if that is only a label."""
    is_clear: bool
    """Whether the numbers can only be coordinates. Others count where a name beside them agrees."""


def find_coordinates(text: str) -> TypedPoint | None:
    """The latitude and longitude in a normalised text, if it has a valid pair."""
    if not _MAY_HOLD_ONE.search(text):
        return None
    text, is_clear = text.replace("−", "-"), True
    if found := re.search(_SUFFIXED, text):
        parts = found.groups()
        latitude, longitude = _degrees(parts[3], *parts[:3]), _degrees(parts[7], *parts[4:7])
    elif found := re.search(_PREFIXED, text) or re.search(_SIGNED, text):
        parts = found.groups()
        latitude, longitude = _degrees(*parts[:4]), _degrees(*parts[4:])
    elif found := _DECIMAL.search(text):
        latitude, longitude, is_clear = float(found[1]), float(found[4]), _is_no_other_number(found)
    elif found := _DECIMAL_COMMAS.search(text):
        latitude, longitude = _degrees("", found[1]), _degrees("", found[2])
    else:
        return None
    if abs(latitude) > 90 or abs(longitude) > 180:
        return None
    rest = _rest(found)
    return TypedPoint(latitude, longitude, "" if _LABEL.fullmatch(rest) else rest, is_clear)


def _rest(found: re.Match[str]) -> str:
    return f"{found.string[: found.start()].rstrip()} {found.string[found.end() :].lstrip()}".strip()


def _is_no_other_number(found: re.Match[str]) -> bool:
    """Short decimals are also dates, times, prices, thousands and radio frequencies."""
    numbers, label = (found[1], found[4]), _LABEL.fullmatch(_rest(found))
    decimals = min(len(number.partition(".")[2]) for number in numbers)
    is_signed = "-" in found[1] + found[4]
    if decimals > 3 or found[2] or (label and label[1]) or (is_signed and (label or decimals == 3)):
        return True
    if not label or all(_ROUND_THOUSANDS.fullmatch(number) for number in numbers):
        return False
    is_pair_of_times = any(all(map(pattern.fullmatch, numbers)) for pattern in (_DATE, _TIME))
    return decimals == 3 or (found[3] == "," and not is_pair_of_times)


def _degrees(side: str, degrees: str, minutes: str | None = None, seconds: str | None = None) -> float:
    whole, sixtieths, fine = (float((part or "0").replace(",", ".")) for part in (degrees, minutes, seconds))
    if sixtieths >= 60 or fine >= 60:
        return float("inf")
    return (whole + sixtieths / 60 + fine / 3600) * (-1 if side in ("s", "w", "-") else 1)
