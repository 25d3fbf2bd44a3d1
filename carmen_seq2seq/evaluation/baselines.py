"""What the model is compared with: Carmen's profile rules, a look-up table, and the ground-truth bound."""

import math
import random
import warnings
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import carmen

from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.lookup.written import entry_of_location
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.places.nearest import entries_at
from carmen_seq2seq.scoring.examples import Answer, Answers, Example, answer_of, once_each
from carmen_seq2seq.text import name_key

_LEGACY_FILE = Path(carmen.__file__).parent / "data" / "locations.json"


class CarmenRules:
    """A chain of Carmen's that reads profiles, on one of Carmen's own files or, with the plugin, on ours."""

    def __init__(self, *, legacy: bool = False, plugin: Geolocator | None = None) -> None:
        self._place, self._plugin = _legacy_place if legacy else _geonames_place, plugin
        if plugin:
            self._resolver = carmen.get_resolver(["profile", "seq2seq"], {"seq2seq": plugin.options})
            dict(self._resolver.resolvers)["seq2seq"].geolocator = plugin
        else:
            self._resolver = carmen.get_resolver(["profile"])
        # Carmen keeps this table on the class, where the databases' ids would mix.
        self._resolver.location_id_to_location = {}
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Added .* locations")
            self._resolver.load_locations(str(_LEGACY_FILE) if legacy else None)

    def answers(self, texts: Sequence[str]) -> Answers:
        return once_each(texts, self._answer_many)

    def bound(self, truths: Answers) -> Answers:
        """The best that the rules make of each true place's own names, in any usual spelling."""
        entries = _entries_for(truths)
        best = {place: self._best(place) for place in set(entries.values())}
        return [truth and best[entries[truth]] for truth in truths]

    def _answer_many(self, texts: list[str]) -> Answers:
        if self._plugin:
            self._plugin.locate_many(texts)  # This fills the cache. Carmen asks for one text at a time.
        return list(map(self._answer, texts))

    def _answer(self, text: str) -> Answer | None:
        found = self._resolver.resolve_tweet({"user": {"location": text}})
        return found and self._place(found[1])

    def _best(self, truth: Answer | None) -> Answer | None:
        if truth is None or truth.id is None:
            return None
        entry = gazetteer()[truth.id]
        own, state, country = entry.name, entry.state, entry.country
        spellings = (
            (own, state, country),
            (own, state),
            (own, country),
            (own,),
            (state, country),
            (state,),
            (country,),
        )
        answers = filter(None, (self._answer(", ".join(filter(None, names))) for names in spellings))

        def merit(answer: Answer) -> list[bool]:
            return [answer[:depth] == truth[:depth] for depth in (1, 2, 3)]

        return max(answers, key=merit, default=None)


class TrainingPairs:
    """One pass over the training pairs: the look-up table, kept only for `texts`, and rows by country."""

    def __init__(self, pairs: Iterable[Example], texts: Iterable[str], seed: int = 0) -> None:
        chance = random.Random(seed).random
        seen = dict.fromkeys(texts, 0)
        chosen: dict[str, Answer | None] = {}
        self.rows_by_country: Counter[str] = Counter()
        for text, truth, _, _ in pairs:
            lot = chance()  # Drawn for every pair, so that a text's answer does not depend on the others.
            if truth:
                self.rows_by_country[truth.country] += 1
            if text in seen:
                # Each of a text's pairs is equally likely to be the one that stays.
                seen[text] += 1
                if lot * seen[text] < 1:
                    chosen[text] = truth
        entries = _entries_for(chosen.values())
        self._table = {text: truth and entries[truth] for text, truth in chosen.items()}

    def answers(self, texts: Sequence[str]) -> Answers:
        return [self._table.get(text) for text in texts]


def first_answer(first: Answers, second: Answers) -> Answers:
    """Two systems in a chain, as Carmen chains its resolvers."""
    return [answer or fallback for answer, fallback in zip(first, second, strict=True)]


def _entries_for(truths: Iterable[Answer | None]) -> dict[Answer, Answer | None]:
    """Each truth's own entry, else the one at its point if that agrees with it, else its admin or country."""
    distinct = [truth for truth in set(truths) if truth]
    points = [truth for truth in distinct if truth.id is None and not math.isnan(truth.latitude)]
    nearest = dict(
        zip(points, entries_at([(truth.latitude, truth.longitude) for truth in points]), strict=True)
    )

    def entry_for(truth: Answer) -> Answer | None:
        entry = nearest.get(truth)
        if not entry or entry.country_code != truth.country or truth.admin not in (None, entry.state_code):
            entry = gazetteer().admin(truth.country, truth.admin or "") or gazetteer().country(truth.country)
        return answer_of(entry.id) if entry else None

    return {truth: answer_of(truth.id) if truth.id else entry_for(truth) for truth in distinct}


def _geonames_place(location: Any) -> Answer:
    return answer_of(gazetteer().reported_id(location.id))


def _legacy_place(location: Any) -> Answer | None:
    """The older database has ids of its own and no GeoNames codes, so it is matched by names."""
    if (entry := entry_of_location(location)) is None:
        return None
    has_point = location.latitude or location.longitude  # Carmen loads missing coordinates as (0, 0).
    return Answer(
        entry.country_code,
        entry.state_code or location.state or "",
        name_key(location.city or location.county),
        location.latitude if has_point else math.nan,
        location.longitude if has_point else math.nan,
        is_city=bool(location.city),
    )
