"""``carmen-seq2seq locate``: one line of output for each text."""

import argparse
import sys
from collections.abc import Iterator
from itertools import takewhile

import orjson

from carmen_seq2seq.cli.archive_options import positive
from carmen_seq2seq.cli.options import add_model_options, geolocator_from
from carmen_seq2seq.errors import InputError
from carmen_seq2seq.match import Match

BATCH_BYTES, BATCH_LINES = 16 << 20, 16_384


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("texts", nargs="*", metavar="TEXT", help="default, or -: the lines of standard input")
    parser.add_argument("--json", action="store_true", help="write one JSON object a line, with every field")
    parser.add_argument("--top", type=positive, metavar="N", help="give the N likeliest places for each text")
    add_model_options(parser)


def run(args: argparse.Namespace) -> int:
    geolocator = geolocator_from(args)
    faults: list[str] = []
    for texts in _lines(faults) if args.texts in ([], ["-"]) else [args.texts]:
        matches = geolocator.locate_many(texts) if args.json or not args.top else [None] * len(texts)
        lists = [geolocator.candidates(text, args.top) if args.top else None for text in texts]
        try:
            sys.stdout.buffer.write(
                b"".join(map(_json_line if args.json else _plain_line, texts, matches, lists))
            )
        except (UnicodeEncodeError, orjson.JSONEncodeError):
            raise InputError("an argument is not UTF-8 text") from None
        sys.stdout.buffer.flush()
    if not faults:
        return 0
    from carmen_seq2seq.archives.progress import FAULTY, report

    report(f"error: {faults[0]}")
    return FAULTY


def _lines(faults: list[str]) -> Iterator[list[str]]:
    """Batches of standard input's lines. A batch ends early when the input pauses, and a fault ends all."""
    from carmen_seq2seq.files.blocks import blocks
    from carmen_seq2seq.files.encoding import decode, is_decoded
    from carmen_seq2seq.files.source import STDIN, Source

    with Source(STDIN) as source:
        for block in blocks(source, BATCH_BYTES, BATCH_LINES):
            lines = [decode(line).rstrip("\r\n") for line in block.lines()]
            yield (texts := list(takewhile(is_decoded, lines)))
            if len(texts) < len(lines):
                number = block.first_line + len(texts)
                faults.append(f"{source.name}:{number}: not UTF-8 text; save it as UTF-8")
                return
        if source.damage:
            faults.append(source.damage)


def _json_line(text: str, match: Match | None, candidates: list[Match] | None) -> bytes:
    fields = {"text": text, "match": match} | ({} if candidates is None else {"candidates": candidates})
    return orjson.dumps(fields, option=orjson.OPT_APPEND_NEWLINE)


def _plain_line(text: str, match: Match | None, candidates: list[Match] | None) -> bytes:
    shown = filter(None, [match] if candidates is None else candidates)
    cells = [f"{each.full_name}\t{each.level}\t{each.confidence:.2f}" for each in shown]
    return ("\t".join(cells) or "-").encode() + b"\n"
