"""A data set's results as tables."""

from collections.abc import Iterable, Mapping, Sequence

from carmen_seq2seq.evaluation.breakdowns import CountryScore
from carmen_seq2seq.evaluation.evaluator import Result
from carmen_seq2seq.evaluation.regions import RegionErrors
from carmen_seq2seq.evaluation.systems import SYSTEMS
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.reports.tables import Cell, Row, Table
from carmen_seq2seq.scoring.examples import SCORED_LEVELS
from carmen_seq2seq.scoring.intervals import Estimate
from carmen_seq2seq.scoring.metrics import NEAR_MILES, RADII, Metrics

MATCH = {
    "coverage": "Coverage",
    **{level: level.title() for level in SCORED_LEVELS},
    "city_within_25": f"City in {NEAR_MILES} mi",
    "precision": "Precision",
    "false_place": "False places",
}
DISTANCE = {
    "mean_miles": "Mean miles",
    "median_miles": "Median miles",
    **{f"within_{radius}": f"Within {radius:,} mi" for radius in RADII},
}
VALIDITY = {f"valid_{level}": f"Valid {level}" for level in SCORED_LEVELS}
SHOWN_REGIONS = 25
ENOUGH_ROWS = 30
"""A group with fewer rows is not ranked among the weakest, where chance would put it."""

Scores = Mapping[str, Mapping[str, Estimate | CountryScore]]
"""By system, then by country, language or year."""


def main_system(result: Result) -> str:
    """The system that rankings and single-system plots are about."""
    return "model" if "model" in result.systems else next(iter(result.systems))


def country_name(code: str) -> str:
    entry = gazetteer().country(code)
    return entry.country if entry else code


class ResultTables:
    """`top` cuts the tables of countries and languages short; None keeps all their rows."""

    def __init__(self, result: Result, top: int | None, intervals: bool) -> None:
        self._result, self._top, self._intervals = result, top, intervals
        self._systems = {SYSTEMS[system]: found for system, found in result.systems.items()}
        self._main = SYSTEMS[main_system(result)]

    def all(self) -> list[Table]:
        """Those that have rows."""
        tables = (*self.scores(), *self.ablation(), *self.countries(), *self.regions(), *self.languages())
        return list(filter(None, (*tables, self.years(), *self.calibration(), self.tradeoff())))

    def scores(self) -> list[Table]:
        rows = [({"System": name}, found.metrics) for name, found in self._systems.items()]
        return [
            self._metrics(rows, MATCH, "Match ratios"),
            self._metrics(rows, DISTANCE, "Distance from the truth, over answered rows"),
            self._metrics(rows, VALIDITY, "Validity, over answered rows"),
        ]

    def ablation(self) -> list[Table]:
        rows = []
        for way in self._result.ablation:
            first = "yes" if way.after_carmen else "no"
            rows.append(({"Labels": way.order, "Decoding": way.decoding, "Carmen first": first}, way.metrics))
        sample = f"on {self._result.ablation_rows:,} rows"
        return [
            self._metrics(rows, MATCH, f"Ablation: match ratios, {sample}"),
            self._metrics(rows, VALIDITY, f"Ablation: validity, {sample}"),
        ]

    def countries(self) -> list[Table]:
        scores = {name: found.countries for name, found in self._systems.items()}
        correlations: list[Row] = [
            {"System": name, "Pearson's r": found.training_correlation}
            for name, found in self._systems.items()
            if found.training_correlation is not None
        ]
        return [
            *self._rankings("Country", scores, "F1 by country", "Weakest countries by F1"),
            Table(correlations, "A country's F1 against the log of its training rows"),
        ]

    def regions(self) -> list[Table]:
        main = self._systems[self._main]
        return [self._errors("state", main.states), self._errors("county", main.counties)]

    def languages(self) -> list[Table]:
        scores = {name: found.languages for name, found in self._systems.items()}
        biases = [
            {
                "System": name,
                "Answers": bias.same_language.rows,
                "In that language": self._cell(bias.same_language),
                "Right when it is": self._cell(bias.right_when_same),
                "Right when it is not": self._cell(bias.right_otherwise),
            }
            for name, found in self._systems.items()
            if (bias := found.language_bias)
        ]
        return [
            *self._rankings("Language", scores, "Country match ratio by language", "Weakest languages"),
            Table(biases, "Language bias: answers in countries whose main language is not English"),
        ]

    def years(self) -> Table:
        scores = {name: found.years for name, found in self._systems.items()}
        return self._groups("Year", scores, scores[self._main], "Country match ratio by year")

    def calibration(self) -> list[Table]:
        tables = []
        for level, found in self._result.confidence.items():
            rows = [
                {
                    "Confidence": f"{tenth.start:.1f}–{tenth.start + 0.1:.1f}",
                    "Rows": tenth.observed.rows,
                    "Stated": tenth.stated,
                    "Observed": self._cell(tenth.observed),
                }
                for tenth in found.tenths
            ]
            tables.append(Table(rows, f"Calibration of the {level} (expected error {found.error:.3f})"))
        return tables

    def tradeoff(self) -> Table:
        curves, rows = {level: found.curve for level, found in self._result.confidence.items()}, []
        for points in zip(*curves.values(), strict=True):
            row: dict[str, Cell] = {"min_confidence": f"{points[0].min_confidence:.2f}"}
            for level, point in zip(map(str.title, curves), points, strict=True):
                row |= {f"{level} coverage": point.coverage, f"{level} precision": point.precision}
            if round(points[0].min_confidence * 100) % 10 == 0:
                rows.append(row | {"False places": points[0].false_place})
        return Table(rows, "Precision against coverage")

    def _metrics(self, rows: Sequence[tuple[Row, Metrics]], titles: Mapping[str, str], caption: str) -> Table:
        table = []
        for names, metrics in rows:
            cells = {titles[key]: self._cell(metrics[key], 1 if "miles" in key else 3) for key in titles}
            if any(cells.values()):
                table.append({**names, **cells})
        return Table(table, caption)

    def _errors(self, level: str, errors: Sequence[RegionErrors]) -> Table:
        def row(name: str, *regions: RegionErrors) -> Row:
            return {
                level.title(): name,
                "Rows": sum(one.rows for one in regions),
                "Right": sum(one.right for one in regions),
                "Put elsewhere": sum(one.elsewhere for one in regions),
                f"Given no {level}": sum(one.unplaced for one in regions),
                "Wrongly put here": sum(one.gained for one in regions),
            }

        worst = [row(one.name, one) for one in errors[: self._top or SHOWN_REGIONS]]
        caption = f"{self._main}: errors by {level}, most errors first"
        return Table(worst and [row("All", *errors), *worst], caption)

    def _rankings(self, head: str, scores: Scores, commonest: str, weakest: str) -> list[Table]:
        """The commonest groups and the main system's weakest, under these two captions."""
        main = scores[self._main]
        large = (group for group, score in main.items() if score.rows >= ENOUGH_ROWS)
        ranked = sorted(large, key=lambda group: (main[group].value, main[group].rows))
        last = ranked[: self._top or 10] if len(ranked) > 1 else []
        return [
            self._groups(head, scores, list(main)[: self._top], f"{commonest}, commonest first"),
            self._groups(head, scores, last, f"{weakest}, of those with {ENOUGH_ROWS} rows or more"),
        ]

    def _groups(self, head: str, scores: Scores, groups: Iterable[str], caption: str) -> Table:
        name = country_name if head == "Country" else str
        rows: list[Row] = [
            {
                head: name(group),
                "Rows": scores[self._main][group].rows,
                **{system: own[group].value for system, own in scores.items()},
            }
            for group in groups
        ]
        return Table(rows, caption)

    def _cell(self, estimate: Estimate | None, places: int = 3) -> Cell:
        if estimate is None:
            return None
        value, low, high = (
            f"{figure:,.{places}f}" for figure in (estimate.value, estimate.low, estimate.high)
        )
        return f"{value} ({low}–{high})" if self._intervals else value
