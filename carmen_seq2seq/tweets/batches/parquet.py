"""Parquet. The user's columns pass through as Arrow arrays, with their types."""

from collections.abc import Iterator, Sequence
from itertools import chain
from math import inf
from typing import Any

from carmen_seq2seq.errors import InputError, require_extra
from carmen_seq2seq.files.folders import Partition
from carmen_seq2seq.files.new_tables import arrow_columns
from carmen_seq2seq.files.rows import columns_error
from carmen_seq2seq.files.sink import Header
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import (
    BATCH_BYTES,
    BATCH_RECORDS,
    Batch,
    beyond,
    no_profile,
    table_columns,
)
from carmen_seq2seq.tweets.columns import TweetColumns
from carmen_seq2seq.tweets.location import LOCATION_COLUMNS, Location, free_columns, location_cells
from carmen_seq2seq.tweets.options import Reading, Writing


def batches(source: Source, reading: Reading, writing: Writing) -> Iterator[Batch]:
    require_extra("parquet", "pyarrow")
    import pyarrow as pa

    from carmen_seq2seq.files.parquet import ParquetReader

    with source.seekable() as (file, size):
        try:
            reader = ParquetReader(source.name, file, size)
            empty = pa.Table.from_batches([], reader.schema)
            partitioned = _with_partition(empty, source.partition)
            columns = _columns(_flattened(partitioned), source, reading)
            schema = (partitioned if writing.is_shared else empty).schema.remove_metadata()
            header, row = Header(("parquet",), schema, int96=reader.has_int96, columns=schema.names), 1
            # An empty batch comes first, so that a file without rows still gives its columns.
            for table in chain([empty], reader.tables(BATCH_RECORDS, BATCH_BYTES)):
                yield _ArrowBatch(_with_partition(table, source.partition), header, columns, source.name, row)
                row += table.num_rows
        except (pa.ArrowException, OSError) as error:
            raise InputError(f"{source.name}: not a whole Parquet file ({error})") from None


def _with_partition(table: Any, partition: Partition) -> Any:
    import pyarrow as pa

    for name, (value, is_integer) in beyond(partition, table.column_names).items():
        kind = pa.int64() if is_integer else pa.string()
        table = table.append_column(name, pa.repeat(pa.scalar(value, kind), table.num_rows))
    return table


def _flattened(table: Any) -> Any:
    """The table with the fields of its structs as columns, such as `user.location`."""
    while (flat := table.flatten()).column_names != table.column_names:
        table = flat
    return table


def _columns(table: Any, source: Source, reading: Reading) -> TweetColumns:
    import pyarrow as pa

    names = table.column_names
    columns = table_columns(source, names, reading)
    if not columns.has_evidence:
        raise columns_error(source, no_profile(reading), names)
    for (index,) in columns.paths["profile"]:
        kind = table.schema[index].type
        # Joined to another column, a number may be a postcode.
        is_number = pa.types.is_integer(kind) and len(reading.columns) < 2
        if pa.types.is_nested(kind) or pa.types.is_temporal(kind) or is_number:
            raise InputError(f"{source.name}: column {names[index]!r} holds {kind}, not text; see --column")
    return columns


class _ArrowBatch(Batch):
    """`table` ends in the partition's columns, which are written only if the header has them."""

    def __init__(self, table: Any, header: Header, columns: TweetColumns, name: str, first_row: int) -> None:
        super().__init__()
        self._table, self.header, self._columns = table, header, columns
        self._name, self._first_row, self._width = name, first_row, len(header.columns)

    def _parse(self) -> None:
        flat = _flattened(self._table)
        cells = {index: _values(flat.column(index)) for index in self._columns.keys_read}
        self.tweets = self._columns.tweets(cells, flat.num_rows)
        for row, fault in self._columns.point_faults(cells, self.tweets):
            self.findings.faults.append(f"{self._name}: row {self._first_row + row}: {fault}")

    def render(self, locations: Sequence[Location | None]) -> Any:
        table = self._table.select(range(self._width))
        added = arrow_columns(list(map(location_cells, locations)), LOCATION_COLUMNS.values())
        for name, column in zip(free_columns(table.column_names), added, strict=True):
            table = table.append_column(name, column)
        return table


def _values(column: Any) -> list[Any]:
    import pyarrow as pa
    import pyarrow.compute as pc

    if pa.types.is_timestamp(column.type):
        # Seconds are enough. As text it cannot overflow Python's datetime.
        column = column.cast(pa.timestamp("s"), safe=False).cast(pa.string())
        column = pc.binary_join_element_wise(column, "Z", "")
    if pa.types.is_float32(column.type):  # From 2**24 on it has lost digits, which an exponent shows.
        return [f"{value:.6e}" if value and 2**24 <= value < inf else value for value in column.to_pylist()]
    return [
        value.decode(errors="replace") if isinstance(value, bytes) else value for value in column.to_pylist()
    ]
