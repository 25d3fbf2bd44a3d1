"""Which format an input is in, and its batches."""

import re
from collections.abc import Iterator

from carmen_seq2seq.files import rows
from carmen_seq2seq.files.formats import FAMILIES, named_format, require_text
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches import delimited, json_array, json_lines, parquet, plain
from carmen_seq2seq.tweets.batches.batch import Batch, Reading

_ARRAY = re.compile(rb"\s*\[\s*(?:\{\s*\"|\]\s*$|$)")
_INDENTED = re.compile(rb"\s*\{[^\r\n]*(?<!\})\r?\n[ \t]+\"|\s*\{\s*\n")
_OBJECT_LINE = re.compile(rb'^[ \t]*\{\s*"[^"\n]*"\s*:', re.MULTILINE)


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
