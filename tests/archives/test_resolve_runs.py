"""Faults, folders, resuming, workers and pipes."""

import gzip
import json
import os
import random
import shutil
import subprocess
import sys
import time

import pytest
from xopen import xopen

from carmen_seq2seq.files.limits import MAX_RECORD_BYTES
from carmen_seq2seq.tweets.batches import json_lines

TWEET = b'{"id":1,"user":{"location":"Tokyo, Japan"}}\n'
RESOLVE = [sys.executable, "-m", "carmen_seq2seq", "resolve"]


@pytest.fixture
def archive(fixtures, tmp_path):
    folder = tmp_path / "in"
    (folder / "2020").mkdir(parents=True)
    (folder / "2020" / "a.jsonl.gz").write_bytes(gzip.compress(TWEET))
    shutil.copy(fixtures / "twarc.csv", folder)
    shutil.copy(fixtures / "v1_array.json", folder)
    return folder


def contents(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("[!.]*.*")}


def test_broken_lines_are_reported_and_kept(command, tmp_path):
    broken = [b'{"id":2,"us\n', b'{"text":"\xff"}\n', b'{"a":' + b"[" * 100_000 + b"]" * 100_000 + b"}\n"]
    (tmp_path / "a.jsonl").write_bytes(b"".join([*broken, b"\n", TWEET]))
    status, out, err = command("resolve", tmp_path / "a.jsonl")
    assert status == 3 and out.startswith(b"".join(broken) + b"\n")
    assert json.loads(out.splitlines()[-1])["location"]["country_code"] == "JP"
    for message in ("a.jsonl:1: not valid JSON", "a.jsonl:2: not UTF-8", "a.jsonl:3: nested too deeply"):
        assert message in err


def test_a_broken_row_does_not_swallow_the_next(command, tmp_path):
    (tmp_path / "a.csv").write_text('id,location\n1,"Oslo\n2,"Tokyo, Japan"\n')
    status, out, err = command("resolve", tmp_path / "a.csv")
    assert status == 3 and "a.csv:2:" in err
    assert out.splitlines()[1] == b'1,"Oslo' and b",JP," in out.splitlines()[2]


@pytest.mark.parametrize("end", [b',\n{"id":', b",\n{oops},\n" + TWEET + b"]", b""])
def test_a_broken_array_is_kept(end, command, tmp_path):
    (tmp_path / "a.json").write_bytes(b"[" + TWEET.strip() + end)
    status, out, err = command("resolve", tmp_path / "a.json")
    assert status == 3 and f"a.json:{2 if end else 1}:" in err
    assert b'"JP"' in out and out.rstrip().endswith(end)


@pytest.mark.parametrize("suffix", ["gz", "bz2", "xz", "zst"])
def test_a_cut_archive_gives_what_could_be_read(suffix, command, tmp_path):
    path, rng = tmp_path / f"a.jsonl.{suffix}", random.Random(0)
    with xopen(path, "wb", compresslevel=1, threads=0) as file:
        file.writelines(
            b'{"text":"%b",%b' % (rng.randbytes(200).hex().encode(), TWEET[1:]) for _ in range(2000)
        )
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    status, _, err = command("resolve", path, "-o", tmp_path / "b.jsonl")
    assert status == 3 and "the archive is cut short" in err
    assert 1500 < (tmp_path / "b.jsonl").read_bytes().count(b'"JP"') < 2000


def test_a_failure_leaves_the_old_output(command, tmp_path):
    (tmp_path / "a.jsonl.gz").write_bytes(gzip.compress(TWEET * 20_000 + b"x" * (MAX_RECORD_BYTES + 1), 1))
    (tmp_path / "b.jsonl").write_text("old")
    status, _, err = command("resolve", tmp_path / "a.jsonl.gz", "-o", tmp_path / "b.jsonl", "--force")
    assert status == 1 and "a.jsonl.gz:20001: a record is larger" in err
    assert (tmp_path / "b.jsonl").read_text() == "old" and len(list(tmp_path.iterdir())) == 2


def test_an_output_that_is_an_input_is_refused(command, archive, tmp_path):
    before, table = contents(archive), archive / "twarc.csv"
    (tmp_path / "soft.csv").symlink_to(table)
    os.link(table, tmp_path / "hard.csv")
    for source, output in [
        (table, table),
        (table, tmp_path / "soft.csv"),
        (table, tmp_path / "hard.csv"),
        (table, archive),
        (archive, archive),
        (archive, table),
    ]:
        status, _, err = command("resolve", source, "-o", output)
        assert status == 1 and "is also an input" in err
    with table.open("ab") as appended, table.open("rb") as read:
        assert subprocess.run([*RESOLVE, table], stdout=appended).returncode == 1
        assert subprocess.run([*RESOLVE, "-o", table], stdin=read).returncode == 1
    assert contents(archive) == before


def test_a_folder_is_mirrored_and_only_unchanged_work_is_skipped(command, archive):
    out = archive / "located"  # inside the input, and still never read as input

    def skipped(*options):
        status, _, err = command("resolve", archive, "-o", out, *options)
        assert status == 0
        return int(err.partition("skipped ")[2][:1] or 0)

    assert skipped() == 0
    first = contents(out)
    assert sorted(first) == ["2020/a.jsonl.gz", "twarc.csv", "v1_array.json"]
    assert b'"JP"' in gzip.decompress(first["2020/a.jsonl.gz"])
    assert skipped() == 3
    (out / "twarc.csv").write_text("spoilt")
    (out / "v1_array.json").unlink()
    status, _, err = command("resolve", archive, "-o", out)
    assert status == 1 and "did not write it" in err and (out / "twarc.csv").read_text() == "spoilt"
    assert skipped("--force") == 1 and contents(out) == first
    table = archive / "twarc.csv"
    times = table.stat()
    table.write_bytes(table.read_bytes().replace(b"Tokyo", b"Osaka"))
    os.utime(table, ns=(times.st_atime_ns, times.st_mtime_ns))
    assert skipped() == 2
    assert skipped("--use", "profile") == 0
    assert skipped("--use", "profile", "--min-confidence", "0.6") == 0


def test_a_bad_file_does_not_stop_a_folder_and_is_not_forgotten(command, archive, tmp_path):
    (archive / "bad.csv").write_text("id,town\n1,Oslo\n")
    (archive / "cut.jsonl").write_bytes(TWEET + TWEET[:9])
    (archive / "README.txt").write_text("Our tweets")
    status, _, err = command("resolve", archive, "-o", tmp_path / "out")
    assert status == 1 and "bad.csv: no column" in err and "left out 1 file" in err
    assert len(contents(tmp_path / "out")) == 4
    (archive / "bad.csv").unlink()
    status, _, err = command("resolve", archive, "-o", tmp_path / "out")
    assert status == 3 and "cut.jsonl: already finished, with 1 fault" in err


def test_files_in_an_output_folder_are_not_lost(command, archive, tmp_path):
    other = shutil.copytree(archive, tmp_path / "other")
    status, _, err = command("resolve", archive, "-o", other)
    assert status == 1 and "did not write it" in err and contents(other) == contents(archive)
    status, _, err = command("resolve", archive / "twarc.csv", other / "twarc.csv", "-o", tmp_path / "out")
    assert status == 1 and "would both be written" in err
    assert command("resolve", archive, other, "-o", tmp_path / "out").status == 0
    assert {"in/twarc.csv", "other/twarc.csv"} < contents(tmp_path / "out").keys()


@pytest.mark.slow
def test_a_killed_run_resumes(command, archive, tmp_path):
    (archive / "z.jsonl.gz").write_bytes(gzip.compress(TWEET * 400_000, 1))
    out = tmp_path / "out"
    # Outside the checkout, so that both runs use the installed model: another copy's work is redone.
    with subprocess.Popen([*RESOLVE, archive, "-o", out], cwd=tmp_path) as process:
        while not (out / ".z.jsonl.gz.partial").exists() and process.poll() is None:
            time.sleep(0.005)
        process.kill()
    assert not (out / "z.jsonl.gz").exists()
    status, _, err = command("resolve", archive, "-o", out)
    assert status == 0 and "400,000 records" in err and "skipped 3 files" in err
    assert not list(out.glob(".*.partial"))


@pytest.mark.slow
def test_workers_write_what_one_process_writes(command, archive, fixtures, tmp_path, monkeypatch):
    monkeypatch.setattr(json_lines, "BATCH_RECORDS", 7)
    path = tmp_path / "a.jsonl"
    path.write_bytes(
        b"".join(b'{"n":%d}\n{\n' % n + (fixtures / "v2_stream.jsonl").read_bytes() for n in range(20))
    )
    alone, shared = command("resolve", path), command("resolve", path, "--jobs", "2")
    assert shared == alone and alone.out.count(b'"JP"') == 20
    for jobs in "12":
        assert command("resolve", archive, "-o", tmp_path / jobs, "--jobs", jobs).status == 0
    assert contents(tmp_path / "1") == contents(tmp_path / "2")


@pytest.mark.slow
@pytest.mark.parametrize(("top", "line"), [(b"", TWEET), (b"id,location\n", b'1,"Tokyo, Japan"\n')])
def test_a_pipe_that_trickles_is_answered_line_by_line(top, line):
    with subprocess.Popen(RESOLVE, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
        for text in (top + line, line):
            process.stdin.write(text)
            process.stdin.flush()
            if text != line:
                assert b"geo_id" in process.stdout.readline()
            assert b"JP" in process.stdout.readline()
        process.stdin.close()
        assert process.wait() == 0
