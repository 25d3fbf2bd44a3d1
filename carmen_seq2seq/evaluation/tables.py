"""A data set's results as tables."""

from collections.abc import Iterable, Mapping, Sequence

from carmen_seq2seq.evaluation.evaluator import Result
from carmen_seq2seq.evaluation.systems import SYSTEMS
from carmen_seq2seq.places.gazetteer import gazetteer
from carmen_seq2seq.reports.tables import Cell, Table
from carmen_seq2seq.scoring.examples import LEVELS
from carmen_seq2seq.scoring.intervals import Estimate
from carmen_seq2seq.scoring.metrics import NEAR_MILES, RADII, Metrics

MATCH = {
    "coverage": "Coverage",
    **{level: level.title() for level in LEVELS},
    "city_within_25": f"City in {NEAR_MILES} mi",
    "precision": "Precision",
    "false_place": "False places",
}
DISTANCE = {
    "mean_miles": "Mean miles",
    "median_miles": "Median miles",
    **{f"within_{radius}": f"Within {radius:,} mi" for radius in RADII},
}
VALIDITY = {f"valid_{level}": f"Valid {level}" for level in LEVELS}
SHOWN_REGIONS = 25
ENOUGH_ROWS = 30
"""A group with fewer rows is not ranked among the weakest, where chance would put it."""


def main_system(result: Result) -> str:
    """The system that rankings and single-system plots are about."""
    return "model" if "model" in result.systems else next(iter(result.systems))


def country_name(code: str) -> str:
    entry = gazetteer().country(code)
    return entry.country if entry else code


class Tables:
    """`top` cuts the tables of countries and languages short; None keeps all their rows."""

    def __init__(self, result: Result, *, top: int | None = None, intervals: bool = True) -> None:
        self._result, self._top, self._intervals = result, top, intervals
        self._main = result.systems[main_system(result)]
        self._names = [SYSTEMS[system] for system in result.systems]

    def all(self) -> list[Table]:
        groups = (
            self.scores,
            self.ablation,
            self.countries,
            self.regions,
            self.languages,
            self.years,
            self.calibration,
            self.tradeoff,
        )
        return [table for group in groups for table in group()]

    def scores(self) -> list[Table]:
        rows = [([SYSTEMS[system]], found.metrics) for system, found in self._result.systems.items()]
        return _filled(
            self._metrics("Match ratios", ["System"], rows, MATCH),
            self._metrics("Distance from the truth, over answered rows", ["System"], rows, DISTANCE),
            self._metrics("Validity, over answered rows", ["System"], rows, VALIDITY),
        )

    def ablation(self) -> list[Table]:
        rows = [
            ([variant.order, variant.decoding, "yes" if variant.after_carmen else "no"], variant.metrics)
            for variant in self._result.ablation
        ]
        heads, sample = ["Labels", "Decoding", "Carmen first"], f"on {self._result.ablation_rows:,} rows"
        return _filled(
            self._metrics(f"Ablation: match ratios, {sample}", heads, rows, MATCH),
            self._metrics(f"Ablation: validity, {sample}", heads, rows, VALIDITY),
        )

    def countries(self) -> list[Table]:
        systems, scores = self._result.systems.values(), self._main.countries

        def table(caption: str, codes: Iterable[str]) -> Table:
            rows: list[list[Cell]] = [
                [country_name(code), scores[code].rows, *(system.countries[code].f1 for system in systems)]
                for code in codes
            ]
            return Table(["Country", "Rows", *self._names], rows, caption)

        weakest = self._weakest({code: (score.f1, score.rows) for code, score in scores.items()})
        correlations: list[list[Cell]] = [
            [name, system.training_correlation]
            for name, system in zip(self._names, systems, strict=True)
            if system.training_correlation is not None
        ]
        return _filled(
            table("F1 by country, commonest first", list(scores)[: self._top]),
            table(f"Weakest countries by F1, of those with {ENOUGH_ROWS} rows or more", weakest),
            Table(
                ["System", "Pearson's r"], correlations, "A country's F1 against the log of its training rows"
            ),
        )

    def regions(self) -> list[Table]:
        name, tables = SYSTEMS[main_system(self._result)], []
        for level, errors in (("state", self._main.states), ("county", self._main.counties)):
            counts = [[one.rows, one.right, one.elsewhere, one.unplaced, one.gained] for one in errors]
            rows: list[list[Cell]] = [[one.name, *row] for one, row in zip(errors, counts, strict=True)]
            total: list[list[Cell]] = [["All", *map(sum, zip(*counts, strict=True))]] if counts else []
            heads = [level.title(), "Rows", "Right", "Put elsewhere", f"Given no {level}", "Wrongly put here"]
            caption = f"{name}: errors by {level}, most errors first"
            tables.append(Table(heads, total + rows[: self._top or SHOWN_REGIONS], caption))
        return _filled(*tables)

    def languages(self) -> list[Table]:
        columns = [system.languages for system in self._result.systems.values()]
        languages = self._main.languages
        weakest = self._weakest({code: (score.value, score.rows) for code, score in languages.items()})
        bias = [
            [
                name,
                found.same_language.rows,
                *map(self._cell, (found.same_language, found.right_when_same, found.right_otherwise)),
            ]
            for name, system in zip(self._names, self._result.systems.values(), strict=True)
            if (found := system.language_bias)
        ]
        return _filled(
            self._groups(
                "Country match ratio by language, commonest first",
                "Language",
                columns,
                list(languages)[: self._top],
            ),
            self._groups(
                f"Weakest languages, of those with {ENOUGH_ROWS} rows or more", "Language", columns, weakest
            ),
            Table(
                ["System", "Answers", "In that language", "Right when it is", "Right when it is not"],
                bias,
                "Language bias: answers in countries whose main language is not English",
            ),
        )

    def years(self) -> list[Table]:
        columns = [system.years for system in self._result.systems.values()]
        return _filled(self._groups("Country match ratio by year", "Year", columns, self._main.years))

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

    def tradeoff(self) -> list[Table]:
        curves = {level: found.curve for level, found in self._result.confidence.items()}
        if not curves:
            return []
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
        return _filled(Table(["min_confidence", *heads, "False places"], rows, "Precision against coverage"))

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
        return Table([*heads, *titles.values()], cells, caption)

    def _groups(
        self, caption: str, head: str, columns: list[dict[str, Estimate]], groups: Iterable[str]
    ) -> Table:
        rows: list[list[Cell]] = [
            [group, columns[0][group].rows, *(column[group].value for column in columns)] for group in groups
        ]
        return Table([head, "Rows", *self._names], rows, caption)

    def _weakest(self, scores: Mapping[str, tuple[float, int]]) -> list[str]:
        ranked = sorted(
            (group for group in scores if scores[group][1] >= ENOUGH_ROWS), key=scores.__getitem__
        )
        return ranked[: self._top or 10] if len(ranked) > 1 else []

    def _cell(self, estimate: Estimate | None, places: int = 3) -> Cell:
        if estimate is None:
            return None
        value, low, high = (
            f"{figure:,.{places}f}" for figure in (estimate.value, estimate.low, estimate.high)
        )
        return f"{value} ({low}–{high})" if self._intervals else value


def _filled(*tables: Table) -> list[Table]:
    """The tables that have rows, without their empty columns."""
    return [table for table in map(Table.without_empty_columns, tables) if table.columns]
