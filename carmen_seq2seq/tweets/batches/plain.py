"""Plain text, one profile string a line. It is written out as user objects, or as a table."""

from collections.abc import Iterator, Sequence

from carmen_seq2seq.files.cells import write_cells
from carmen_seq2seq.files.encoding import NOT_UTF8, decode, is_decoded
from carmen_seq2seq.files.json_values import dumps
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import Batch, Writing, gathered, is_cut
from carmen_seq2seq.tweets.batches.delimited import TableBatch, table_header
from carmen_seq2seq.tweets.batches.json_lines import JsonBatch
from carmen_seq2seq.tweets.location import Location, free_columns
from carmen_seq2seq.tweets.tweet import Tweet, as_text


class _Strings(Batch):
    header = JsonBatch.header

    def __init__(self) -> None:
        super().__init__()
        self.texts: list[str] = []

    def render(self, locations: Sequence[Location | None]) -> bytes:
        return b"".join(
            dumps({"location": text, "geo_location": location and location.fields}) + b"\n"
            for text, location in zip(self.texts, locations, strict=True)
        )


def batches(source: Source, writing: Writing) -> Iterator[Batch]:
    separator = {"csv": ",", "tsv": "\t"}.get(writing.into or "")
    number = 0
    for lines, paused in gathered(source.lines()):
        batch = _Strings() if separator is None else _table(separator)
        batch.paused = paused
        for line in lines:
            number += 1
            text = decode(line).rstrip("\r\n")
            fault = "the line is cut short" if is_cut(source, line) else None
            fault = fault or (None if is_decoded(text) else NOT_UTF8)
            if fault:
                batch.findings.faults.append(f"{source.name}:{number}: {fault}")
            tweet = Tweet(profile=None if fault else as_text(text))
            if isinstance(batch, TableBatch):
                batch.add(write_cells([text], separator or "")[1:], tweet, "\n")
            else:
                batch.texts.append(text)
                batch.tweets.append(tweet)
        yield batch


def _table(separator: str) -> TableBatch:
    top = "location" + write_cells(free_columns([]), separator) + "\n"
    return TableBatch(table_header(separator, ["location"], top.encode()), separator)
