"""Tables by column name: finding one in a file, and reading a small one."""

from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.cells import unescaped
from carmen_seq2seq.files.column_names import column_key, find_column
from carmen_seq2seq.files.containers import is_container, members, stop
from carmen_seq2seq.files.encoding import is_decoded
from carmen_seq2seq.files.formats import require_text
from carmen_seq2seq.files.source import Source


class TableRow(NamedTuple):
    """A row's line number, and its stripped cells by column name in lower case with underscores."""

    line: int
    cells: dict[str, str]


def refuse_namesakes(input_name: str, header: Sequence[str], index: int, wanted: Sequence[str] = ()) -> None:
    """Stop if another column has the name of the one at `index`. A name in `wanted` must match exactly."""
    name = header[index]
    same = [
        number
        for number, other in enumerate(header, 1)
        if other == name or (name not in wanted and other.strip().lower() == name.strip().lower())
    ]
    if len(same) > 1:
        raise InputError(
            f"{input_name}: columns {same[0]} and {same[1]} are both named {name.strip()!r}; rename one"
        )


def find_tables(
    source: Source, is_header: Callable[[Sequence[str]], bool], complaint: str
) -> Iterator[tuple[Source, rows.TableLayout]]:
    """`source`, or each of its sheets or members, if it has such a header. Finding none is an error."""
    error, found = None, False
    for table in _opened_members(source) if is_container(source) else [source]:
        if table is source or table.encoding_error:
            require_text(table)
        if layout := rows.find_layout(table, is_header):
            found = True
            yield table, layout
        else:
            error = error or rows.no_such_column(table, complaint)
    if not found:
        raise error or InputError(f"{source.name}: {complaint}")


def _opened_members(container: Source) -> Iterator[Source]:
    for member in members(container, stop):
        with member:
            yield member


def read_rows(path: str | Path, needs: Sequence[str | Sequence[str]]) -> Iterator[TableRow]:
    """The rows of a CSV, TSV or Excel file, without empty ones. A broken row raises `InputError`.

    Each of `needs` is a column that the header must have, or a list of names that such a column may go by;
    its cell is then also under the first of those names.
    """
    choices = [[need] if isinstance(need, str) else list(need) for need in needs]
    wanted = " and ".join(" or ".join(map(repr, names)) for names in choices)
    with Source(path) as source:
        tables = find_tables(
            source,
            lambda cells: all(find_column(cells, names) is not None for names in choices),
            f"the table needs a header with the columns {wanted}",
        )
        for number, (table, layout) in enumerate(tables):
            if number:
                raise InputError(f"{table.name} is a second such table; save the one to read as CSV")
            yield from _table_rows(table, layout, choices)


def _table_rows(source: Source, layout: rows.TableLayout, choices: list[list[str]]) -> Iterator[TableRow]:
    width = len(layout.header)
    indices: dict[str, int] = {}
    for index, name in enumerate(layout.header):
        indices.setdefault(column_key(name), index)
    for names in choices:
        indices[names[0]] = find_column(layout.header, names) or 0
        refuse_namesakes(source.name, layout.header, indices[names[0]], names)
    for row in filter(None, rows.read_raw_rows(source, layout)):
        if row.line <= layout.line:
            continue
        fault = rows.row_fault(row, width)
        if fault or not is_decoded(row.text):
            raise InputError(
                source.damage or f"{source.name}:{row.line}: {fault or 'save the file as UTF-8'}"
            )
        cells = [(unescaped(cell) if source.is_sheet else cell).strip() for cell in row.cells or []]
        if any(cells) and not rows.is_header_again(cells, layout.header):
            cells += [""] * width
            yield TableRow(row.line, {name: cells[index] for name, index in indices.items()})
    if source.damage:
        raise InputError(source.damage)
