"""Reading JSON tweets without decoding the fields that a command does not need.

Which fields a record is read from depends on its keys. So a sample of the records shows which keys occur,
and `TweetColumns` which paths they lead to. A record with any other key is left to be decoded whole.
"""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import lru_cache
from itertools import compress, count, repeat
from operator import attrgetter, is_, is_not
from typing import Any

import msgspec
import numpy as np

from carmen_seq2seq.files.json_values import top_level
from carmen_seq2seq.tweets.columns import Path, TweetColumns, attribute
from carmen_seq2seq.tweets.location import free_field
from carmen_seq2seq.tweets.objects import is_user, reader_of
from carmen_seq2seq.tweets.options import Reading
from carmen_seq2seq.tweets.tweet import Tweet

SAMPLE_STEP = 32
MOST_KEYS = 200
"""A tweet has about 30. Records with far more between them have no common layout."""
_SHORT_BYTES = 8
_CHECKED_TOGETHER = 64
Keys = tuple[str, ...]
Shape = tuple[TweetColumns, str]
"""A reader of records, and the key under which they get their location."""
_NOT_DECODED = (msgspec.DecodeError, UnicodeError, RecursionError)
_NOT_AN_OBJECT = str | int | float | bool | list | None


class PartialReader:
    """Reads the runs of one batch. It learns from that batch alone, so every process reads it alike."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._sampled: set[Keys] = set()
        self._known: Keys = ()
        self._optional: Keys = ()
        self._bulky, self._paths = frozenset[str](), frozenset[Path]()
        self._shapes: dict[tuple[bool, ...], Shape | None] = {}
        """By which of the optional keys a record has."""
        self._knows_enough = False
        """Whether the last run was read whole, so that the next needs no sample."""

    def read(self, pieces: Sequence[bytes]) -> tuple[list[Any], list[str]]:
        """Each piece's tweet and the key for its location. The key is empty if the piece was not read."""
        tweets: list[Any] = [None] * len(pieces)
        fields = [""] * len(pieces)
        for indices, found, field in self._groups(pieces):
            if len(found) == len(pieces):
                tweets, fields = found, [field] * len(found)
                break
            for index, tweet in zip(indices, found, strict=True):
                tweets[index], fields[index] = tweet, field
        self._knows_enough = any(fields) and all(fields)
        return tweets, fields

    def _groups(self, pieces: Sequence[bytes]) -> Iterator[tuple[list[int], list[Tweet], str]]:
        for piece in () if self._knows_enough else pieces[::SAMPLE_STEP]:
            with suppress(*_NOT_DECODED):
                self._learn(top_level(piece))
        if not self._known or not (
            decoder := _decoder(self._known, self._optional, self._bulky, self._paths)
        ):
            return
        records = _decoded(decoder.decode, pieces)
        has = [map(is_not, _values(records.values(), key), repeat(msgspec.UNSET)) for key in self._optional]
        flags = list(zip(*has, strict=True)) if has else [()] * len(records)
        for new in sorted(set(flags) - self._shapes.keys()):
            self._shapes[new] = self._shape(new)
        shapes = list(map(self._shapes.get, flags))
        for shape in filter(None, set(shapes)):
            columns, field = shape
            indices = list(compress(records, map(is_, shapes, repeat(shape))))
            group = list(map(records.get, indices))
            cells = {key: list(_values(group, key)) for key in columns.keys_read}
            yield indices, columns.tweets(cells, len(group)), field

    def _learn(self, record: dict[str, msgspec.Raw]) -> None:
        if (keys := tuple(record)) not in self._sampled:
            known = tuple(dict.fromkeys((*self._known, *keys)))
            if len(known) > MOST_KEYS or not (columns := self._reader(keys)):
                return
            self._sampled.add(keys)
            self._known, self._shapes = known, {}
            self._optional = tuple(key for key in known if not all(key in one for one in self._sampled))
            self._paths |= columns.paths_read
        self._bulky = self._bulky.union(key for key, value in record.items() if len(value) > _SHORT_BYTES)

    def _reader(self, keys: Iterable[str]) -> TweetColumns | None:
        """None unless the keys alone show that the records are tweets or users."""
        columns, needs_a_look = reader_of(tuple(sorted(keys)), self._reading)
        return None if needs_a_look else columns

    def _shape(self, flags: tuple[bool, ...]) -> Shape | None:
        """Most optional keys change nothing. Records that differ only in those get one shape."""
        keys = {*self._known} - {*self._optional} | {*compress(self._optional, flags)}
        columns = self._reader(keys)
        if not columns or not columns.paths_read <= self._paths:
            return None
        field = free_field(keys, own_location=is_user(dict.fromkeys(keys)))
        known = (one for one in self._shapes.values() if one and one[1] == field)
        return next((one for one in known if one[0].reads_as(columns)), (columns, field))


def _values(records: Iterable[Any], key: str) -> Iterator[Any]:
    return map(attrgetter(attribute(key)), records)


def _decoded(decode: Any, pieces: Sequence[bytes]) -> dict[int, Any]:
    """The records that `decode` takes, by their index."""
    records: dict[int, Any] = {}
    for start in range(0, len(pieces), _CHECKED_TOGETHER):
        run = pieces[start : start + _CHECKED_TOGETHER]
        # msgspec does not check the text that it skips.
        is_text = is_utf8(b"".join([piece for piece in run if not piece.isascii()]))
        left = zip(count(start), map(decode, run), strict=False) if is_text else None
        while left:
            with suppress(*_NOT_DECODED):  # `left` goes on after a piece that raises.
                records.update(left)
                left = None
    return records


def is_utf8(data: bytes) -> bool:
    """Decodes only the runs of eight bytes that are not ASCII, and the run after each, which is quicker."""
    if not data:
        return True
    runs = np.frombuffer(data, np.uint64, len(data) // 8)
    is_kept = np.ones(len(runs), bool)
    is_high = (runs & np.uint64(0x8080_8080_8080_8080)) != 0
    is_kept[1:] = is_high[1:] | is_high[:-1]
    try:
        (runs.compress(is_kept).tobytes() + data[runs.nbytes :]).decode()
    except UnicodeDecodeError:
        return False
    return True


@lru_cache(maxsize=256)
def _decoder(known: Keys, optional: Keys, bulky: frozenset[str], paths: frozenset[Path]) -> Any:
    # Every key is declared, so that a new one shows. A null or a count is quicker to decode than to skip.
    types = dict.fromkeys(known, Any) | dict.fromkeys(bulky, msgspec.Raw) | _types(paths)
    fields = [
        (attribute(key), types[key], msgspec.UNSET if key in optional else msgspec.NODEFAULT) for key in known
    ]
    try:
        return msgspec.json.Decoder(_struct(fields, known, forbid_unknown_fields=True))
    except ValueError:  # msgspec has no way to name a key that JSON must escape.
        return None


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
