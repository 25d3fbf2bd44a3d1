"""Countries as users give them in options and in their own columns."""

import re
from collections.abc import Iterable
from functools import lru_cache

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.lookup.names import Role, places_called
from carmen_seq2seq.places.gazetteer import COUNTRY, Entry, gazetteer
from carmen_seq2seq.text import normalise


@lru_cache(maxsize=4096)
def country_called(written: str) -> Entry | None:
    """The country with this ISO code, of two or three letters, or with this name in any language."""
    places = gazetteer()
    if country := places.country(written.strip().upper()):
        return country
    rows = places_called(normalise(written), Role.OWN, Role.OTHER, Role.CODE)
    return next((places.entry(row) for row in rows if places.level[row] == COUNTRY), None)


def country_codes(prefer: object) -> tuple[str, ...]:
    """The codes of one country, of several parted by commas, or of a collection. Raises if one is unknown."""
    several = re.split("[,;]", prefer) if isinstance(prefer, str) else prefer
    codes = set()
    for written in several if isinstance(several, Iterable) else [several]:
        if not (country := isinstance(written, str) and country_called(written)):
            raise OptionError(f"prefer takes country codes, such as 'GB' or ['GB', 'IE'], not {written!r}")
        codes.add(country.country_code)
    return tuple(sorted(codes))
