"""Coordinates typed into a profile, as phone apps and people write them."""

import re

_DECIMAL = re.compile(
    r"(?<![\w.+-])([+-]?\d{1,2}\.\d+)(°?) ?([,;/ ]) ?(?:(?:lon|lng|long|longitude)\W{0,2}?)?"
    r"([+-]?\d{1,3}\.\d+)(?!\w|\.\d)"
)
_DECIMAL_COMMAS = re.compile(r"(?<![\w,.+-])([+-]?\d{1,2},\d{4,})[,;/ ] ?([+-]?\d{1,3},\d{4,})(?![\w,])")
_NUMBER = r"(?<![\d.])(\d{1,3}(?:[.,]\d+)?) ?"
_ANGLE = rf"{_NUMBER}(?:[°o˚] ?)?(?:{_NUMBER}['′]? ?)?(?:{_NUMBER}(?:[\"”]|['′]{{2}})? ?)?"
_SUFFIXED = re.compile(rf"(?<![\w.]){_ANGLE}([ns])\W{{0,3}}{_ANGLE}([ew])(?![a-z])")
_PREFIXED = re.compile(rf"(?<![a-z])([ns]) ?{_ANGLE}[,;/]? ?([ew]) ?{_ANGLE}")
_SIGNED = re.compile(rf"(?<![\w.])([+-]?)(?=\d+°){_ANGLE}[,;/ ] ?([+-]?)(?=\d+°){_ANGLE}$")
_MAY_HOLD_ONE = re.compile(r"\d(?:[.,]\d| ?[°o˚])")


def parse_coordinates(text: str) -> tuple[float, float] | None:
    """The latitude and longitude in a normalised text, if it has a valid pair."""
    if not _MAY_HOLD_ONE.search(text):
        return None
    text = text.replace("−", "-")
    if found := _SUFFIXED.search(text):
        parts = found.groups()
        point = _degrees(parts[3], *parts[:3]), _degrees(parts[7], *parts[4:7])
    elif found := _PREFIXED.search(text) or _SIGNED.search(text):
        parts = found.groups()
        point = _degrees(*parts[:4]), _degrees(*parts[4:])
    elif (found := _DECIMAL.search(text)) and _is_no_date_or_price(found):
        point = float(found[1]), float(found[4])
    elif found := _DECIMAL_COMMAS.search(text):
        point = _degrees("", found[1]), _degrees("", found[2])
    else:
        return None
    return point if abs(point[0]) <= 90 and abs(point[1]) <= 180 else None


def _is_no_date_or_price(found: re.Match[str]) -> bool:
    """Short decimals are also dates, prices and radio frequencies, so they count only on their own."""
    decimals = min(len(found[group].partition(".")[2]) for group in (1, 4))
    if decimals >= 3 or found[2]:
        return True
    rest = found.string[: found.start()] + found.string[found.end() :]
    labelled = re.fullmatch(r"\W*(?:(üt|ut|iphone|gps|geo|lat|latitude)\W*)?", rest)
    return bool(labelled and (labelled[1] or found[3] == "," or found[4].startswith("-")))


def _degrees(side: str, degrees: str, minutes: str | None = None, seconds: str | None = None) -> float:
    whole, sixtieths, fine = (float((part or "0").replace(",", ".")) for part in (degrees, minutes, seconds))
    if sixtieths >= 60 or fine >= 60:
        return float("inf")
    return (whole + sixtieths / 60 + fine / 3600) * (-1 if side in ("s", "w", "-") else 1)
