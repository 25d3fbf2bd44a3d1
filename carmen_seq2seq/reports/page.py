"""One offline HTML page, built from sections of text, tables and plotly figures.

Callers pass every string as it is, users' text included. All escaping happens here.
"""

import base64
import hashlib
import html
import json
from collections.abc import Iterable, Sequence
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TYPE_CHECKING, Any, BinaryIO, TypeAlias

from carmen_seq2seq.files.atomic import atomic_write
from carmen_seq2seq.reports.tables import Table
from carmen_seq2seq.tweets.own_outputs import earlier

if TYPE_CHECKING:
    from plotly.graph_objects import Figure

Block: TypeAlias = "str | Table | Figure | None"
"""A string is a paragraph.

In a figure, only `hovertemplate` and `texttemplate` may hold plotly's markup, so users' text
belongs in its other fields. The page can fetch nothing, which rules out plotly's own base
maps, and cannot `eval`, which rules out its WebGL traces.
"""

_STYLE = """
body { font: 15px/1.5 system-ui, sans-serif; color: #1f2933; background: #fff; margin: 0 }
main { max-width: 1100px; margin: 0 auto; padding: 1.5rem }
h1 { margin: 0 0 .5rem }
h2 { margin-top: 2.5rem; padding-bottom: .3rem; border-bottom: 1px solid #d9dee3 }
p { max-width: 52rem; overflow-wrap: anywhere; color: #4a5561 }
.table { overflow-x: auto; margin: 1.2rem 0 }
table { border-collapse: collapse; font-size: 14px; font-variant-numeric: tabular-nums }
caption { text-align: left; white-space: nowrap; font-weight: 600; padding: .3rem .6rem }
th, td { padding: .3rem .6rem; text-align: left; unicode-bidi: isolate; overflow-wrap: break-word }
td { max-width: 40rem; vertical-align: top }
th { background: #eef1f4 }
tbody tr:nth-child(even) { background: #f8f9fb }
.number { text-align: right }
.figure { margin: 1.2rem 0; break-inside: avoid }
"""
_DRAW = """
for (const holder of document.querySelectorAll(".figure")) {
  const {data, layout} = JSON.parse(holder.nextElementSibling.textContent);
  Plotly.newPlot(holder, data, layout, {
    responsive: true, displaylogo: false, showSendToCloud: false,
    toImageButtonOptions: {format: "svg"}, modeBarButtonsToRemove: ["select2d", "lasso2d"],
  });
}
"""
_MARKUP_KEYS = ("hovertemplate", "texttemplate")
_FIGURE_HEIGHT = 420


def render_page(title: str, sections: Iterable[tuple[str, Sequence[Block]]], summary: str = "") -> str:
    """A whole HTML document, to be saved as UTF-8. Empty blocks are left out, and a heading that has none."""
    from plotly.offline import get_plotlyjs

    scripts = (get_plotlyjs(), _DRAW)
    policy = (
        f"default-src 'none'; script-src {' '.join(map(_hash_source, scripts))}; "
        "style-src 'unsafe-inline'; img-src data: blob:; base-uri 'none'; form-action 'none'"
    )
    body = "\n".join(
        f"<section><h2>{html.escape(heading)}</h2>\n{''.join(map(_block, blocks))}</section>"
        for heading, blocks in sections
        if any(blocks)
    )
    # `own_outputs` knows a page by its first five lines.
    page = f"""<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{policy}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>{html.escape(title)}</title>
<style>{_STYLE}</style>
</head>
<body>
<main>
<h1>{html.escape(title)}</h1>
{_block(summary)}{body}
</main>
{"".join(f"<script>{script}</script>" for script in scripts)}
</body>
</html>
"""
    # A profile cut in the middle of an emoji holds a lone surrogate, which UTF-8 cannot store.
    return page.encode(errors="replace").decode()


def open_report(path: Path, *, force: bool) -> AbstractContextManager[BinaryIO]:
    """The file to write a page to. Without `force`, it replaces only an earlier page."""
    return atomic_write(path, earlier("page", force=force))


def _hash_source(script: str) -> str:
    # Browsers hash a script after they have made its line ends alike.
    digest = hashlib.sha256(script.replace("\r\n", "\n").encode()).digest()
    return f"'sha256-{base64.b64encode(digest).decode()}'"


def _block(block: Block) -> str:
    if not block:
        return ""
    if isinstance(block, str):
        return f"<p>{html.escape(block)}</p>\n"
    if isinstance(block, Table):
        return block.as_html()
    return _figure(block)


def _figure(figure: "Figure") -> str:
    import plotly.io

    spec = json.loads(plotly.io.to_json(figure, engine="json"))
    layout = spec["layout"]
    layout["template"] = plotly.io.templates["plotly_white"].to_plotly_json()
    height = int(layout.get("height", _FIGURE_HEIGHT))
    data = json.dumps(_literal(spec), separators=(",", ":")).replace("<", "\\u003c")
    return (
        f'<div class="figure" style="height:{height}px"></div>'
        f'<script type="application/json">{data}</script>\n'
    )


def _literal(value: Any) -> Any:
    """Plotly draws tags such as ``<a href>`` in any label. With entities it shows them as typed."""
    if isinstance(value, str):
        return html.escape(value, quote=False)
    if isinstance(value, list):
        return [_literal(item) for item in value]
    if isinstance(value, dict):
        return {key: item if key in _MARKUP_KEYS else _literal(item) for key, item in value.items()}
    return value
