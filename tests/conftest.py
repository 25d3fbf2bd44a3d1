import os
import shutil

import pytest

from carmen_seq2seq import Geolocator
from carmen_seq2seq.resources import data_path


@pytest.fixture(scope="session")
def geolocator():
    return Geolocator()


@pytest.fixture
def checkpoint_copy(tmp_path):
    return shutil.copytree(data_path("model"), tmp_path / "model")


@pytest.fixture(scope="session")
def lacking():
    """Skip a test whose tool is not on this machine, except in CI, which must have them all."""
    return lambda tool: (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {tool}")
