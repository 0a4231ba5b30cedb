import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.tracking.surroundings import context
from cf_tracker.tracking.thumbnail import compare, thumbnail

BOX = Box(8, 8, 12, 12)


@given(st.integers(0, 2**32 - 1), st.integers(0, 50))
def test_light_changes_brightness_and_roughness_but_not_the_picture(seed, lift):
    dim, other = np.random.default_rng(seed).integers(0, 100, (2, 28, 28, 3), np.uint8)
    bright = 2 * dim + np.uint8(lift)
    first, second, third = (thumbnail(context(frame, BOX)) for frame in (dim, bright, other))
    picture, roughness, brightness = compare(first, second)
    means = [frame[8:20, 8:20, 1].mean() + 10 for frame in (bright, dim)]
    assert picture == pytest.approx(1, abs=1e-3)
    assert roughness == pytest.approx(math.log(2), abs=0.05)
    assert brightness == pytest.approx(math.log(means[0] / means[1]), abs=1e-3)
    assert abs(compare(first, third)[0]) < 0.3
