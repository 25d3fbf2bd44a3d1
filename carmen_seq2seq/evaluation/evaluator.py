"""Runs each system on a data set and gathers every result."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from tqdm import tqdm

from carmen_seq2seq.errors import OptionError
from carmen_seq2seq.evaluation import breakdowns
from carmen_seq2seq.evaluation.baselines import CarmenRules, TrainingPairs, first_answer
from carmen_seq2seq.evaluation.confidence import LOWEST_THRESHOLD, LevelConfidence, judge_confidence
from carmen_seq2seq.evaluation.regions import RegionErrors, errors_by_county, errors_by_state
from carmen_seq2seq.evaluation.systems import SYSTEMS
from carmen_seq2seq.geolocator import Geolocator
from carmen_seq2seq.locating import lookup_alone
from carmen_seq2seq.match import Match
from carmen_seq2seq.model.checkpoint import Checkpoint
from carmen_seq2seq.scoring.examples import Answers, Dataset, answers_of, once_each
from carmen_seq2seq.scoring.intervals import Estimate
from carmen_seq2seq.scoring.metrics import Judgement, Metrics

if TYPE_CHECKING:
    from carmen_seq2seq.evaluation.ablation import Ablation


@dataclass(frozen=True)
class SystemResult:
    metrics: Metrics
    countries: dict[str, breakdowns.CountryScore]
    languages: dict[str, Estimate]
    years: dict[str, Estimate]
    language_bias: breakdowns.LanguageBias | None
    training_correlation: float | None
    states: list[RegionErrors]
    counties: list[RegionErrors]


@dataclass(frozen=True)
class Variant:
    """A row of the ablation."""

    order: str
    decoding: str
    after_carmen: bool
    metrics: Metrics


@dataclass(frozen=True)
class Result:
    """Everything measured on one data set. What was not asked for, or cannot be judged, is empty."""

    name: str
    rows: int
    systems: dict[str, SystemResult]
    confidence: dict[str, LevelConfidence]
    training_rows: dict[str, int]
    ablation_rows: int
    ablation: list[Variant]


@dataclass(frozen=True)
class EvaluationOptions:
    """`ablation_rows` of 0 skips the ablation. `other_order` is a checkpoint with the other label order."""

    systems: Sequence[str] = ("model",)
    min_confidence: float = 0.5
    prefer: Sequence[str] | None = None
    within: Sequence[str] | None = None
    min_population: int = 0
    overrides: str | None = None
    model: str | None = None
    device: str | None = None
    ablation_rows: int = 0
    other_order: str | None = None
    seed: int = 0


class Evaluator:
    """Loads each system once, however many data sets it scores."""

    def __init__(self, settings: EvaluationOptions, training: TrainingPairs | None = None) -> None:
        if "lookup" in settings.systems and training is None:
            raise OptionError("the look-up table needs training pairs: give them with --train")
        self._settings, self._training = settings, training
        self._training_rows = dict(training.rows_by_country.most_common()) if training else {}
        shared = (Geolocator().options.keys() & vars(settings)) - {"min_confidence"}
        options = {name: getattr(settings, name) for name in shared}
        self._geolocators = {
            least: Geolocator(min_confidence=least, **options)
            for least in (settings.min_confidence, 0.0, LOWEST_THRESHOLD)
        }
        self._rules = cache(self._open_rules)
        self._ablations = self._open_ablations() if settings.ablation_rows else []

    def evaluate(self, data: Dataset) -> Result:
        settings, answers = self._settings, self._answers_on(data)
        confidence = {}
        if "model" in settings.systems:
            confidence = judge_confidence(data.truths, self._matches(data, LOWEST_THRESHOLD))
        systems = {name: self._score(data, answers(name)) for name in SYSTEMS if name in settings.systems}
        sample = data.sample(settings.ablation_rows, settings.seed)
        return Result(
            data.name,
            len(data.examples),
            systems,
            confidence,
            self._training_rows,
            len(sample.examples),
            self._ablate(sample) if self._ablations else [],
        )

    def _open_rules(self, system: str) -> CarmenRules:
        plugin = self._geolocators[self._settings.min_confidence] if system == "pipeline" else None
        return CarmenRules(legacy=system == "legacy", plugin=plugin)

    def _answers_on(self, data: Dataset) -> Callable[[str], Answers]:
        """Gives each system's answers. They are kept, because `chained` reuses two."""

        @cache
        def answers(system: str) -> Answers:
            if system == "lookup_alone":
                return answers_of(lookup_alone(data.texts))
            if system == "chained":
                return first_answer(answers("carmen"), answers("model"))
            if system in ("model", "forced"):
                least = self._settings.min_confidence if system == "model" else 0.0
                return answers_of(self._matches(data, least))
            if system == "lookup" and self._training:
                return self._training.answers(data.texts)
            if system == "bound":
                return self._rules("carmen").bound(data.truths)
            return self._rules(system).answers(data.texts)

        return answers

    def _matches(self, data: Dataset, min_confidence: float) -> list[Match | None]:
        def locate(texts: list[str]) -> list[Match | None]:
            matches = self._geolocators[min_confidence].locate_many(texts)
            bar.update(len(texts))
            return matches

        title = f"{data.name}, min_confidence={min_confidence}"
        with tqdm(desc=title, total=len(set(data.texts)), unit=" texts", leave=False, disable=None) as bar:
            return once_each(data.texts, locate)

    def _score(self, data: Dataset, answers: Answers) -> SystemResult:
        judgement = Judgement(data.truths, answers)
        countries = breakdowns.by_country(judgement)
        languages = [breakdowns.standard_language(example.language) for example in data.examples]
        years = breakdowns.accuracy_by(judgement, [example.year for example in data.examples])
        return SystemResult(
            judgement.metrics(self._settings.seed),
            countries,
            breakdowns.accuracy_by(judgement, languages),
            dict(sorted(years.items())),
            breakdowns.language_bias(judgement, languages),
            breakdowns.training_correlation(countries, self._training_rows),
            errors_by_state(data.truths, answers),
            errors_by_county(data.truths, answers),
        )

    def _open_ablations(self) -> list["Ablation"]:
        from carmen_seq2seq.evaluation.ablation import Ablation

        checkpoints = [Checkpoint.open(self._settings.model)]
        if self._settings.other_order:
            checkpoints.append(Checkpoint.open(self._settings.other_order))
            if (order := checkpoints[0].labels.order) == checkpoints[1].labels.order:
                raise OptionError(
                    f"both checkpoints write {order} labels: --other-order needs the other order"
                )
        return [Ablation(checkpoint, self._settings.device) for checkpoint in checkpoints]

    def _ablate(self, sample: Dataset) -> list[Variant]:
        """Each decoding, then the geolocator itself, alone and behind Carmen's rules."""
        answers = self._answers_on(sample)
        decoded = {way: own for ablation in self._ablations for way, own in ablation.answers(sample)}
        decoded[self._ablations[0].order, "geolocator"] = answers("model")
        return [
            Variant(*way, after_carmen, Judgement(sample.truths, chosen).metrics(self._settings.seed))
            for way, own in decoded.items()
            for after_carmen, chosen in ((False, own), (True, first_answer(answers("carmen"), own)))
        ]
