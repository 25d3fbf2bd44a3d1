"""Whether a file is an earlier output of `resolve`, which a new run may replace."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from carmen_seq2seq.errors import InputError, require_extra
from carmen_seq2seq.files import rows
from carmen_seq2seq.files.formats import is_text
from carmen_seq2seq.files.json_values import loads_exactly
from carmen_seq2seq.files.source import Source
from carmen_seq2seq.tweets.batches.batch import Reading
from carmen_seq2seq.tweets.batches.json_lines import JsonBatch
from carmen_seq2seq.tweets.detect import read_batches
from carmen_seq2seq.tweets.location import added_columns
from carmen_seq2seq.tweets.objects import is_user, read_tweet

# Carmen's own locations have a `resolution_method` too, but no `level`.
_ADDED_FIELD = re.compile(
    rb',"(?P<prefix>geo\d*_)?location":'
    rb'(?:null|(?P<answer>\{"id":\d+,[^{}]*"resolution_method":"\w+","level":[^{}]*\}))\}\s*\Z'
)
_LONGEST_FIELD = 4096


def is_own_output(path: Path) -> bool:
    """Whether a table's last columns, or the last field of each of the first tweets, are ours."""
    with suppress(InputError, OSError), Source(path) as source:
        if source.binary_format == "parquet":
            require_extra("parquet", "pyarrow")
            from carmen_seq2seq.files.parquet import column_names

            return _ends_with_added_columns(column_names(source))
        if not source.head.strip():
            return source.damage is None
        if is_text(source):
            return rows.find_layout(source, _ends_with_added_columns) is not None or _has_added_fields(source)
    return False


def _ends_with_added_columns(names: Sequence[str]) -> bool:
    added = added_columns(names)
    return len(added) > 1 and added[-1] == names[-1]


def _has_added_fields(source: Source) -> bool:
    batch = next(read_batches(source, Reading("json")))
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
