"""What a file's name and first bytes say about its format."""

from pathlib import Path

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.compression import COMPRESSIONS
from carmen_seq2seq.files.source import Source

SUFFIXES = {
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".json": "json",
    ".csv": "csv",
    ".tsv": "tsv",
    ".tab": "tsv",
    ".parquet": "parquet",
    ".pq": "parquet",
    ".txt": "text",
    **dict.fromkeys((".zip", ".tar", ".tgz", ".tbz2", ".txz", ".xlsx", ".xlsm"), "container"),
    **dict.fromkeys(
        (".7z", ".rar", ".lz4", ".lzo", ".snappy", ".br", ".xls", ".xlsb", ".ods"), "unsupported"
    ),
    **dict.fromkeys((".arrow", ".feather", ".avro", ".orc", ".bson", ".sqlite", ".h5"), "unsupported"),
    **dict.fromkeys((".rds", ".rda", ".rdata", ".pkl", ".pickle", ".dta", ".sav"), "unsupported"),
}
"""A container is read but not written. An unsupported format holds data, but is neither."""
FAMILIES = {"jsonl": "json", "tsv": "csv"}
"""Formats that differ only in what the content itself tells."""


def compression_suffix(path: Path) -> str:
    return path.suffix if path.suffix.lower() in COMPRESSIONS else ""


def named_format(path: Path | None) -> str | None:
    """The format that a file's name claims, under any compression."""
    if path is None:
        return None
    return SUFFIXES.get((path.with_suffix("") if compression_suffix(path) else path).suffix.lower())


def is_text(source: Source) -> bool:
    start = source.head[:1024]
    return source.binary_format is None and start.count(0) <= max(3, len(start) // 8)


def require_text(source: Source) -> None:
    if source.binary_format:
        raise InputError(f"{source.name}: this is a {source.binary_format} file; save the table as CSV")
    if not is_text(source):
        raise InputError(
            source.damage
            or f"{source.name}: this is not text in a known encoding; see --encoding and --format"
        )
    if source.encoding_error:
        raise source.encoding_error
