"""The build's step that makes the index of names."""

import gc
import re
from importlib import metadata
from pathlib import Path

from carmen_seq2seq.build.gazetteer import sources
from carmen_seq2seq.build.names import airports, postal_table
from carmen_seq2seq.build.names.gather import gather_names
from carmen_seq2seq.build.names.index import draft_of, finished
from carmen_seq2seq.build.names.organisations import add_organisations
from carmen_seq2seq.build.names.postal import add_postal_data
from carmen_seq2seq.build.names.vocabulary import word_users
from carmen_seq2seq.build.sources import Source
from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.lookup.names import FILE
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.resources import write_arrays

CLDR = Source(
    "apt",
    "unicode-cldr-core",
    "41-0.1",
    "usr/share/unicode/cldr/common/subdivisions/*.xml",
    "b6237dc58e715c91d9a50b3b7ec7c81f7ce3ac759761aad91bb44eafd2fd6e22",
)
SOURCES = [sources.TOWNS, sources.DIVISIONS, sources.COUNTRIES, CLDR, postal_table.SOURCE, airports.SOURCE]
_PIN = re.compile(r"([\w-]+)==([\w.]+); extra == .build.")


def build(folder: Path) -> None:
    _check_libraries()
    gc.disable()  # Millions of small objects live to the end, and the collector would only look them over.
    try:
        codes = {country.country_code for country in gazetteer().at_level("country")}
        knowledge = gather_names(codes, CLDR.files()[0].parents[1])
        draft, words = draft_of(knowledge), word_users()
        add_postal_data(draft, knowledge, words)
        add_organisations(draft, words)
        airports.add_airports(draft, words)
        write_arrays(folder / FILE, finished(draft, knowledge))
    finally:
        gc.enable()


def _check_libraries() -> None:
    """Some libraries' data is read through their code, so the `build` extra pins their versions."""
    pinned = {pin.groups() for pin in map(_PIN.fullmatch, metadata.requires("carmen-seq2seq") or ()) if pin}
    if missing := pinned - {(each.name.lower(), each.version) for each in metadata.distributions()}:
        wanted = ", ".join(sorted(map(" ".join, missing)))
        raise Seq2SeqError(f'the index of names is built from {wanted}: pip install -e ".[build]"')
