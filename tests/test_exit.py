"""The command's process ends without Python's own teardown, and loses nothing by that."""

import subprocess
import sys

import pytest

PROGRAM = """
import atexit, sys
from carmen_seq2seq import __main__ as command

def main(real=command.main):
    atexit.register(sys.stderr.write, "a library's last words")
    return real()

command.main = main
sys.exit(command.run())
"""


@pytest.mark.parametrize(
    ("arguments", "status", "output"),
    [
        (["locate", "Oslo"], 0, "Oslo, Oslo, Norway"),
        (["resolve", "missing.csv"], 1, ""),
        (["nonsense"], 2, ""),
    ],
)
def test_the_status_the_output_and_exit_handlers_survive(arguments, status, output, tmp_path):
    done = subprocess.run(
        [sys.executable, "-c", PROGRAM, *arguments], cwd=tmp_path, capture_output=True, text=True
    )
    assert (done.returncode, done.stdout.partition("\t")[0]) == (status, output)
    assert done.stderr.endswith("a library's last words")
