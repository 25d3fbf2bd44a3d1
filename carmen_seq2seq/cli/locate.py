"""``carmen-seq2seq locate``: one line of output for each text."""

import argparse
import sys
from collections.abc import Iterator

import orjson

from carmen_seq2seq.cli.options import add_model_options, geolocator_from
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.match import Match

BATCH = 16_384


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="default, or -: the lines of standard input")
    parser.add_argument("--json", action="store_true", help="write one JSON object a line, with every field")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    geolocator = geolocator_from(args)
    write = _json_line if args.json else _plain_line
    for texts in _lines() if args.texts in ([], ["-"]) else [args.texts]:
        try:
            sys.stdout.buffer.write(b"".join(map(write, texts, geolocator.locate_many(texts))))
        except (UnicodeEncodeError, orjson.JSONEncodeError):
            raise InputError("an argument is not UTF-8 text") from None
        sys.stdout.buffer.flush()
    return 0


def _lines() -> Iterator[list[str]]:
    """Batches of standard input's lines. A batch ends early when the input pauses."""
    from carmen_seq2seq.files.source import STDIN, Source

    texts: list[str] = []
    number = 0
    with Source(STDIN) as source:
        for lines in source.lines():
            for line in lines:
                number += 1
                try:
                    texts.append(line.decode().rstrip("\r\n"))
                except UnicodeDecodeError:
                    yield texts
                    raise InputError(f"{source.name}:{number}: not UTF-8 text; save it as UTF-8") from None
            if not lines or len(texts) >= BATCH:
                yield texts
                texts = []
        yield texts
        if source.damage:
            raise InputError(source.damage)


def _json_line(text: str, match: Match | None) -> bytes:
    return orjson.dumps({"text": text, "match": match}, option=orjson.OPT_APPEND_NEWLINE)


def _plain_line(text: str, match: Match | None) -> bytes:
    if match is None:
        return b"-\n"
    place = ", ".join(filter(None, (match.city or match.county, match.state, match.country)))
    return f"{place}\t{match.level}\t{match.confidence:.2f}\n".encode()
