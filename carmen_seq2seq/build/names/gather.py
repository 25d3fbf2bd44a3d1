"""Read every source, in order, into one body of knowledge."""

import logging
import zlib
from collections import Counter
from collections.abc import Collection
from pathlib import Path

from carmen_seq2seq.build.names import (
    addresses,
    alternates,
    geonames,
    indonesia,
    japan,
    listed,
    seats,
    translations,
    united_states,
)
from carmen_seq2seq.build.names.examples import add_examples
from carmen_seq2seq.build.names.knowledge import Knowledge, NamedPlace
from carmen_seq2seq.build.names.languages import COUNTED, everyday_frequencies
from carmen_seq2seq.build.names.registry import Registry
from carmen_seq2seq.build.names.vocabulary import Vocabulary
from carmen_seq2seq.text import unaccent

HELD_BACK_ONE_IN = 50
HELD_BACK_POPULATION = 5000


def gather(countries: Collection[str], cldr: Path | None) -> Knowledge:
    """What the generator draws on. It needs the built index, and none of the build's downloads."""
    knowledge = gather_names(countries, cldr)
    add_examples(knowledge)
    return knowledge


def gather_names(countries: Collection[str], cldr: Path | None) -> Knowledge:
    """What people call the gazetteer's places, and the places of the word lists."""
    registry = Registry(countries)
    geonames.add_entries(registry)
    seats.join_regions(registry)
    alternates.drop_borrowed_names(registry)
    if "US" in countries:
        united_states.add_area_codes(registry)
    translations.add_countries(registry)
    translations.add_former_countries(registry)
    translations.add_zone_cities(registry)
    translations.add_subdivisions(registry, cldr)
    if "ID" in countries:
        indonesia.add_districts(registry)
    if "JP" in countries:
        japan.add_municipalities(registry)
    conventions = addresses.add_addresses(registry)
    translations.drop_designators(registry)
    seats.share_county_names(registry)
    alternates.plain_romanisations(registry)
    listed.add_nicknames(registry)
    listed.add_aliases(registry)
    listed.add_parts(registry)
    listed.add_postcodes(registry, conventions)
    for row in dict.fromkeys(registry.unmatched):
        logging.getLogger(__name__).info("a word list names no known place: %s", " ".join(filter(None, row)))

    vocabulary = Vocabulary(registry.named_places)
    held_back = _to_hold_back(registry)
    for named in registry.named_places:
        named.weight = max(round(float(named.weight), 1), 0.1)
        named.nick_odds = round(named.nick_odds, 3)
    languages = sorted(COUNTED & {"en", *(registry.language[code] for code in registry.nations)})
    return Knowledge(
        registry.named_places,
        conventions,
        words={language: vocabulary.words(language) for language in languages},
        everyday=vocabulary.everyday(),
        phrases=vocabulary.phrases(),
        held_back=[(name, town.country) for town, name in held_back.items()],
    )


def _to_hold_back(registry: Registry) -> dict[NamedPlace, str]:
    """Small towns whose names nothing else has, chosen by a hash so that new sources keep the choice."""
    uses = Counter(name for named in registry.named_places for name in set(map(unaccent, named.names())))
    referred_to = {named.city for named in registry.named_places}
    held_back = {}
    for town, people in registry.population.items():
        name = next(iter(town.main))
        if (
            town.kind == "town"
            and people < HELD_BACK_POPULATION
            and zlib.crc32(name.encode()) % HELD_BACK_ONE_IN == 0
            and all(uses[unaccent(spelling)] == 1 for spelling in town.names())
            and not (town.nick or town in referred_to or name in everyday_frequencies())
        ):
            held_back[town] = name
    return held_back
