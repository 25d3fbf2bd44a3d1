"""A table of texts and their true places."""

import math
import re
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.column_names import column_key, find_column
from carmen_seq2seq.files.tables import read_rows
from carmen_seq2seq.lookup.written import NOWHERE, region_called, state_called
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.profile_columns import TEXT_COLUMNS
from carmen_seq2seq.scoring.examples import Answer, Example, truth_of
from carmen_seq2seq.tweets.times import year_and_day

_ID = ("geonames_id", "geonameid")
_COUNTRY = ("country_code", "country")
LABEL_COLUMNS = (*_COUNTRY, *_ID)
_COLUMNS = {
    "id": _ID,
    "country": _COUNTRY,
    "admin": ("admin", "state_code", "state"),
    "lat": ("lat", "latitude"),
    "lon": ("lon", "lng", "long", "longitude"),
    "language": ("lang", "language"),
    "year": ("year",),
}
_MISSING = ("", "na", "n/a", "nan", "null", "none", "#n/a")
_CODE = re.compile(r"[A-Z]{1,3}|[A-Z]*\d[A-Z\d]*")


def read_labelled(path: Path, header: Sequence[str], column: str | None = None) -> Iterator[Example]:
    """The examples of a CSV or TSV file that has `header`. A faulty row raises `InputError`."""
    texts = [column] if column else [name for name in TEXT_COLUMNS if find_column(header, [name]) is not None]
    if len(texts) > 1:
        raise InputError(
            f"{path}: the text could be in {' or '.join(map(repr, texts))}: choose with --column"
        )
    found = {role: find_column(header, names) for role, names in _COLUMNS.items()}
    texts = texts or list(TEXT_COLUMNS)
    for line, row in read_rows(path, (texts, LABEL_COLUMNS)):
        cells = {role: "" if at is None else row[column_key(header[at])] for role, at in found.items()}
        try:
            truth = _truth(cells)
        except InputError as fault:
            raise InputError(f"{path}:{line}: {fault}") from None
        language = _given(cells["language"]).lower() or None
        yield Example(row[texts[0]], truth, language, year_and_day(cells["year"])[0])


def _given(cell: str) -> str:
    return "" if cell.lower() in _MISSING or cell in NOWHERE else cell


def _truth(cells: Mapping[str, str]) -> Answer | None:
    latitude, longitude = _degrees(cells["lat"], "latitude", 90), _degrees(cells["lon"], "longitude", 180)
    if math.isnan(latitude) != math.isnan(longitude):
        raise InputError("give both a latitude and a longitude, or neither")
    if written := _given(cells["id"]):
        place = written.removesuffix(".0")
        if not (place.isdecimal() and len(place) < 12 and int(place) in gazetteer()):
            raise InputError(f"{written!r} is not the GeoNames id of an entry in the gazetteer")
        return truth_of(int(place), latitude, longitude)
    if cells["country"] in NOWHERE or (cells["id"] in NOWHERE and not cells["country"]):
        return None
    if not cells["country"]:
        raise InputError("the row has no label: give a country, or - for text that names no place")
    if (region := region_called(cells["country"])) is None:
        raise InputError(
            f"{cells['country']!r} is not a country: give its two-letter code, or - for no place"
        )
    admin = _admin(region.country_code, cells["admin"]) or region.state_code
    return Answer(region.country_code, admin, None, latitude, longitude)


def _admin(country: str, written: str) -> str | None:
    if written and (state := state_called(written, country)):
        return state.state_code
    if not _given(written):
        return None
    if not _CODE.fullmatch(written.upper()):
        raise InputError(f"{country} has no first-level division called {written!r}: give its GeoNames code")
    return written.upper()  # GeoNames has divisions that the database lacks. No answer can match them.


def _degrees(written: str, name: str, limit: int) -> float:
    if not _given(written):
        return math.nan
    try:
        degrees = float(written.replace(",", ".").replace("−", "-"))
    except ValueError:
        degrees = math.nan
    if not abs(degrees) <= limit:
        raise InputError(f"{written!r} is not a {name}: give degrees from -{limit} to {limit}")
    return degrees
