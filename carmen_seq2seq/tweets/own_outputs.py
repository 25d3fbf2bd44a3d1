"""Which files this package wrote. A command may replace its own.

A file is known by what it holds, so that it may be moved, renamed, or of an earlier release.
"""

import os
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.util import find_spec
from itertools import chain
from pathlib import Path
from typing import Literal, NamedTuple

from carmen_seq2seq.errors import InputError, OptionError
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.column_names import column_key
from carmen_seq2seq.files.formats import is_text
from carmen_seq2seq.files.json_values import keys_of, loads_exactly
from carmen_seq2seq.files.source import HEAD_BYTES, Source
from carmen_seq2seq.tweets.batches.json_lines import JsonBatch
from carmen_seq2seq.tweets.detect import read_batches
from carmen_seq2seq.tweets.location import added_columns
from carmen_seq2seq.tweets.objects import is_user, read_tweet
from carmen_seq2seq.tweets.options import Reading, Writing

Kind = Literal["located", "homes", "regions", "review", "page", "map", "figures", "corpus"]

_COLUMNS: dict[Kind, tuple[str, ...]] = {
    "homes": ("home_months", "user_id", "records", "evidence"),
    "regions": ("users_per_100k", "place_latitude", "records", "users"),
    "review": ("runner_up_1", "text", "place", "our_answer"),  # A sample has these too.
}
"""Columns that each of our own tables has had in every release."""
_STARTS: dict[Kind, re.Pattern[bytes]] = {
    "page": re.compile(
        rb'<!doctype html>\n<html lang="en">\n<head>\n<meta charset="utf-8">\n'
        rb"""<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src """
    ),
    "map": re.compile(rb'\{"type":"FeatureCollection","generator":"carmen-seq2seq",'),
    "figures": re.compile(rb'\{\s+"format_version": \d+,\s+"(records|version)": '),
    "corpus": re.compile(
        rb'\{\s+"format_version": \d+,\s+"made_by": |\{"text":"(?:[^"\\]|\\.)*","place":(\d+|null),"country":'
    ),
}
_MARKS = [b"_resolution_method", *(names[0].encode() for names in _COLUMNS.values())]
"""Text without any of these is none of our tables, which is quicker to tell than its header."""
# Carmen's own locations have a `resolution_method` too, but no `level`.
_ADDED_FIELD = re.compile(
    rb',"(?P<prefix>geo\d*_)?location":'
    rb'(?:null|(?P<answer>\{"id":\d+,[^{}]*"resolution_method":"\w+","level":[^{}]*\}))\}\s*\Z'
)
_LONGEST_FIELD = 4096
_LOCATION_KEY = re.compile(r"(geo\d*_)?location")


class Output(NamedTuple):
    """`kind` is None for a file that is not ours. Only a table has `columns`."""

    kind: Kind | None = None
    columns: Sequence[str] = ()


def earlier(kind: Kind, columns: Collection[str] = (), *, force: bool) -> Callable[[Path], bool] | None:
    """The test that a file must pass to be replaced by an output of this kind, as `atomic_write` takes it.

    A table to which the user has added a column fails. `columns` are all that ours may have.
    """
    return None if force else partial(_is_earlier, kind, frozenset(columns))


def _is_earlier(kind: Kind, columns: frozenset[str], path: Path) -> bool:
    found, names = recognised(path)
    if found == kind == "located":
        return not names or names[-1] in added_columns(names)
    return (found == kind and columns.issuperset(names)) or _is_blank(path)


def refuse_to_drop_fields(path: Path, new: Iterable[Sequence[str]]) -> None:
    """Stop if a located file has a column or field, such as the user's notes, that the new records lack.

    `new` gives their columns, or each set of their keys. It is read only as far as is needed.
    """
    columns = recognised(path).columns
    lost = dict(chain.from_iterable(map(_numbered, [columns] if columns else located_keys(path))))
    is_compared = bool(columns)  # Tweets differ in their fields, so only other tweets show that one is lost.
    for names in new if lost else ():
        is_compared = True
        if not (lost := {key: lost[key] for key in lost.keys() - dict(_numbered(names))}):
            return
    if lost and is_compared:
        raise OptionError(
            f"{path} has the {'column' if columns else 'field'} {min(lost.values())!r}, which would be lost; "
            "name another output, or use --force"
        )


def _numbered(names: Sequence[str]) -> Iterator[tuple[tuple[str, int], str]]:
    """Each name that is not ours, under its loose spelling and the number of its copy."""
    ours, copies = added_columns(names), Counter[str]()
    for name in (name for name in names if name not in ours):
        copies[key := column_key(name)] += 1
        yield (key, copies[key]), name


def located_keys(path: Path) -> Iterator[list[str]]:
    """The sets of keys that a file's JSON records have beside their location."""
    if os.path.isfile(path):  # noqa: PTH113
        with suppress(InputError, OSError), Source(path) as source:
            batches = (one for one in read_batches(source, Reading("json")) if isinstance(one, JsonBatch))
            for pieces, _ in chain.from_iterable(batch.runs() for batch in batches):
                for keys in set(map(keys_of, pieces)):
                    if any(map(_LOCATION_KEY.fullmatch, keys)):
                        yield [key for key in keys if not _LOCATION_KEY.fullmatch(key)]


def head_of(source: Source) -> Source:
    """An input that ends soon after its start, so that reading it is quick."""
    head = source.inside("", [source.head[:HEAD_BYTES]], is_sheet=source.is_sheet)
    head.encoding = "utf-8"
    return head


def recognised(path: Path) -> Output:
    if not os.path.isfile(path):  # noqa: PTH113  # Opening a pipe would wait for a writer.
        return Output()
    with suppress(InputError, OSError), Source(path) as source:
        if source.binary_format == "parquet" and find_spec("pyarrow"):
            from carmen_seq2seq.files.parquet import column_names

            return _table(column_names(source))
        if not is_text(source):
            return Output()
        head = source.head[:HEAD_BYTES]
        for kind, start in _STARTS.items():
            if start.match(head):
                return Output(kind)
        if any(mark in head for mark in _MARKS) and (
            layout := rows.find_layout(source, lambda names: _table(names).kind is not None)
        ):
            return _table(layout.header)
        if (b'"resolution_method":' in head or b'location":null}' in head) and _has_added_fields(source):
            return Output("located")
    return Output()


def _table(names: Sequence[str]) -> Output:
    added = added_columns(names)
    if len(added) > 1 and added[-1] == names[-1]:  # Whatever it held before, `resolve` wrote it last.
        return Output("located", names)
    kinds: list[Kind] = [kind for kind, columns in _COLUMNS.items() if set(names).issuperset(columns)]
    return Output(kinds[0], names) if kinds else Output("located", names) if len(added) > 1 else Output()


def _has_added_fields(source: Source) -> bool:
    """Whether the last field of each of the first tweets is ours."""
    with head_of(source) as head:
        batch = next(read_batches(head, Reading("json"), Writing()))
    if not isinstance(batch, JsonBatch):
        return False
    batch.parse()
    texts = batch.tweet_texts()
    fields = [found for text in texts if (found := _ADDED_FIELD.search(text[-_LONGEST_FIELD:]))]
    if not texts or len(fields) < len(texts):
        return False
    if any(found["prefix"] or found["answer"] for found in fields):
        return True
    # Nothing was located. A null `location` is ours on a tweet, but a user object has its own.
    record = loads_exactly(texts[0])
    del record["location"]
    return read_tweet(record) is not None and not is_user(record)


def _is_blank(path: Path) -> bool:
    with suppress(InputError, OSError), Source(path) as source:
        return not source.head.strip() and source.damage is None
    return False
