"""Where a system does well and badly: by country, language and year."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from babel.core import get_global

from carmen_seq2seq.scoring.intervals import Estimate, share, wilson_share
from carmen_seq2seq.scoring.metrics import Judgement

# Twitter's codes for text with no language: undetermined, or only links, mentions, hashtags and the like.
_NO_LANGUAGE = {"und", "zxx", "art", "qam", "qct", "qht", "qme", "qst"}
_OFFICIAL = ("official", "de_facto_official")


@dataclass(frozen=True)
class CountryScore:
    rows: int
    precision: float | None
    recall: float
    f1: float

    @property
    def value(self) -> float:
        """What countries are ranked by, as other groups are by the value of their `Estimate`."""
        return self.f1


@dataclass(frozen=True)
class LanguageBias:
    """Over answers in countries whose main language is not English."""

    same_language: Estimate
    right_when_same: Estimate | None
    right_otherwise: Estimate | None


def by_country(judgement: Judgement) -> dict[str, CountryScore]:
    """Each true country, commonest first. An answer to text that names no place lowers precision."""
    rows = Counter(judgement.true_country[judgement.is_place])
    answers = Counter(judgement.answered_country[judgement.answered])
    hits = Counter(judgement.true_country[judgement.right["country"]])
    return {
        code: CountryScore(
            count,
            hits[code] / answers[code] if answers[code] else None,
            hits[code] / count,
            2 * hits[code] / (count + answers[code]),
        )
        for code, count in rows.most_common()
    }


def accuracy_by(judgement: Judgement, groups: Sequence[str | int | None]) -> dict[str, Estimate]:
    """The country match ratio of each group, largest first. Rows in no group are left out."""
    hits: dict[str, list[bool]] = {}
    for group, is_place, right in zip(groups, judgement.is_place, judgement.right["country"], strict=True):
        if is_place and group is not None:
            hits.setdefault(str(group), []).append(right)
    largest = sorted(hits, key=lambda group: -len(hits[group]))
    return {group: estimate for group in largest if (estimate := wilson_share(np.array(hits[group])))}


def training_correlation(
    scores: Mapping[str, CountryScore], training_rows: Mapping[str, int]
) -> float | None:
    """Pearson's r of F1 with the log of training rows, over countries that have some."""
    points = np.array(
        [(score.f1, training_rows[code]) for code, score in scores.items() if training_rows.get(code)]
    )
    if len(points) < 3 or not np.ptp(points, axis=0).all():
        return None
    return float(np.corrcoef(points[:, 0], np.log(points[:, 1]))[0, 1])


def language_bias(judgement: Judgement, languages: Sequence[str | None]) -> LanguageBias | None:
    rows, same = [], []
    for row in np.flatnonzero(judgement.answered & judgement.is_place).tolist():
        main, written = main_language(judgement.answered_country[row]), standard_language(languages[row])
        if written and main not in (None, "en"):
            rows.append(row)
            same.append(written == main)
    is_same = np.array(same, dtype=bool)
    if (same_language := share(is_same)) is None:
        return None
    right = judgement.right["country"][rows]
    return LanguageBias(same_language, share(right[is_same]), share(right[~is_same]))


@cache
def main_language(country_code: str) -> str | None:
    """The official language that most of a country's people speak, by Unicode CLDR."""
    spoken = get_global("territory_languages").get(country_code, {})
    ranks = {
        code: (facts["official_status"] in _OFFICIAL, facts["population_percent"])
        for code, facts in spoken.items()
    }
    return standard_language(max(ranks, key=ranks.__getitem__, default=None))


@cache
def standard_language(tag: str | None) -> str | None:
    """One code for each language: Twitter writes ``in``, ``iw``, ``tl`` and ``zh-cn``."""
    code = (tag or "und").lower().replace("_", "-").split("-")[0]
    if code in _NO_LANGUAGE:
        return None
    return "no" if code in ("nb", "nn") else get_global("language_aliases").get(code, code).split("_")[0]
