"""The limits on input, which keep a small hostile or damaged file from taking all memory or time."""

from carmen_seq2seq.errors import InputError

MAX_RECORD_BYTES = 32 << 20
"""A page of 500 tweets with every expansion is a few megabytes."""
MAX_EXPANSION = 500
"""How many times its own size a zip, workbook or Parquet file may unpack to. Tweets reach about 20."""
ALWAYS_ALLOWED_BYTES = 256 << 20
"""A file that unpacks to no more than this is read however well it is compressed."""


def too_large(where: str) -> InputError:
    return InputError(f"{where}: a record is larger than the limit of {MAX_RECORD_BYTES >> 20} MB")


def most_unpacked(stored: int) -> int:
    return max(ALWAYS_ALLOWED_BYTES, MAX_EXPANSION * stored)


def check_expansion(name: str, stored: int, unpacked: int) -> None:
    if unpacked > most_unpacked(stored):
        raise InputError(
            f"{name}: its {stored:,} bytes unpack to {unpacked >> 20:,} MB or more; the limit is "
            f"{ALWAYS_ALLOWED_BYTES >> 20} MB or {MAX_EXPANSION} times the file's size, whichever is larger"
        )
