"""GeoNames' other names for towns. They carry no language, so they are sorted by script and by use."""

import re
from collections import defaultdict

from rapidfuzz import fuzz

from carmen_seq2seq.build.names.knowledge import NamedPlace, Pool
from carmen_seq2seq.build.names.languages import (
    SCRIPTS,
    everyday_frequencies,
    frequencies,
    script_of,
)
from carmen_seq2seq.build.names.registry import SETTLEMENTS, WIDE_COUNTIES, Registry
from carmen_seq2seq.lookup.names import lookup_key
from carmen_seq2seq.text import core_name, name_key, normalise, unaccent

_WIDE_SCRIPTS = ("ARABIC", "CJK", "CYRILLIC", "HANGUL", "THAI")
_MANY_SCRIPTS = ("IN", "LK")
_WELL_TRANSLATED = 25
"""A town with this many names is known abroad."""
_ADDITION = re.compile(
    r"[ -](de|del|de la|la|le|les|am|an|im|in|ob|bei|vor|unter|aan|op|nad|pod|on|upon|under|by|next"
    r"|sur|sous|en|di|sul|al|do|da|dos|das)[ -].*| ?[(,].*"
)
"""What tells a town from its namesakes, and is left off at home: Newcastle (upon Tyne)."""
_ARTICLE = re.compile(r"^(the|el|la|las|los|le|les|o|a|al|city of|ciudad|bad) (?=.{5})|^l'(?=.{5})")


def add_alternates(registry: Registry, town: NamedPlace, alternates: list[str]) -> None:
    main = next(iter(town.main))
    add_short_forms(registry, town, main)
    people, seen = registry.population[town], set(map(lookup_key, town.main))
    most = 80 if people > 2e5 else 30 if people > 5e4 else 14 if people > 4e3 else 6
    for written in sorted(alternates, key=lambda n: (not n[:1].isupper(), n.isascii(), len(n))):
        name = normalise(written)
        if not script_of(written) or len(name) > 40 or (key := lookup_key(name)) in seen:
            continue
        if found := _pool_for(registry, town, written, name, most, len(alternates) >= _WELL_TRANSLATED):
            registry.name(town, found[0], name, found[1])
            seen.add(key)


def add_short_forms(registry: Registry, town: NamedPlace, main: str) -> None:
    """What a place is called at home, without its article or the words that tell it from namesakes."""
    core = core_name(main)
    forms = {_ADDITION.sub("", main): 0.25, _ARTICLE.sub("", main): 0.15}
    if core in unaccent(main) and town.country not in WIDE_COUNTIES:
        forms[core] = 0.4  # Nonthaburi for Mueang Nonthaburi
    if "/" in main:  # a name in two languages
        forms |= dict.fromkeys(map(str.strip, main.split("/")), 1.0)
    for form, weight in forms.items():
        if len(form) > 3 and name_key(form) != name_key(main) and form not in registry.country_names:
            registry.name(town, town.main, form, weight)


def _pool_for(
    registry: Registry, town: NamedPlace, written: str, name: str, most: int, is_famous: bool
) -> tuple[Pool, float] | None:
    """The pool and the weight of one name. Past `most` names, only those of a known kind are kept."""
    language, script = registry.language[town.country], script_of(written)
    main = next(iter(town.main))
    plain, plain_main = unaccent(name), unaccent(main)
    words, english = frequencies(language), frequencies("en")
    likeness = fuzz.ratio(plain, plain_main) if script == "LATIN" else 0
    if written.isupper() and len(written) <= 4 and written.isascii():  # an airport's code
        return (
            (town.other, 3)
            if registry.population[town] > 1e5 and everyday_frequencies().get(name, 0) < 2e-6
            else None
        )
    if script == SCRIPTS.get(language):
        return town.local, 1 + 1e6 * words.get(name, 0)
    if written.islower() and written.isascii():  # a machine's transliteration
        return None
    if likeness >= 50 and language not in (*SCRIPTS, "en") and core_name(name) != core_name(main):
        ceiling = 2e-3 if most > 30 else 1e-4 if most > 14 else 2e-5
        if ceiling > words.get(name, 0) > max(words.get(main, 0), 1e-6):
            return town.local, 1e6 * words[name]  # München
    if is_famous and likeness >= 35 and len(name) > 4 and language != "en":
        usual = max(
            1e-7, *(english.get(each, 0) for each in (main, plain_main, _ADDITION.sub("", plain_main)))
        )
        if usual < english.get(name, 0) < max(3e-6, 3 * usual):
            return town.main, 0.7  # English writes Ghent more often than Gent
    if plain_main.startswith(plain) and _ADDITION.fullmatch(plain_main, len(plain)):
        return town.main, 0.8  # León for León de los Aldama
    if most > 14 and likeness >= 50 and len(name) > 4 and 3e-7 < everyday_frequencies().get(name, 0) < 2e-5:
        return town.other, most / 3  # Peking
    if most > 6 and (plain.startswith(f"{plain_main} ") or plain.endswith(f" {plain_main}")):
        return town.other, most / 6  # Cartagena de Indias
    is_distinct = likeness >= 50 and name.count(" ") > 1  # A long name in another language hides no other.
    is_kept = (
        (len(town.other) < most or is_distinct) and len(name) > 2 and _is_read(script, town.country, most)
    )
    return (town.other, 1) if is_kept else None


def _is_read(script: str, country: str, most: int) -> bool:
    """Whether anyone would name a place this large in this script. Nobody writes Richmond in Gurmukhi."""
    if script == "LATIN" or (country in _MANY_SCRIPTS and script not in _WIDE_SCRIPTS):
        return True
    return most >= 30 and script in _WIDE_SCRIPTS


def drop_borrowed_names(registry: Registry) -> None:
    """A town's foreign spelling or airport code gives way to a place whose own name that is.

    A village abroad does not take it from a great city, but a city does, as Frankfort does from Frankfurt.
    """
    owners = defaultdict(list)
    for named in registry.entries.values():
        if named.kind != "county":
            owners[lookup_key(next(iter(named.main)))].append(named)
    for town in registry.entries.values():
        for name in list(town.other) if town.kind in SETTLEMENTS else ():
            rivals = owners.get(lookup_key(name), ())
            if any(
                r.country == town.country or r.kind != "town" or r.weight > 0.01 * town.weight for r in rivals
            ):
                del town.other[name]


def plain_romanisations(registry: Registry) -> None:
    """GeoNames writes Titlāgarh, but nobody types accents that belong to a romanisation."""
    for named in registry.named_places:
        if registry.language[named.country] in SCRIPTS and named.country not in ("RS", "MK"):
            for name, weight in list(named.main.items()):
                if (plain := unaccent(name)) != name and plain.isascii():
                    named.main[name] = weight / 10
                    registry.name(named, named.main, plain, weight)
