"""Parquet. The user's columns pass through as Arrow arrays, with their types."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any

from carmen_seq2seq.errors import InputError, require_extra
from carmen_seq2seq.records.columns import Columns, find_column
from carmen_seq2seq.records.formats.batch import BATCH_BYTES, BATCH_RECORDS, Batch, Header, Reading
from carmen_seq2seq.records.formats.delimited import no_profile, profile_names
from carmen_seq2seq.records.location import Location, free_columns
from carmen_seq2seq.records.source import Source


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


def _columns(table: Any, source: Source, reading: Reading) -> Columns:
    import pyarrow as pa

    names = table.column_names
    if (profile := find_column(names, profile_names(reading))) is None:
        raise InputError(
            f"{source.name}: {no_profile(reading)}. Its columns are: {', '.join(map(repr, names))}"
        )
    kind = table.schema[profile].type
    if pa.types.is_nested(kind) or pa.types.is_integer(kind) or pa.types.is_temporal(kind):
        raise InputError(f"{source.name}: column {names[profile]!r} holds {kind}, not text; see --column")
    return Columns(names, profile)


class _ArrowBatch(Batch):
    def __init__(self, table: Any, columns: Columns) -> None:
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

        number = {
            "id": pa.int64(),
            "latitude": pa.float64(),
            "longitude": pa.float64(),
            "confidence": pa.float64(),
        }
        table = self._table
        for index, name in enumerate(free_columns(table.column_names)):
            values = [location and location[index] for location in locations]
            table = table.append_column(
                name, pa.array(values, number.get(Location._fields[index], pa.string()))
            )
        return table


def _values(column: Any) -> list[Any]:
    import pyarrow as pa

    if pa.types.is_timestamp(column.type):  # Python's datetime has no nanoseconds, and years are UTC's
        column = column.cast(pa.timestamp("s"), safe=False)
    return [
        value.decode(errors="replace") if isinstance(value, bytes) else value for value in column.to_pylist()
    ]
