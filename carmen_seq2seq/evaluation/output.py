"""Results as text, Markdown, JSON or an HTML page."""

from collections.abc import Sequence

import orjson

from carmen_seq2seq import __version__
from carmen_seq2seq.evaluation.evaluator import EvaluationOptions, Result
from carmen_seq2seq.evaluation.tables import ResultTables
from carmen_seq2seq.reports.page import Block, render_page
from carmen_seq2seq.reports.tables import escape_markdown

FORMAT_VERSION = 1
_GEOTAG_NOTE = (
    "A geotag is not a home. It says where someone was, while the confidence is about what their text means. "
    "If the truth of this set comes from geotags, even a perfect reader falls below the dotted line."
)


def as_text(results: Sequence[Result], *, markdown: bool, top: int, intervals: bool) -> str:
    parts = []
    for result in results:
        title = f"{result.name}: {result.rows:,} rows"
        parts.append(f"## {escape_markdown(title)}" if markdown else f"{title}\n{'=' * len(title)}")
        tables = ResultTables(result, top, intervals).all()
        parts += [table.as_markdown() if markdown else table.as_text() for table in tables]
    return "\n\n".join(parts) + "\n"


def as_json(results: Sequence[Result], settings: EvaluationOptions) -> str:
    document = {
        "format_version": FORMAT_VERSION,
        "version": __version__,
        "settings": settings,
        "sets": results,
    }
    return orjson.dumps(document, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE).decode()


def as_html(results: Sequence[Result], settings: EvaluationOptions, *, intervals: bool) -> str:
    from carmen_seq2seq.evaluation import plots

    sections = []
    for result in results:
        tables = ResultTables(result, None, intervals)
        parts: dict[str, Sequence[Block]] = {
            f"scores on {result.rows:,} rows": [plots.scores(result), *tables.scores()],
            "confidence": [
                plots.tradeoff(result),
                tables.tradeoff(),
                plots.calibration(result),
                _GEOTAG_NOTE if result.confidence else None,
                *tables.calibration(),
            ],
            "decoding": tables.ablation(),
            "countries": [plots.countries(result), *tables.countries()],
            "states and counties": tables.regions(),
            "languages": [plots.languages(result), *tables.languages()],
            "years": [plots.years(result), tables.years()],
        }
        sections += [(f"{result.name}: {topic}", blocks) for topic, blocks in parts.items()]
    summary = (
        f"carmen-seq2seq {__version__}, with {settings.model or 'the shipped model'} at "
        f"min_confidence {settings.min_confidence}. In a match ratio, no answer counts as wrong. "
        "Ranges and error bars are 95% intervals."
    )
    return render_page("Evaluation", sections, summary)
