"""How a collection's figures were made: as a table, and as a paragraph for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from carmen_seq2seq import __version__
from carmen_seq2seq.lookup.written import region_called
from carmen_seq2seq.reports.accuracy import accuracy_in_words
from carmen_seq2seq.reports.collection import Figures, percent
from carmen_seq2seq.reports.tables import Table

REFERENCES = (
    "GeoNames. The GeoNames geographical database. https://www.geonames.org (CC BY 4.0).",
    "Jingyu Zhang, Alexandra DeLucia and Mark Dredze. 2022. Changes in Tweet Geolocation over Time: A Study "
    "with Carmen 2.0. In Proceedings of the Eighth Workshop on Noisy User-generated Text (W-NUT 2022), 1–14. "
    "https://aclanthology.org/2022.wnut-1.1",
    "Jingyu Zhang, Alexandra DeLucia, Chenyu Zhang and Mark Dredze. 2023. Geo-Seq2seq: Twitter User "
    "Geolocation on Noisy Data through Sequence to Sequence Learning. In Findings of the Association for "
    "Computational Linguistics: ACL 2023, 4778–4794. https://aclanthology.org/2023.findings-acl.294",
)
_NAMED_INPUTS = 10


@dataclass(frozen=True)
class Provenance:
    """`paths` are the inputs as they were named, and `options` the command's, by their names in Python.

    Only the last part of a path is shown, because a page is shared and a path may hold a person's name.
    """

    paths: Sequence[str]
    files: int
    options: Mapping[str, Any]
    settled_months: int

    def table(self) -> Table:
        names = ["standard input" if path == "-" else Path(path).absolute().name for path in self.paths]
        inputs = ", ".join(names[:_NAMED_INPUTS]) + (", ..." if names[_NAMED_INPUTS:] else "")
        model, overrides = self.options["model"], self.options["overrides"]
        options = {
            **self.options,
            "model": model and Path(model).name,
            "overrides": overrides
            and f"{overrides.path.name if overrides.path else ''} ({overrides.digest})",
        }
        given = [
            f"--{name.replace('_', '-')} {value}"
            for name, values in options.items()
            for value in (values if isinstance(values, tuple | list) else [values])
            if value is not None
        ]
        facts = {
            "Version": f"carmen-seq2seq {__version__}",
            "Date": f"{datetime.now(timezone.utc):%Y-%m-%d %H:%M} UTC",
            "Inputs": f"{inputs} (files: {self.files:,})",
            "Options": " ".join(given),
        }
        return Table([{"Item": item, "Value": value} for item, value in facts.items()])

    def methods(self, figures: Figures) -> str:
        options, records, users = self.options, figures["records"], figures["users"]
        uses_geotags = options["use"] == "best" and (figures["with_gps"] or figures["with_place"])
        overridden = len(options["overrides"].places) if options["overrides"] else 0
        model = f"the model {Path(options['model']).name}" if options["model"] else "its own model"
        sentences = [
            f"We located {records:,} records{f' from {users:,} accounts' if users else ''} with "
            f"carmen-seq2seq {__version__}, which extends Carmen (Zhang et al., 2022) and applies the method "
            f"of Geo-Seq2seq (Zhang et al., 2023) with {model}.",
            "Places and their identifiers are those of the GeoNames gazetteer.",
            "Each record was located by its GPS point, else by its tagged place, else by its author's "
            "self-reported location."
            if uses_geotags
            else "Each record was located by its self-reported location alone.",
            "Self-reported text was given the most specific place (city, county, state or country) with a "
            f"confidence of at least {options['min_confidence']:g}.",
            options["prefer_column"]
            and "Ambiguous names were settled in favour of each record's own country or state.",
            options["prefer"]
            and f"Ambiguous names were {'otherwise ' if options['prefer_column'] else ''}settled "
            f"in favour of {_listed(options['prefer'], 'and')}.",
            options["within"]
            and f"Self-reported text was given only places in {_listed(options['within'], 'or')}.",
            options["min_population"]
            and f"A place of fewer than {options['min_population']:,} people was replaced by the smallest "
            "region around it that has as many.",
            overridden and f"We set the answer to {overridden:,} text{'s' * (overridden > 1)} ourselves.",
            records
            and f"This located {figures['located']:,} records ({percent(figures['located'], records)}).",
            users and self._homes(figures, bool(uses_geotags)),
            users
            and options["per"]
            and f"An account counted at its home, once in each {options['per']} in which it had a record.",
            _populations({country["country_code"] for country in figures["countries"]}),
            figures["accuracy"] and accuracy_in_words(figures),
        ]
        return " ".join(sentence for sentence in sentences if sentence)

    def _homes(self, figures: Figures, uses_geotags: bool) -> str:
        rule = "An account's home is the place that its profile named in the most calendar months."
        if uses_geotags:
            rule += (
                " The place of its geotags in the most months was used instead if the profile named no "
                f"place, or if that place was seen in at least {self.settled_months} months and either lay "
                "inside the profile's place, or lay elsewhere and was seen in more than half of the "
                "account's active months."
            )
        homes = figures["users_located"]
        return f"{rule} This gave a home to {homes:,} accounts ({percent(homes, figures['users'])})."


def _populations(country_codes: set[str]) -> str:
    """The sources behind the rates per head, in the countries that the collection has."""
    sources = [
        "US" in country_codes
        and "for the United States, its states and counties, the Census Bureau's estimates for July 2025, "
        "with the metro areas (CBSAs) of July 2023",
        "GB" in country_codes
        and "for British counties, the Office for National Statistics' figures for 2020",
        country_codes - {"US"}
        and "for states and counties elsewhere, Wikidata as of 2020, which holds censuses of various years, "
        "or else WorldPop 2020 or GeoNames",
        "for towns and countries otherwise, GeoNames, whose counts are of no one year",
    ]
    given = "; ".join(source for source in sources if isinstance(source, str))
    return f"Rates per head rest on these populations: {given}." if country_codes else ""


def _listed(codes: Sequence[str], conjunction: str) -> str:
    """Countries and states by name. A state's has a comma, so semicolons part them."""
    *names, last = (region.full_name for region in map(region_called, codes) if region)
    return f"{'; '.join(names)} {conjunction} {last}" if names else last
