"""Reading Parquet within the limits on input, and writing it back so that Spark and pandas see all of it."""

import json
from collections.abc import Iterator
from contextlib import suppress
from itertools import accumulate, chain
from typing import IO, Any

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from carmen_seq2seq.files.limits import MAX_RECORD_BYTES, check_expansion, most_unpacked, too_large
from carmen_seq2seq.files.source import Source

ARROW_TYPES = {int: pa.int64(), float: pa.float64(), str: pa.string()}
_SPARK_SCHEMA = b"org.apache.spark.sql.parquet.row.metadata"
_SPARK_TYPES = {pa.int64(): "long", pa.float64(): "double", pa.string(): "string"}
_AVRO_SCHEMAS = (b"parquet.avro.schema", b"avro.schema")
_WORST_BATCH_BYTES = 32 << 20
"""What a batch may take if each of its cells holds the longest value of its column's dictionary."""


class ParquetReader:
    """Raises `InputError` for a file past a limit, and Arrow's own errors for a damaged one."""

    def __init__(self, name: str, file: IO[bytes], size: int) -> None:
        self._name, self._file, self._size = name, file, size
        self._metadata = pq.read_metadata(file)
        self._groups = [self._metadata.row_group(index) for index in range(self._metadata.num_row_groups)]
        check_expansion(name, size, sum(map(_declared_bytes, self._groups)))
        leaves = list(self._metadata.schema)
        self._int96 = [leaf.path for leaf in leaves if leaf.physical_type == "INT96"]
        self.has_int96 = bool(self._int96) and all(leaf.logical_type.type != "TIMESTAMP" for leaf in leaves)
        """Whether all timestamps are of the INT96 type, which Spark and Hive write."""
        self._coded = self._open(
            read_dictionary=[one.path for one in leaves if one.physical_type == "BYTE_ARRAY"]
        )
        self._reader = self._open(coerce_int96_timestamp_unit="ns" if self._needs_nanoseconds() else "us")
        self.schema = self._reader.schema_arrow

    def tables(self, most_rows: int, usual_bytes: int) -> Iterator[Any]:
        row_bytes = worst_row_bytes = 1
        for index, group in enumerate(self._groups):
            if group.num_rows:
                row_bytes = max(row_bytes, _declared_bytes(group) // group.num_rows)
                self._check_row(row_bytes)
                worst_row_bytes = max(worst_row_bytes, self._dictionary_bytes_per_row(index))
        rows = min(most_rows, usual_bytes // row_bytes + 1, _WORST_BATCH_BYTES // worst_row_bytes + 1)
        unpacked = 0
        for batch in self._reader.iter_batches(batch_size=rows, use_threads=False):
            unpacked += batch.nbytes
            check_expansion(self._name, self._size, unpacked)
            yield pa.Table.from_batches([batch])

    def _open(self, **options: Any) -> Any:
        return pq.ParquetFile(
            self._file, metadata=self._metadata, buffer_size=1 << 20, pre_buffer=False, **options
        )

    def _check_row(self, size: int) -> None:
        if size > MAX_RECORD_BYTES:
            raise too_large(self._name)

    def _dictionary_bytes_per_row(self, index: int) -> int:
        """The most that a row can take. The footer counts a value once, however many rows repeat it."""
        group, total = self._groups[index], 0
        for chunk in map(group.column, range(group.num_columns)):
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
                # The first batch that has a value has the whole dictionary.
                lengths = (pc.max(sizes).as_py() for sizes, _ in self._dictionaries(index, chunk))
                longest = next(filter(None, lengths), 0)
                total += longest * chunk.num_values // group.num_rows
                self._check_row(total)
                if longest * chunk.num_values > most_unpacked(self._size):
                    used = (
                        pc.sum(sizes.take(cells)).as_py() or 0
                        for sizes, cells in self._dictionaries(index, chunk)
                    )
                    for unpacked in accumulate(used):
                        check_expansion(self._name, self._size, unpacked)
        return total

    def _dictionaries(self, index: int, chunk: Any) -> Iterator[tuple[Any, Any]]:
        """For each batch of a column chunk, its dictionary's sizes and its cells' indices into them."""
        # Arrow cannot read every mix of encodings as a dictionary. Real damage shows when the rows are read.
        with suppress(pa.ArrowException, OSError):
            for batch in self._coded.iter_batches(1024, [index], [chunk.path_in_schema], use_threads=False):
                for array in chain.from_iterable(map(_dictionary_arrays, batch.columns)):
                    yield pc.binary_length(array.dictionary), array.indices

    def _needs_nanoseconds(self) -> bool:
        """Whether INT96 values have nanoseconds. Arrow's nanoseconds hold only the years 1678 to 2261."""
        if not self._int96 or _SPARK_SCHEMA in (self._metadata.metadata or {}):
            return False
        fine, coarse = (
            self._open(coerce_int96_timestamp_unit=unit).iter_batches(columns=self._int96, use_threads=False)
            for unit in ("ns", "us")
        )
        needed = False
        for nanoseconds, microseconds in zip(fine, coarse, strict=True):
            try:
                needed |= not pa.table(microseconds).cast(nanoseconds.schema).equals(pa.table(nanoseconds))
            except pa.ArrowInvalid:
                return False
        return needed


def _declared_bytes(group: Any) -> int:
    """A row group's size by the footer. A run of nulls or equal numbers has no size there, only a count."""
    chunks = map(group.column, range(group.num_columns))
    return sum(chunk.total_uncompressed_size + chunk.num_values for chunk in chunks)


def _dictionary_arrays(array: Any) -> list[Any]:
    if pa.types.is_dictionary(array.type):
        return [array]
    if isinstance(array, pa.ExtensionArray):
        return _dictionary_arrays(array.storage)
    if pa.types.is_struct(array.type):
        return [found for field in array.flatten() for found in _dictionary_arrays(field)]
    return _dictionary_arrays(array.values) if pa.types.is_nested(array.type) else []


def column_names(source: Source) -> list[str]:
    """The columns of a Parquet file, or none if it is not one."""
    with suppress(pa.ArrowException), source.seekable() as (file, _):
        return pq.read_schema(file).names
    return []


def open_writer(file: IO[bytes], schema: Any, *, int96: bool) -> Any:
    """A writer for tables that have gained columns since the footer of `schema` was written."""
    footer = {key: value for key, value in (schema.metadata or {}).items() if key not in _AVRO_SCHEMAS}
    # Spark sees only the columns that its own key lists. Without the key it reads the file's schema.
    with suppress(ValueError, LookupError, TypeError):
        declared = json.loads(footer.pop(_SPARK_SCHEMA))
        known = {field["name"] for field in declared["fields"]}
        declared["fields"] += [
            {"name": field.name, "type": _SPARK_TYPES[field.type], "nullable": True, "metadata": {}}
            for field in schema
            if field.name not in known
        ]
        footer[_SPARK_SCHEMA] = json.dumps(declared).encode()
    return pq.ParquetWriter(file, schema.with_metadata(footer), use_deprecated_int96_timestamps=int96)
