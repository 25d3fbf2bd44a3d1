import bz2
import gzip
import lzma
import random

import pytest
from fixtures.saving import saved
from xopen import xopen

from carmen_seq2seq.files import compression
from carmen_seq2seq.files.source import Source

TEXT = b"".join(b"line %d\n" % number for number in range(100))


def read(path):
    with Source(path, "utf-8") as source:
        return b"".join(source.chunks()), source.damage


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_damaged_or_cut_later_stream_is_never_taken_for_the_end(suffix, tmp_path):
    with xopen(tmp_path / f"one.{suffix}", "wb", threads=0) as file:
        file.write(TEXT)
    stream, rng = (tmp_path / f"one.{suffix}").read_bytes(), random.Random(0)
    assert read(saved(tmp_path, "a", stream * 3)) == (TEXT * 3, None)
    for at in [*range(8), *rng.sample(range(len(stream)), 40)]:
        flipped = bytearray(stream)
        flipped[at] ^= 1 << rng.randrange(8)
        text, damage = read(saved(tmp_path, "a", stream + flipped + stream))
        # A zstd frame need not have a checksum, and some bits of every header are not used.
        assert text.startswith(TEXT.rstrip()) and (damage or text == TEXT * 3 or (suffix == "zst" and at > 7))
        text, damage = read(saved(tmp_path, "a", stream + stream[: at or 1]))
        assert text.startswith(TEXT.rstrip()) and damage


@pytest.mark.parametrize("module", [gzip, bz2, lzma])
def test_padding_between_and_after_streams(module, tmp_path):
    stream = module.compress(TEXT)
    assert read(saved(tmp_path, "a", stream + bytes(4) + stream + bytes(20_000) + stream + bytes(8))) == (
        TEXT * 3,
        None,
    )


def test_a_bz2_file_gives_the_same_on_several_cores(tmp_path, monkeypatch):
    rng = random.Random(0)
    stream = bz2.compress(rng.randbytes(200_000).hex().encode(), 1)
    flipped = bytearray(stream)
    flipped[len(stream) * 2 // 3] ^= 1
    ends = [b"", stream, bytes(8) + stream, b"junk" * 4 + stream, stream[:20], stream[:-4], stream[:-60_000]]
    paths = [saved(tmp_path, f"{number}.bz2", stream + end) for number, end in enumerate(ends)]
    expected = list(map(read, paths))
    monkeypatch.setattr(compression, "LARGE_BZ2_BYTES", 0)
    assert list(map(read, paths)) == expected
    text, damage = read(saved(tmp_path, "a.bz2", bytes(flipped)))
    assert text.startswith(expected[0][0][:190_000]) and "is damaged" in damage
