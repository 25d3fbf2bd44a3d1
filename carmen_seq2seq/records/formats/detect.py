"""Which format an input is in, and its batches."""

import codecs
import re
from collections.abc import Iterator
from pathlib import Path

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.records.formats import delimited, json_array, json_lines, parquet, plain, rows
from carmen_seq2seq.records.formats.batch import Batch, Reading
from carmen_seq2seq.records.source import Source
from carmen_seq2seq.records.whole import COMPRESSIONS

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

_ARRAY = re.compile(rb"\s*\[\s*(?:\{\s*\"|\]\s*$|$)")
_INDENTED = re.compile(rb"\s*\{[^\r\n]*(?<!\})\r?\n[ \t]+\"|\s*\{\s*\n")
_OBJECT_LINE = re.compile(rb'^[ \t]*\{\s*"[^"\n]*"\s*:', re.MULTILINE)


def named_format(path: Path | None) -> str | None:
    """The format that a file's name claims, under any compression."""
    if path is not None and path.suffix.lower() in COMPRESSIONS:
        path = path.with_suffix("")
    return None if path is None else SUFFIXES.get(path.suffix.lower())


def input_format(source: Source, reading: Reading) -> str:
    """One of json, csv, parquet and text. Tweets are often saved as .txt, so that name proves nothing."""
    if reading.format is None and source.head.startswith(b"PAR1"):
        return "parquet"
    claimed = reading.format or named_format(source.path)
    if claimed != "parquet":
        require_text(source)
    if claimed is not None and (claimed != "text" or reading.format):
        return FAMILIES.get(claimed, claimed)
    if _ARRAY.match(source.head) or _OBJECT_LINE.search(b"".join(source.split(source.head)[:3])):
        return "json"
    layout = delimited.find_layout(source, reading)
    return "csv" if reading.column or (layout and rows.is_regular(source, layout)) else "text"


def require_text(source: Source) -> None:
    start = source.head[:1024]
    if start.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError(f"{source.name}: this is UTF-16; save the file as UTF-8")
    if start.startswith(b"PK\x03\x04") or start[257:262] == b"ustar":
        raise InputError(f"{source.name}: unpack a zip or tar archive first, and save a workbook as CSV")
    if start.count(0) > max(3, len(start) // 8):
        raise InputError(f"{source.name}: this is neither UTF-8 text nor Parquet")


def _is_a_value_a_line(source: Source) -> bool:
    head = source.head
    if head.lstrip().startswith(b"[") and not _OBJECT_LINE.search(head):
        return False
    run_together = b'}{"' in head and source.line_ends[0] not in head.rstrip()
    return not (run_together or _ARRAY.match(head) or _INDENTED.match(head[:4096]))


def read_batches(source: Source, reading: Reading) -> Iterator[Batch]:
    """The input's records. Damage to the archive comes last, as a batch with only that fault."""
    found = input_format(source, reading)
    if found == "json":
        reader = json_lines if _is_a_value_a_line(source) else json_array
    else:
        reader = {"csv": delimited, "parquet": parquet, "text": plain}[found]
    yield from reader.batches(source, reading)
    if source.damage:
        last = Batch()
        last.faults.append(source.damage)
        yield last
