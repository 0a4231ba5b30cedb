import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.features.blocks import Block, BlockTransform, bilinear, cubic
from cf_tracker.features.saliency import salient_cells
from cf_tracker.imaging.sampling import sample, unpacked
from cf_tracker.imaging.warping import turned
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.peaks import find_peak
from test.trackers.stage import GROUND, TARGET


@settings(max_examples=30)
@given(
    st.integers(36, 45),
    st.sampled_from([(4, 2.0), (6, 3.0), (8, 0.5)]),
    st.sampled_from([cubic, bilinear]),
    st.floats(-8, 8),
)
def test_a_blob_is_at_one_place_whatever_the_blocks_stride(cells, layout, interpolation, x):
    stride, first = layout
    places = first + stride * np.arange(4 * cells // stride) - 2 * cells
    blob = np.exp(-((places - x) ** 2 + places[:, None] ** 2) / (2 * 8**2))
    block, grid = Block(np.dstack([blob] * 8).astype("f4"), stride, first), Grid(cells, cells)
    plane = BlockTransform(block, grid, 4, interpolation)(block.values)[:, :, 0].copy()
    dx, dy, height = find_peak(grid.response_map(plane), grid, 5)
    # A bilinear peak leans toward the nearest sample.
    close = 0.7 if interpolation is cubic else stride / 2
    assert (4 * dx, 4 * dy) == pytest.approx((x, 0), abs=close)
    assert height == pytest.approx(1, abs=0.25)


@pytest.mark.parametrize("quarters", range(4))
def test_a_region_turned_clockwise_shows_the_picture_turned_back(quarters):
    region = Box(100, 120, 40, 40)
    patch = unpacked(turned(GROUND, region, quarters * math.pi / 2, 40, 40, 1))[:, :, :3]
    expected = np.rot90(unpacked(sample(GROUND, region, 40, 40, 1))[:, :, :3], quarters)
    np.testing.assert_allclose(patch, expected, atol=1)


def test_a_lone_object_is_salient_and_the_plain_around_it_is_not():
    frame = np.full((160, 160, 3), 170, np.uint8)
    frame[68:92, 68:92] = TARGET[::4, ::4]
    salient = salient_cells(sample(frame, Box(0, 0, 160, 160), 160, 160, 1), 40, 40)
    assert salient[17:23, 17:23].mean() > 0.8
    assert salient.mean() < 0.2
