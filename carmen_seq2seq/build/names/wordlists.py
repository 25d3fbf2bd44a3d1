"""Read the word lists in ``data/wordlists``."""

import csv
from functools import cache

import orjson

from carmen_seq2seq.resources import data_path


def table(name: str) -> list[dict[str, str]]:
    with data_path(f"wordlists/{name}.tsv").open(encoding="utf-8", newline="") as lines:
        return list(csv.DictReader(lines, delimiter="\t", quoting=csv.QUOTE_NONE))


@cache
def phrases() -> dict[str, dict[str, list[str]]]:
    return dict(orjson.loads(data_path("wordlists/phrases.json").read_bytes()))
