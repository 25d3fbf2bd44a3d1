from pathlib import Path
from typing import NamedTuple

import pytest

from carmen_seq2seq.cli import main


class Result(NamedTuple):
    status: int
    out: bytes
    err: str


@pytest.fixture
def fixtures():
    return Path(__file__).parents[1] / "fixtures"


@pytest.fixture
def command(capfdbinary):
    """Runs the command in this process, which spares each test the import of torch."""

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        out, err = capfdbinary.readouterr()
        return Result(status, out, err.decode())

    return run
