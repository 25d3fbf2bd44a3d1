"""Which files of a folder are left out as our own outputs, so that no record is counted twice."""

import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import nullcontext, suppress
from functools import cache
from itertools import chain, islice
from pathlib import Path

from carmen_seq2seq.cores import usable_cores
from carmen_seq2seq.errors import InputError, MissingExtraError
from carmen_seq2seq.files import receipts
from carmen_seq2seq.files.containers import is_container, members
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.detect import content_of, read_batches
from carmen_seq2seq.tweets.options import Reading
from carmen_seq2seq.tweets.own_outputs import head_of, recognised
from carmen_seq2seq.tweets.times import iso_time
from carmen_seq2seq.tweets.tweet import Tweet
from carmen_seq2seq.tweets.values import cell_text

_FIRST_RECORDS = 20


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
        found = dict(zip(unlisted, threads.map(recognised, unlisted), strict=True))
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
            with head_of(source) if is_cut else nullcontext(source) as part:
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
            if content_of(member, reading) in ("records", "container"):
                yield from _tweets(member, reading)


def _letters(text: str | None) -> str:
    return "".join(filter(str.isalnum, cell_text(text) or ""))
