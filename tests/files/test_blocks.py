import codecs
import gzip
import random
from itertools import pairwise

import pytest
from fixtures.saving import saved

from carmen_seq2seq.errors import InputError
from carmen_seq2seq.files import source as sources
from carmen_seq2seq.files.blocks import blocks
from carmen_seq2seq.files.source import Source


def cut(source):
    with source:
        return [(block.first_line, block.lines()) for block in blocks(source, 300, 7)]


@pytest.mark.parametrize("seed", range(12))
def test_blocks_do_not_depend_on_how_the_bytes_arrive(seed, tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "HEAD_BYTES", 30)
    rng = random.Random(seed)
    end = rng.choice(["\n", "\r\n", "\r"])
    lines = [f'{{"é":"{"x" * rng.choice([0, 5, 90, 700]) * bool(n)}"}}{end}' for n in range(60)]
    text = "".join(lines).removesuffix(end * (seed % 2))
    data, cuts = text.encode(), sorted(rng.sample(range(40, len(text)), 50))
    found = cut(Source(saved(tmp_path, "a", data)))
    assert [line for _, lines in found for line in lines] == data.splitlines(keepends=True)
    assert all(len(lines) <= 7 and len(b"".join(lines[:-1])) < 300 for _, lines in found)
    assert all(first + len(lines) == after for (first, lines), (after, _) in pairwise(found))
    for other in (codecs.BOM_UTF8 + data, gzip.compress(data), text.encode("utf-16")):
        assert cut(Source(saved(tmp_path, "b", other))) == found
    chunks = [data[start:stop] for start, stop in zip([0, *cuts], [*cuts, None], strict=True)]
    assert cut(Source("archive").inside("a", chunks)) == found


def test_a_file_that_shrinks_is_an_error(tmp_path):
    with Source(path := saved(tmp_path, "a", '{"a":1}\n' * 3)) as source:
        block = next(blocks(source, 300, 7))
    path.write_text("{}")
    with pytest.raises(InputError, match="shrank"):
        block.lines()
