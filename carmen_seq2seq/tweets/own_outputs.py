"""Which files this package wrote. A command may replace its own, and a folder is read without them.

A file is known by what it holds, so that it may be moved, renamed, or of an earlier release.
"""

import os
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import cache, partial
from importlib.util import find_spec
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple

from carmen_seq2seq.cores import usable_cores
from carmen_seq2seq.errors import InputError, MissingExtraError
from carmen_seq2seq.files import receipts, rows
from carmen_seq2seq.files.containers import is_container, members
from carmen_seq2seq.files.folders import is_hidden
from carmen_seq2seq.files.formats import is_text
from carmen_seq2seq.files.json_values import loads_exactly
from carmen_seq2seq.files.source import HEAD_BYTES, Source
from carmen_seq2seq.tweets.batches.json_lines import JsonBatch
from carmen_seq2seq.tweets.detect import content_of, read_batches
from carmen_seq2seq.tweets.location import added_columns
from carmen_seq2seq.tweets.objects import is_user, read_tweet
from carmen_seq2seq.tweets.options import Reading, Writing
from carmen_seq2seq.tweets.times import iso_time
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.values import cell_text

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
_FIRST_RECORDS = 20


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
    found, names = _recognised(path)
    if found == kind == "located":
        return not names or names[-1] in added_columns(names)
    return (found == kind and columns.issuperset(names)) or _is_blank(path)


def outputs_among(folder: Path, paths: Sequence[Path], reading: Reading) -> set[Path]:
    """Those of a folder's files that are ours and hold no records, or hold another file's records again."""

    @cache
    def receipts_in(parent: Path) -> receipts.Receipts | None:
        return receipts.Receipts(parent) if os.access(parent / receipts.FILE, os.R_OK) else None

    def is_listed(path: Path, parents: Sequence[Path]) -> bool:
        return any((found := receipts_in(folder / parent)) and found.lists(path) for parent in parents)

    in_subfolders = {path for path in paths if is_listed(path, path.relative_to(folder).parents[:-1])}
    paths = [path for path in paths if path not in in_subfolders]
    # A folder that `resolve` wrote is read whole when it is named.
    unlisted = [path for path in paths if not is_listed(path, [Path()])]
    with ThreadPoolExecutor(usable_cores()) as threads:  # The start of a bz2 file takes long to unpack.
        found = dict(zip(unlisted, threads.map(_recognised, unlisted), strict=True))
    ours = {path: output for path, output in found.items() if output.kind}
    # JSON comes first, because a table that was made from it has less, and parts come before their sum.
    located = [path for path in ours if ours[path].kind == "located"]
    located.sort(key=lambda path: (bool(ours[path].columns), path.stat().st_size))
    others = [path for path in paths if path not in ours]
    return in_subfolders | (ours.keys() - _without_copies(located, others, reading))


def _without_copies(located: list[Path], others: list[Path], reading: Reading) -> list[Path]:
    """The located files that have records of their own."""
    if len(located) + len(others) == 1 or not located:
        return located
    starts = {path: _first_records(path, reading) for path in (*others, *located)}
    by_first: dict[object, list[Path]] = defaultdict(list)
    for path in filter(starts.get, others):
        by_first[starts[path][0]].append(path)

    def records(path: Path) -> Iterator[object]:
        return chain(starts[path], islice(_records(path, reading), len(starts[path]), None))

    def is_copy(path: Path) -> bool:
        """Whether it holds other files one after another. The last of them may have grown since."""
        matching: dict[Path, Iterator[object]] = {}
        for number, record in enumerate(records(path)):
            expected = {other: next(rest, None) for other, rest in matching.items()}
            ended = next((other for other in expected if expected[other] is None), None)
            matching = {other: matching[other] for other in expected if expected[other] == record}
            if ended or not number:
                matching |= {other: islice(records(other), 1, None) for other in by_first.get(record, ())}
            if not matching:
                # Two waves of a panel start alike. An output that starts like an input was made from it.
                inputs = [other for other in expected if other not in located and number >= _FIRST_RECORDS]
                if not (shared := ended or min(inputs, default=None)):
                    return False
                raise InputError(
                    f"{path} repeats records of {shared}, and has others too; "
                    "move one of the two out of the folder, or name the files to read"
                )
        return True

    kept = []
    for path in located:
        if not is_copy(path):
            by_first[starts[path][0]].append(path)
            kept.append(path)
    return kept


def _first_records(path: Path, reading: Reading) -> list[object]:
    """The last record of a file's head may be cut, and a page may be longer than the head."""
    in_head = list(islice(_records(path, reading, head_only=True), _FIRST_RECORDS + 1))[:-1]
    return in_head or list(islice(_records(path, reading), _FIRST_RECORDS))


def _records(path: Path, reading: Reading, *, head_only: bool = False) -> Iterator[object]:
    """What every format that `resolve` writes keeps of each record, as far as the file can be read."""
    if os.path.isfile(path):  # noqa: PTH113
        with suppress(InputError, MissingExtraError, OSError), Source(path, reading.encoding) as source:
            is_cut = head_only and not (source.binary_format or is_container(source))
            with _head_of(source) if is_cut else nullcontext(source) as part:
                for tweet in _tweets(part, reading._replace(detail="who")):
                    when = tweet.time and iso_time(tweet.time, reading.date_order)
                    # In a table, text may have gained an apostrophe or lost half an emoji.
                    kept = _letters(tweet.user_id), when or _letters(tweet.profile)
                    if any(kept) or tweet.point or tweet.place:  # A row of mere marks is no record there.
                        yield kept


def _tweets(source: Source, reading: Reading) -> Iterator[Tweet]:
    if not is_container(source):
        for batch in read_batches(source, reading):
            batch.parse()
            yield from batch.tweets
        return
    for member in members(source, lambda damage: None):
        with member:
            is_shown = not any(map(is_hidden, member.member[-1].split("/")))
            if is_shown and content_of(member, reading) in ("records", "container"):
                yield from _tweets(member, reading)


def _letters(text: str | None) -> str:
    return "".join(filter(str.isalnum, cell_text(text) or ""))


def _head_of(source: Source) -> Source:
    """An input that ends soon after its start, so that reading it is quick."""
    head = source.inside("", [source.head[:HEAD_BYTES]], is_sheet=source.is_sheet)
    head.encoding = "utf-8"
    return head


def _recognised(path: Path) -> Output:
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
    with _head_of(source) as head:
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
