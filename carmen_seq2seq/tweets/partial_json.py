"""Reading JSON tweets without decoding the fields that a command does not need.

Which fields a record is read from depends on its keys. So a sample of a batch shows which keys occur, and
`TweetColumns` which paths they lead to. A record with any other key is left to be decoded whole.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import chain, compress, repeat
from operator import attrgetter, is_not
from typing import Any

import msgspec

from carmen_seq2seq.files.blocks import is_utf8
from carmen_seq2seq.tweets.batches.batch import Reading
from carmen_seq2seq.tweets.columns import Path, TweetColumns, attribute
from carmen_seq2seq.tweets.objects import columns_by_keys
from carmen_seq2seq.tweets.tweet import Tweet

SAMPLE_STEP = 32
MOST_KEYS = 200
"""A tweet has about 30. Records with far more between them have no common layout."""
_SHORT_BYTES = 8
_CHECKED_TOGETHER = 64
Keys = tuple[str, ...]
_NOT_AN_OBJECT = str | int | float | bool | list | None
_top_level = msgspec.json.Decoder(dict[str, msgspec.Raw]).decode


def read_partly(pieces: Sequence[bytes], reading: Reading) -> Iterator[tuple[Keys, list[int], list[Tweet]]]:
    """For each set of keys, the indices of the pieces that could be read in this way, and their tweets."""
    sampled, bulky = _sample(pieces)
    shapes = {keys: columns for keys in sampled if (columns := _reader(keys, reading))}
    known = tuple(dict.fromkeys(chain(*sorted(shapes, key=len, reverse=True))))
    if not 0 < len(known) <= MOST_KEYS:
        return
    optional = tuple(key for key in known if not all(key in keys for keys in shapes))
    paths = frozenset().union(*(columns.paths_read(reading.detail) for columns in shapes.values()))
    try:
        decode = _decoder(known, optional, bulky.intersection(known), paths).decode
    except ValueError:  # msgspec has no way to name a key that JSON must escape.
        return
    for present, indices, records in _by_keys(decode, pieces, optional):
        keys = tuple(key for key in known if key in present or key not in optional)
        if (columns := _reader(keys, reading)) and (wanted := columns.paths_read(reading.detail)) <= paths:
            cells = {
                key: list(map(attrgetter(attribute(key)), records)) for key in {path[0] for path in wanted}
            }
            yield keys, indices, columns.tweets(cells, len(records), reading.detail)


def _reader(keys: Keys, reading: Reading) -> TweetColumns | None:
    return columns_by_keys(keys, reading.columns, reading.prefer_column, reading.group_column)


def _sample(pieces: Sequence[bytes]) -> tuple[list[Keys], frozenset[str]]:
    """The keys of some of the records, and those under which one of them has a long value."""
    records = []
    for piece in pieces[::SAMPLE_STEP]:
        with suppress(ValueError, RecursionError):
            records.append(_top_level(piece))
    bulky = (key for record in records for key, value in record.items() if len(value) > _SHORT_BYTES)
    return list(dict.fromkeys(map(tuple, records))), frozenset(bulky)


@lru_cache(maxsize=256)
def _decoder(known: Keys, optional: Keys, bulky: frozenset[str], paths: frozenset[Path]) -> Any:
    # Every key is declared, so that a new one shows. A null or a count is quicker to decode than to skip.
    types = dict.fromkeys(known, Any) | dict.fromkeys(bulky, msgspec.Raw) | _types(paths)
    fields = [
        (attribute(key), types[key], msgspec.UNSET if key in optional else msgspec.NODEFAULT) for key in known
    ]
    return msgspec.json.Decoder(_struct(fields, known, forbid_unknown_fields=True))


def _types(paths: Iterable[Path]) -> dict[str, Any]:
    """The type to decode under each first key of `paths`. A value at which a path ends is decoded whole."""
    below: dict[str, list[Path]] = defaultdict(list)
    for path in sorted(paths):
        below[path[0]].append(path[1:])
    return {key: _object(_types(rest)) if all(rest) else Any for key, rest in below.items()}


def _object(types: dict[str, Any]) -> Any:
    return _struct([(attribute(key), kind, None) for key, kind in types.items()], types) | _NOT_AN_OBJECT


def _struct(fields: list[Any], keys: Iterable[str], **options: bool) -> Any:
    names = {attribute(key): key for key in keys}
    return msgspec.defstruct("Fields", fields, rename=names, kw_only=True, gc=False, **options)  # type: ignore[arg-type]


def _by_keys(
    decode: Any, pieces: Sequence[bytes], optional: Keys
) -> Iterator[tuple[set[str], list[int], list[Any]]]:
    """The pieces that `decode` takes, in groups by which of the `optional` keys they have."""
    indices, records = [], []
    for start in range(0, len(pieces), _CHECKED_TOGETHER):
        run = pieces[start : start + _CHECKED_TOGETHER]
        if is_utf8(b"".join(run)):  # msgspec does not check the text that it skips.
            for index, piece in enumerate(run, start):
                try:
                    records.append(decode(piece))
                except (ValueError, RecursionError):
                    continue
                indices.append(index)
    has = [map(is_not, map(attrgetter(attribute(key)), records), repeat(msgspec.UNSET)) for key in optional]
    groups: dict[tuple[bool, ...], list[int]] = defaultdict(list)
    for row, flags in enumerate(zip(*has, strict=True) if has else repeat((), len(records))):
        groups[flags].append(row)
    for flags, rows in groups.items():
        yield set(compress(optional, flags)), [indices[row] for row in rows], [records[row] for row in rows]
