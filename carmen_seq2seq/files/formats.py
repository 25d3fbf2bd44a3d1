"""What a file's name and first bytes say about its format."""

import codecs
from pathlib import Path

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files.atomic import COMPRESSIONS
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
}
FAMILIES = {"jsonl": "json", "tsv": "csv"}
"""Formats that differ only in what the content itself tells."""


def named_format(path: Path | None) -> str | None:
    """The format that a file's name claims, under any compression."""
    if path is not None and path.suffix.lower() in COMPRESSIONS:
        path = path.with_suffix("")
    return None if path is None else SUFFIXES.get(path.suffix.lower())


def require_text(source: Source) -> None:
    start = source.head[:1024]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{source.name}: this is UTF-16; save the file as UTF-8")
    if start.startswith(b"PK\x03\x04") or start[257:262] == b"ustar":
        raise InputError(f"{source.name}: unpack a zip or tar archive first, and save a workbook as CSV")
    if start.count(0) > max(3, len(start) // 8):
        raise InputError(f"{source.name}: this is neither UTF-8 text nor Parquet")
