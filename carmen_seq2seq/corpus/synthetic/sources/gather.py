"""Read every source, in order, into one body of knowledge."""

import logging
import zlib
from collections import Counter
from pathlib import Path

from carmen_seq2seq.corpus.synthetic.knowledge import Knowledge, Subject
from carmen_seq2seq.corpus.synthetic.sources import (
    addresses,
    geonames,
    indonesia,
    japan,
    listed,
    seats,
    translations,
    united_states,
)
from carmen_seq2seq.corpus.synthetic.sources.gazetteer import Gazetteer
from carmen_seq2seq.corpus.synthetic.sources.languages import COUNTED, everyday_frequencies
from carmen_seq2seq.corpus.synthetic.sources.vocabulary import Vocabulary
from carmen_seq2seq.places.labels import Labels
from carmen_seq2seq.text import unaccent

HELD_BACK_ONE_IN = 50
HELD_BACK_POPULATION = 5000


def gather(labels: Labels, cldr: Path | None) -> Knowledge:
    gazetteer = Gazetteer()
    geonames.add_entries(gazetteer, labels)
    geonames.add_towns(gazetteer, labels)
    seats.join_counties(gazetteer)
    seats.join_admins(gazetteer)
    united_states.add_zip_codes(gazetteer)
    translations.add_countries(gazetteer)
    translations.add_former_countries(gazetteer)
    translations.add_zone_cities(gazetteer)
    translations.add_subdivisions(gazetteer, cldr)
    indonesia.add_districts(gazetteer)
    japan.add_municipalities(gazetteer)
    countries = addresses.add_addresses(gazetteer)
    translations.drop_designators(gazetteer)
    geonames.plain_romanisations(gazetteer)
    geonames.drop_borrowed_names(gazetteer)
    listed.add_nicknames(gazetteer)
    listed.add_aliases(gazetteer)
    listed.add_parts(gazetteer)
    listed.add_postcodes(gazetteer, countries)
    for row in dict.fromkeys(gazetteer.unmatched):
        logging.getLogger(__name__).info("a word list names no known place: %s", " ".join(filter(None, row)))

    # Held-back towns are still here, so that their names are not taught as words either.
    vocabulary = Vocabulary(gazetteer.subjects)
    held_back = _to_hold_back(gazetteer)
    subjects = [subject for subject in gazetteer.subjects if subject not in held_back]
    for subject in subjects:
        subject.weight = max(round(float(subject.weight), 1), 0.1)
        subject.nick_odds = round(subject.nick_odds, 3)
    languages = sorted(COUNTED & set(gazetteer.language.values()))
    return Knowledge(
        subjects,
        countries,
        words={language: vocabulary.words(language) for language in languages},
        everyday=vocabulary.everyday(),
        phrases=vocabulary.phrases(),
        held_back=[(name, town.country) for town, name in held_back.items()],
    )


def _to_hold_back(gazetteer: Gazetteer) -> dict[Subject, str]:
    """Small towns whose names nothing else has, chosen by a hash so that new sources keep the choice."""
    uses = Counter(name for subject in gazetteer.subjects for name in set(map(unaccent, subject.names())))
    referred_to = {subject.city for subject in gazetteer.subjects}
    held_back = {}
    for town, people in gazetteer.population.items():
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
