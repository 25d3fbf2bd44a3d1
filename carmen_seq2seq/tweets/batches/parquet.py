"""Parquet. The user's columns pass through as Arrow arrays, with their types."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from carmen_seq2seq.errors import InputError, require_extra
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.files.tables import find_column
from carmen_seq2seq.match import FIELD_TYPES
from carmen_seq2seq.tweets.batches.batch import BATCH_BYTES, BATCH_RECORDS, Batch, Reading
from carmen_seq2seq.tweets.batches.delimited import no_profile, profile_names
from carmen_seq2seq.tweets.columns import TweetColumns
from carmen_seq2seq.tweets.location import LOCATION_FIELDS, Location, free_columns


def batches(source: Source, reading: Reading) -> Iterator[Batch]:
    require_extra("parquet", "pyarrow")
    import pyarrow as pa
    import pyarrow.parquet as pq

    with ExitStack() as files:
        if source.path is not None and source.path.is_file() and not source.compressed:
            stream: Any = files.enter_context(source.path.open("rb"))
        else:  # Parquet's index is at its end
            stream = files.enter_context(tempfile.TemporaryFile())
            stream.writelines(source.chunks())
        try:
            file = pq.ParquetFile(stream, buffer_size=1 << 20, pre_buffer=False)
            empty = file.schema_arrow.empty_table()
            columns = _columns(_flattened(empty), source, reading)
            yield _ArrowBatch(empty, columns)  # so that a file without rows still gives its columns
            groups = (file.metadata.row_group(index) for index in range(file.num_row_groups))
            row_bytes = max((group.total_byte_size // (group.num_rows or 1) for group in groups), default=1)
            size = min(BATCH_RECORDS, BATCH_BYTES // (row_bytes + 1) + 1)
            for rows in file.iter_batches(batch_size=size, use_threads=False):
                yield _ArrowBatch(pa.Table.from_batches([rows]), columns)
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source.name}: not a whole Parquet file ({error})") from None


def _flattened(table: Any) -> Any:
    """The table with the fields of its structs as columns, such as `user.location`."""
    while (flat := table.flatten()).column_names != table.column_names:
        table = flat
    return table


def _columns(table: Any, source: Source, reading: Reading) -> TweetColumns:
    import pyarrow as pa

    names = table.column_names
    if (profile := find_column(names, profile_names(reading))) is None:
        raise InputError(
            f"{source.name}: {no_profile(reading)}. Its columns are: {', '.join(map(repr, names))}"
        )
    kind = table.schema[profile].type
    if pa.types.is_nested(kind) or pa.types.is_integer(kind) or pa.types.is_temporal(kind):
        raise InputError(f"{source.name}: column {names[profile]!r} holds {kind}, not text; see --column")
    return TweetColumns(names, profile)


class _ArrowBatch(Batch):
    def __init__(self, table: Any, columns: TweetColumns) -> None:
        super().__init__()
        self._table, self._columns = table, columns
        self.header = Header(("parquet",), table.schema.remove_metadata())

    def parse(self) -> None:
        flat = _flattened(self._table)
        indices = list(self._columns.indices.values())
        for cells in zip(*(_values(flat.column(index)) for index in indices), strict=True):
            self.tweets.append(self._columns.tweet(dict(zip(indices, cells, strict=True))))

    def render(self, locations: Sequence[Location | None]) -> Any:
        import pyarrow as pa

        types = {int: pa.int64(), float: pa.float64(), str: pa.string()}
        table = self._table
        for field, name in zip(LOCATION_FIELDS, free_columns(table.column_names), strict=True):
            values = [location and location.fields[field] for location in locations]
            table = table.append_column(name, pa.array(values, types[FIELD_TYPES.get(field, str)]))
        return table


def _values(column: Any) -> list[Any]:
    import pyarrow as pa

    if pa.types.is_timestamp(column.type):  # Python's datetime has no nanoseconds, and years are UTC's
        column = column.cast(pa.timestamp("s"), safe=False)
    return [
        value.decode(errors="replace") if isinstance(value, bytes) else value for value in column.to_pylist()
    ]
