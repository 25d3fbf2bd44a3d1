"""Which format an input is in, and its batches."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.containers import is_container
from carmen_seq2seq.files.encoding import decode
from carmen_seq2seq.files.formats import FAMILIES, is_text, named_format, require_text
from carmen_seq2seq.files.json_values import PYTHON_REPR, preamble
from carmen_seq2seq.files.new_tables import TABLE_FORMATS, NewTable
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches import delimited, json_array, json_lines, parquet, plain, tweet_table
from carmen_seq2seq.tweets.batches.batch import Batch, Findings
from carmen_seq2seq.tweets.options import NO_OUTPUT, Reading, Writing

Content = Literal["records", "container", "text", "other"]
"""What a file in a folder or archive holds. Only records are always read."""

_ARRAY = re.compile(rb"\s*\[\s*(?:\{\s*\"|\]\s*$|$)")
_INDENTED = re.compile(rb"\s*\{[^\r\n]*(?<!\})\r?\n[ \t]+\"|\s*\{\s*\n")
# The second form is an object inside a JSON string, as Carmen's command writes it.
_OBJECT_LINE = re.compile(rb'^[ \t]*(?:\{\s*"[^"\n]*"\s*:|"\{\\")', re.MULTILINE)
_NO_TWEETS_OF_EXPORT = re.compile(
    rb"window\.(?!YTD\.(?:tweets?|deleted_tweets?|community_tweets?)\.)[\w.]+ = "
)
"""The files of X's own export that hold likes, messages, settings and so on."""


def input_format(source: Source, reading: Reading) -> str:
    """One of json, csv, parquet and text. Tweets are often saved as .txt, so that name proves nothing."""
    if reading.format is None and source.binary_format == "parquet":
        return "parquet"
    claimed = reading.format or named_format(source.path)
    if claimed == "unsupported":
        raise InputError(
            f"{source.name}: this format cannot be read; unpack it, or save it as CSV or Parquet"
        )
    if claimed != "parquet":
        require_text(source)
    if claimed and (reading.format or claimed not in ("text", "container")):
        return FAMILIES.get(claimed, claimed)
    found = _text_format(source, reading)
    return "csv" if found == "text" and reading.columns else found


def _text_format(source: Source, reading: Reading) -> str:
    head = source.head[len(preamble(source.head)) :]
    start = b"".join(source.split(head)[:3])
    if _ARRAY.match(head) or _OBJECT_LINE.search(start) or PYTHON_REPR.match(decode(start[:4096])):
        return "json"
    layout = delimited.find_layout(source, reading)
    return "csv" if layout and (reading.columns or rows.is_regular(source, layout)) else "text"


def content_by_name(path: Path | None, reading: Reading) -> Content | None:
    """None if the name does not tell."""
    named = named_format(path)
    if named == "container":
        return "container"
    return "records" if reading.format or named not in (None, "text") else None


def content_of(source: Source, reading: Reading) -> Content:
    if is_container(source):
        return "container"
    if source.is_sheet:
        return "records" if delimited.find_layout(source, reading) else "other"
    if content := content_by_name(source.path, reading):
        return content
    if _NO_TWEETS_OF_EXPORT.match(source.head):
        return "other"
    # Damage may hide what an archive holds, and must be reported when it is read.
    if source.damage or source.binary_format or (is_text(source) and _text_format(source, reading) != "text"):
        return "records"
    return "text" if named_format(source.path) and is_text(source) else "other"


def _is_a_value_a_line(source: Source) -> bool:
    head = source.head[len(preamble(source.head)) :]
    if head.lstrip().startswith(b"[") and not _OBJECT_LINE.search(head):
        return False
    run_together = b'}{"' in head and source.line_ends[0] not in head.rstrip()
    return not (run_together or _ARRAY.match(head) or _INDENTED.match(head[:4096]))


def read_batches(
    source: Source, reading: Reading, writing: Writing = NO_OUTPUT, includes: Any = None
) -> Iterator[Batch]:
    """The input's records. What is known only at its end, such as damage, comes in a last, empty batch."""
    found = input_format(source, reading)
    if found == "json":
        reader = json_lines if _is_a_value_a_line(source) else json_array
        if writing.into in TABLE_FORMATS:
            table = NewTable(tweet_table.COLUMNS, writing.into)
            whole = reader.batches(
                source, reading._replace(detail="whole"), Writing("jsonl", copies_records=False), includes
            )
            yield from (tweet_table.TweetRows(batch, table, reading.date_order) for batch in whole)
        else:
            yield from reader.batches(source, reading, writing, includes)
    elif found == "text":
        yield from plain.batches(source, writing)
    else:
        yield from (delimited if found == "csv" else parquet).batches(source, reading, writing)
    if source.is_assumed_cp1252:
        yield Batch(
            Findings(notes=[f"{source.name}: read as Windows-1252; --encoding names another encoding"])
        )
    if source.damage:
        yield Batch(Findings(faults=[source.damage]))
