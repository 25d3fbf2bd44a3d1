"""Plain text, one profile string a line. It is written out as user objects, or as a table."""

from collections.abc import Iterator, Sequence

from carmen_seq2seq.files.blocks import blocks
from carmen_seq2seq.files.cells import write_cells
from carmen_seq2seq.files.encoding import NOT_UTF8, decode, is_decoded
from carmen_seq2seq.files.json_values import dumps
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import BATCH_BYTES, BATCH_RECORDS, Batch, is_cut
from carmen_seq2seq.tweets.batches.delimited import TableBatch, table_header
from carmen_seq2seq.tweets.batches.json_lines import JsonBatch
from carmen_seq2seq.tweets.location import Location, free_columns, last_member
from carmen_seq2seq.tweets.options import Writing
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.values import as_text


class _Strings(Batch):
    header = JsonBatch.header

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def render(self, locations: Sequence[Location | None]) -> bytes:
        return b"".join(
            b'{"location":%b%b\n' % (dumps(text), last_member("geo_location", location))
            for text, location in zip(self.texts, locations, strict=True)
        )


def batches(source: Source, writing: Writing) -> Iterator[Batch]:
    separator = {"csv": ",", "tsv": "\t"}.get(writing.into or "")
    for block in blocks(source, BATCH_BYTES, BATCH_RECORDS):
        batch = _Strings() if separator is None else _table(separator)
        batch.paused = block.paused
        for number, line in enumerate(block.lines(), block.first_line):
            text = decode(line).rstrip("\r\n")
            fault = "the line is cut short" if is_cut(source, line) else None
            fault = fault or (None if is_decoded(text) else NOT_UTF8)
            if fault:
                batch.findings.faults.append(f"{source.name}:{number}: {fault}")
            batch.tweets.append(Tweet(profile=None if fault else as_text(text)))
            if isinstance(batch, TableBatch):
                batch.add(write_cells([text], separator or "")[1:], "\n", is_record=True)
            else:
                batch.texts.append(text)
        yield batch


def _table(separator: str) -> TableBatch:
    top = "location" + write_cells(free_columns([]), separator) + "\n"
    return TableBatch(table_header(separator, ["location"], top.encode()), separator)
