"""Reading without writing back: the tweets of any input, and the rows of a small table."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.records.columns import column_key, find_column
from carmen_seq2seq.records.formats import rows
from carmen_seq2seq.records.formats.batch import Reading
from carmen_seq2seq.records.formats.detect import read_batches, require_text
from carmen_seq2seq.records.inputs import find_inputs
from carmen_seq2seq.records.source import Source
from carmen_seq2seq.records.tweets import Tweet


class Row(NamedTuple):
    """A row's line number, and its stripped cells by column name in lower case with underscores."""

    line: int
    cells: dict[str, str]


def _stop(fault: str) -> None:
    raise InputError(fault)


def read_tweets(
    paths: Iterable[str | Path],
    *,
    column: str | None = None,
    format: str | None = None,
    on_fault: Callable[[str], None] = _stop,
) -> Iterator[Tweet]:
    """Every tweet, user and row of some files, folders or ``-``, in order and in flat memory.

    `on_fault` is given a message, with file and line, for each broken record or damaged archive;
    reading goes on if it returns.
    """
    reading = Reading(format, column)
    for found in find_inputs(paths, reading):
        with Source(found.path) as source:
            for batch in read_batches(source, reading):
                batch.parse()
                yield from batch.tweets
                for fault in batch.faults:
                    on_fault(fault)


def read_rows(path: str | Path, needs: Sequence[str | Sequence[str]]) -> Iterator[Row]:
    """The rows of a CSV or TSV file, without empty ones. A broken row raises `InputError`.

    Each of `needs` is a column that the header must have, or a list of names that such a column may go by;
    its cell is then also under the first of those names.
    """
    choices = [[need] if isinstance(need, str) else list(need) for need in needs]
    with Source(path) as source:
        require_text(source)
        layout = rows.find_layout(
            source, lambda cells: all(find_column(cells, names) is not None for names in choices)
        )
        if layout is None:
            wanted = " and ".join(" or ".join(map(repr, names)) for names in choices)
            raise rows.no_such_column(source, f"the table needs a header with the columns {wanted}")
        width = len(layout.header)
        indices = {column_key(name): index for index, name in reversed(list(enumerate(layout.header)))}
        indices = dict(sorted(indices.items(), key=lambda item: item[1]))
        indices |= {names[0]: find_column(layout.header, names) or 0 for names in choices}
        for row in filter(None, rows.read_raw_rows(source, layout)):
            if row.line <= layout.line:
                continue
            if width == 1 and '"' not in row.text:
                row = row._replace(cells=[row.text])
            fault = rows.row_fault(row, width)
            if fault or not rows.is_decoded(row.text):
                _stop(source.damage or f"{source.name}:{row.line}: {fault or 'save the file as UTF-8'}")
            cells = [cell.strip() for cell in row.cells or []] + [""] * width
            if any(cells):
                yield Row(row.line, {name: cells[index] for name, index in indices.items()})
        if source.damage:
            _stop(source.damage)
