"""A run that is stopped leaves no working file, no unfinished output and no process."""

import gzip
import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

import psutil
import pytest

from carmen_seq2seq.signals import stopping_cleanly

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform == "win32", reason="POSIX signals")]
TWEETS = gzip.compress(b'{"user":{"id":7,"location":"Tokyo, Japan"}}\n' * 100_000, 1) * 100


@pytest.fixture
def start(tmp_path):
    """Starts a command on two long files, and waits until `is_ready`. Nothing may be left of it."""
    for folder in ("in", "tmp", "out"):
        (tmp_path / folder).mkdir()
    for name in "ab":
        (tmp_path / "in" / f"{name}.jsonl.gz").write_bytes(TWEETS)
    started = []

    def run(arguments, is_ready, before=()):
        command = [*before, sys.executable, "-m", "carmen_seq2seq", *arguments.split()]
        environment = os.environ | {"TMPDIR": str(tmp_path / "tmp")}
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE}
        process = psutil.Popen(command, cwd=tmp_path, env=environment, start_new_session=True, **pipes)
        started.append(process)
        while not is_ready(process):
            assert process.poll() is None
            time.sleep(0.002)
        started.extend(process.children())
        return process

    yield run
    _, alive = psutil.wait_procs(started, 0)
    alive = [process for process in alive if process.status() != psutil.STATUS_ZOMBIE]
    for process in alive:
        process.kill()
    left = [path.name for folder in ("tmp", "out") for path in (tmp_path / folder).iterdir()]
    assert not alive and set(left) <= {".carmen-seq2seq-resolve.jsonl"}


def has_written(folder, pattern):
    return lambda _: any(path.stat().st_size for path in folder.glob(pattern))


@pytest.mark.parametrize(
    ("arguments", "name", "send"),
    [
        ("users in -o out/homes.csv -j 1", "SIGTERM", os.kill),
        ("stats in -j 2", "SIGHUP", os.killpg),
        ("users in/a.jsonl.gz -o out/homes.csv -j 2", "SIGTERM", os.kill),
    ],
)
def test_working_files_are_removed(arguments, name, send, start, tmp_path):
    process = start(arguments, has_written(tmp_path, "tmp/*/*.jsonl"))
    for _ in range(2):
        send(process.pid, number := getattr(signal, name))
    assert (process.communicate()[1], process.returncode) == (b"", 128 + number)


@pytest.mark.parametrize("name", ["SIGTERM", "SIGKILL"])
def test_workers_remove_their_unfinished_outputs(name, start, tmp_path):
    process = start("resolve in -o out -j 2", has_written(tmp_path, "out/.*.partial"))
    process.send_signal(getattr(signal, name))
    workers = process.children()
    assert process.communicate()[1] == b""  # The workers hold this pipe open too.
    psutil.wait_procs(workers, 1)


def test_ctrl_c_while_workers_start(start):
    process = start("resolve in/a.jsonl.gz -o out/a.jsonl -j 2", lambda process: process.children())
    os.killpg(process.pid, signal.SIGINT)
    assert (process.communicate()[1], process.returncode) == (b"", 130)


def test_a_worker_that_dies_is_an_error(start, tmp_path):
    process = start("users in -j 2", has_written(tmp_path, "tmp/*/*.jsonl"))
    process.children()[0].kill()
    assert b"a worker process died" in process.communicate()[1] and process.returncode == 1


def test_an_interrupt_that_a_library_swallows_comes_again_and_spares_the_clean_up():
    steps = []
    with pytest.raises(KeyboardInterrupt), stopping_cleanly([]):
        with suppress(KeyboardInterrupt):
            signal.raise_signal(signal.SIGTERM)
        try:
            for _ in range(3000):
                time.sleep(0.01)
            steps.append("went on")
        finally:
            signal.raise_signal(signal.SIGTERM)
            steps.append("cleaned up")
    assert steps == ["cleaned up"]


def test_an_interrupt_that_a_library_turns_into_an_error_is_still_a_stop():
    with pytest.raises(KeyboardInterrupt), stopping_cleanly([]):
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt as interrupt:
            raise ImportError("initialization failed") from interrupt


def test_nohup_still_protects_a_run(start, tmp_path):
    process = start("users in -j 1", has_written(tmp_path, "tmp/*/*.jsonl"), ["nohup"])
    process.send_signal(signal.SIGHUP)
    process.send_signal(signal.SIGTERM)
    process.communicate()
    assert process.returncode == 128 + signal.SIGTERM
