"""A table, as HTML, as Markdown or for a terminal. Cells stay text in each."""

import html
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

Cell = str | int | float | None
Row = Mapping[str, Cell]
"""Cells by their headings."""

_FIGURE = re.compile(r"[-+\d.,%–() ]*")
_MARKDOWN = re.compile(r"[\\`*_\[\]<>|&~$]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


@dataclass(frozen=True)
class Table:
    """Integers are shown with thousands separators, floats to three places, and None as a dash.

    A column that has nothing but None is left out.
    """

    rows: Sequence[Row]
    caption: str = ""

    def __bool__(self) -> bool:
        """A table without rows is not shown."""
        return bool(self.rows)

    def as_html(self) -> str:
        header, *rows = self._texts()
        styles = [' class="number"' if numeric else "" for numeric in self._numeric()]

        def line(tag: str, cells: list[str]) -> str:
            inner = (
                f"<{tag}{style}>{html.escape(cell)}</{tag}>"
                for style, cell in zip(styles, cells, strict=True)
            )
            return f"<tr>{''.join(inner)}</tr>\n"

        caption = f"<caption>{html.escape(self.caption)}</caption>" if self.caption else ""
        return (
            f'<div class="table"><table>{caption}<thead>{line("th", header)}</thead>'
            f"<tbody>{''.join(line('td', row) for row in rows)}</tbody></table></div>\n"
        )

    def as_markdown(self) -> str:
        header, *rows = ([escape_markdown(cell) for cell in row] for row in self._texts())
        rule = ["---:" if numeric else "---" for numeric in self._numeric()]
        table = "\n".join(f"| {' | '.join(row)} |" for row in (header, rule, *rows))
        return f"{escape_markdown(self.caption)}\n\n{table}" if self.caption else table

    def as_text(self) -> str:
        header, *rows = self._texts()
        widths = [max(map(len, column)) for column in zip(header, *rows, strict=True)]
        pads = [str.rjust if numeric else str.ljust for numeric in self._numeric()]
        lines = (
            "  ".join(pad(cell, width) for pad, cell, width in zip(pads, row, widths, strict=True)).rstrip()
            for row in (header, ["-" * width for width in widths], *rows)
        )
        return "\n".join([self.caption, *lines] if self.caption else lines)

    def _headings(self) -> list[str]:
        return [head for head in self.rows[0] if any(row[head] is not None for row in self.rows)]

    def _texts(self) -> list[list[str]]:
        heads = self._headings()
        return [heads, *([_show(row[head]) for head in heads] for row in self.rows)]

    def _numeric(self) -> list[bool]:
        return [all(_FIGURE.fullmatch(_show(row[head])) for row in self.rows) for head in self._headings()]


def escape_markdown(text: str) -> str:
    return _MARKDOWN.sub(r"\\\g<0>", text)


def _show(cell: Cell) -> str:
    if cell is None:
        return "-"
    if isinstance(cell, str):
        return _CONTROL.sub(" ", cell)
    return f"{cell:.3f}" if isinstance(cell, float) else f"{cell:,}"
