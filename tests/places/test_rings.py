import numpy as np
import pytest

from carmen_seq2seq.places.gazetteer import STEPS_PER_DEGREE
from carmen_seq2seq.places.rings import packed, unpacked


@pytest.mark.parametrize("reach", [1, 300, 180 * STEPS_PER_DEGREE])
def test_a_ring_comes_back_to_the_last_digit(reach):
    rng = np.random.default_rng(0)
    for count in (1, 4, 500):
        corners = rng.integers(-reach, reach + 1, (count, 2)) / STEPS_PER_DEGREE
        assert unpacked(packed(corners)).tolist() == corners.tolist()
