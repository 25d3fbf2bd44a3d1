"""A data set's results as tables."""

from collections.abc import Iterable, Mapping, Sequence

from carmen_seq2seq.evaluation.breakdowns import CountryScore
from carmen_seq2seq.evaluation.evaluator import Result
from carmen_seq2seq.evaluation.systems import SYSTEMS
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.reports.tables import Cell, Table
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
        rows = [([name], found.metrics) for name, found in self._systems.items()]
        return [
            self._metrics("Match ratios", ["System"], rows, MATCH),
            self._metrics("Distance from the truth, over answered rows", ["System"], rows, DISTANCE),
            self._metrics("Validity, over answered rows", ["System"], rows, VALIDITY),
        ]

    def ablation(self) -> list[Table]:
        rows = [
            ([variant.order, variant.decoding, "yes" if variant.after_carmen else "no"], variant.metrics)
            for variant in self._result.ablation
        ]
        heads, sample = ["Labels", "Decoding", "Carmen first"], f"on {self._result.ablation_rows:,} rows"
        return [
            self._metrics(f"Ablation: match ratios, {sample}", heads, rows, MATCH),
            self._metrics(f"Ablation: validity, {sample}", heads, rows, VALIDITY),
        ]

    def countries(self) -> list[Table]:
        scores = {name: found.countries for name, found in self._systems.items()}
        correlations: list[list[Cell]] = [
            [name, found.training_correlation]
            for name, found in self._systems.items()
            if found.training_correlation is not None
        ]
        caption = "A country's F1 against the log of its training rows"
        return [
            *self._rankings("Country", scores, "F1 by country", "Weakest countries by F1"),
            Table(["System", "Pearson's r"], correlations, caption),
        ]

    def regions(self) -> list[Table]:
        main, tables = self._systems[self._main], []
        for level, errors in (("state", main.states), ("county", main.counties)):
            counts = [[one.rows, one.right, one.elsewhere, one.unplaced, one.gained] for one in errors]
            rows: list[list[Cell]] = [[one.name, *row] for one, row in zip(errors, counts, strict=True)]
            total: list[list[Cell]] = [["All", *map(sum, zip(*counts, strict=True))]] if counts else []
            heads = [level.title(), "Rows", "Right", "Put elsewhere", f"Given no {level}", "Wrongly put here"]
            caption = f"{self._main}: errors by {level}, most errors first"
            tables.append(Table(heads, total + rows[: self._top or SHOWN_REGIONS], caption))
        return tables

    def languages(self) -> list[Table]:
        scores = {name: found.languages for name, found in self._systems.items()}
        rows = []
        for name, found in self._systems.items():
            if bias := found.language_bias:
                shares = bias.same_language, bias.right_when_same, bias.right_otherwise
                rows.append([name, bias.same_language.rows, *map(self._cell, shares)])
        heads = ["System", "Answers", "In that language", "Right when it is", "Right when it is not"]
        caption = "Language bias: answers in countries whose main language is not English"
        return [
            *self._rankings("Language", scores, "Country match ratio by language", "Weakest languages"),
            Table(heads, rows, caption).without_empty_columns(),
        ]

    def years(self) -> Table:
        scores = {name: found.years for name, found in self._systems.items()}
        return self._groups("Year", scores, scores[self._main], "Country match ratio by year")

    def calibration(self) -> list[Table]:
        return [
            Table(
                ["Confidence", "Rows", "Stated", "Observed"],
                [
                    [
                        f"{tenth.start:.1f}–{tenth.start + 0.1:.1f}",
                        tenth.observed.rows,
                        tenth.stated,
                        self._cell(tenth.observed),
                    ]
                    for tenth in found.tenths
                ],
                f"Calibration of the {level} (expected error {found.error:.3f})",
            )
            for level, found in self._result.confidence.items()
        ]

    def tradeoff(self) -> Table:
        curves = {level: found.curve for level, found in self._result.confidence.items()}
        heads = [f"{level.title()} {rate}" for level in curves for rate in ("coverage", "precision")]
        rows: list[list[Cell]] = [
            [
                f"{points[0].min_confidence:.2f}",
                *(rate for point in points for rate in (point.coverage, point.precision)),
                points[0].false_place,
            ]
            for points in zip(*curves.values(), strict=True)
            if round(points[0].min_confidence * 100) % 10 == 0
        ]
        table = Table(["min_confidence", *heads, "False places"], rows, "Precision against coverage")
        return table.without_empty_columns()

    def _metrics(
        self,
        caption: str,
        heads: list[str],
        rows: Sequence[tuple[list[str], Metrics]],
        titles: Mapping[str, str],
    ) -> Table:
        cells = [
            [*names, *(self._cell(metrics[key], 1 if key.endswith("miles") else 3) for key in titles)]
            for names, metrics in rows
            if any(metrics[key] for key in titles)
        ]
        return Table([*heads, *titles.values()], cells, caption).without_empty_columns()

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
        rows: list[list[Cell]] = [
            [name(group), scores[self._main][group].rows, *(one[group].value for one in scores.values())]
            for group in groups
        ]
        return Table([head, "Rows", *scores], rows, caption)

    def _cell(self, estimate: Estimate | None, places: int = 3) -> Cell:
        if estimate is None:
            return None
        value, low, high = (
            f"{figure:,.{places}f}" for figure in (estimate.value, estimate.low, estimate.high)
        )
        return f"{value} ({low}–{high})" if self._intervals else value
