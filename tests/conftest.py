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
