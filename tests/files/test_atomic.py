import gzip

import pytest
from fixtures.saving import saved

from carmen_seq2seq.errors import Seq2SeqError
from carmen_seq2seq.files.atomic import atomic_write


def contents(folder):
    return [(path.name, path.read_bytes()) for path in folder.iterdir()]


def test_a_file_is_written_whole_or_not_at_all(tmp_path):
    path = saved(tmp_path, "out.gz", "old")
    path.chmod(0o600)
    with pytest.raises(KeyboardInterrupt), atomic_write(path) as file:
        file.write(b"half")
        raise KeyboardInterrupt
    assert contents(tmp_path) == [("out.gz", b"old")]
    with atomic_write(path) as file:
        file.write(b"new")
    assert gzip.decompress(path.read_bytes()) == b"new"
    assert path.stat().st_mode & 0o777 == 0o600


def test_a_second_run_on_one_output_is_refused_at_its_start(tmp_path):
    with atomic_write(tmp_path / "out") as first:
        with pytest.raises(Seq2SeqError, match="another run"), atomic_write(tmp_path / "out"):
            pytest.fail("the second run began")
        first.write(b"first")
    assert contents(tmp_path) == [("out", b"first")]


def test_a_file_that_appears_meanwhile_is_kept(tmp_path):
    with pytest.raises(Seq2SeqError, match="--force"), atomic_write(tmp_path / "out", lambda path: False):
        saved(tmp_path, "out", "theirs")
    assert contents(tmp_path) == [("out", b"theirs")]
