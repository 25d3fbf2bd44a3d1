"""Plain text, one profile string a line. It is written out as user objects, or as a table."""

from collections.abc import Iterator, Sequence

from carmen_seq2seq.files.blocks import blocks
from carmen_seq2seq.files.cells import write_cell, write_cells
from carmen_seq2seq.files.encoding import NOT_UTF8, decode, encode, is_decoded
from carmen_seq2seq.files.json_values import dumps
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import BATCH_BYTES, BATCH_RECORDS, Batch, is_cut
from carmen_seq2seq.tweets.batches.delimited import added_cells, table_header
from carmen_seq2seq.tweets.batches.json_lines import JsonBatch
from carmen_seq2seq.tweets.location import LOCATION_COLUMNS, Location, last_member
from carmen_seq2seq.tweets.options import Writing
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.values import as_text


class _Strings(Batch):
    header = JsonBatch.header

    def __init__(self, separator: str | None) -> None:
        super().__init__()
        self._separator, self.texts = separator, list[str]()
        if separator:
            top = f"location{write_cells(LOCATION_COLUMNS, separator)}\n"
            self.header = table_header(separator, ["location"], top.encode())

    def render(self, locations: Sequence[Location | None]) -> bytes:
        pairs = zip(self.texts, locations, strict=True)
        if separator := self._separator:
            return b"".join(
                b"%b%b\n" % (encode(write_cell(text, separator)), added_cells(at, separator))
                for text, at in pairs
            )
        return b"".join(
            b'{"location":%b%b\n' % (dumps(text), last_member("geo_location", at)) for text, at in pairs
        )


def batches(source: Source, writing: Writing) -> Iterator[Batch]:
    for block in blocks(source, BATCH_BYTES, BATCH_RECORDS):
        batch = _Strings({"csv": ",", "tsv": "\t"}.get(writing.into or ""))
        batch.paused = block.paused
        for number, line in enumerate(block.lines(), block.first_line):
            batch.texts.append(text := decode(line).rstrip("\r\n"))
            fault = "the line is cut short" if is_cut(source, line) else None
            if fault := fault or (None if is_decoded(text) else NOT_UTF8):
                batch.findings.faults.append(f"{source.name}:{number}: {fault}")
            batch.tweets.append(Tweet(profile=None if fault else as_text(text)))
        yield batch
