"""The one record for a place. A field that is declared here reaches JSON, tables, pandas and Spark."""

from dataclasses import dataclass, fields
from typing import Literal, get_args

Level = Literal["country", "admin", "county", "city"]


@dataclass(frozen=True, slots=True)
class Match:
    """A place of GeoNames, and how sure we are of it.

    Names below the match's level are None, but an admin that is one county gives that county too.
    `confidence` is that of its own level; `admin_confidence` is None where the match has no admin.
    """

    id: int
    level: Level
    city: str | None
    county: str | None
    state: str | None
    country: str
    country_code: str
    latitude: float | None
    longitude: float | None
    confidence: float
    country_confidence: float
    admin_confidence: float | None
    country_iso3: str | None = None
    state_iso: str | None = None
    """ISO 3166-2, such as "US-IL". None where ISO divides the country otherwise than GeoNames does."""
    state_id: int | None = None
    county_id: int | None = None
    county_fips: str | None = None
    """Five digits, in the United States and its territories."""
    timezone: str | None = None
    """IANA's name. None for a place that spans several zones."""
    population: int | None = None
    """Of the place itself. None where no source counts its people."""
    continent: str | None = None
    """Its country's, as GeoNames has it, such as "North America"."""
    county_code: str | None = None
    """ISO 3166-2, such as "ES-SE", or in the United Kingdom the GSS code."""
    metro: str | None = None
    """The title of a US metropolitan or micropolitan area, such as "Chicago-Naperville-Elgin, IL-IN"."""
    metro_code: str | None = None
    """The five digits of that core-based statistical area (CBSA)."""

    @property
    def full_name(self) -> str:
        """Such as "Chicago, Illinois, United States"."""
        own = self.county if self.level == "county" else self.city
        return ", ".join(filter(None, (own, self.state, self.country)))

    def confidence_in(self, level: Level) -> float | None:
        """The confidence in the part of this match that is at `level`. A city's county shares the city's."""
        if level == "country":
            return self.country_confidence
        return self.admin_confidence if level == "admin" else self.confidence


def _value_type(annotation: object) -> type:
    options = get_args(annotation) or (annotation,)
    return next((kind for kind in (int, float) if kind in options), str)


FIELD_TYPES = {field.name: _value_type(field.type) for field in fields(Match)}
"""Whether each field holds an int, a float or a str, for formats with typed columns."""
