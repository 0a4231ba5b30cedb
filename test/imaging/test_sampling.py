import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import map_coordinates

from cf_tracker import Box
from cf_tracker.imaging.sampling import halved, sample, unpacked

regions = st.builds(Box, *[st.floats(-60, 60)] * 2, *[st.floats(1, 120)] * 2)
sides = st.integers(1, 50)


@given(sides, sides, st.sampled_from([(), (3,), (4,)]), regions, sides, sides, st.booleans())
def test_sampling_is_bilinear_with_replicated_borders(rows, columns, depth, region, w, h, smooth):
    frame = np.random.default_rng(rows).integers(0, 256, (rows, columns, *depth), np.uint8)
    taps = 2 if smooth else 1
    y = region.y + (np.arange(h * taps) + 0.5) * region.h / (h * taps) - 0.5
    x = region.x + (np.arange(w * taps) + 0.5) * region.w / (w * taps) - 0.5
    planes = np.moveaxis(frame, 2, 0)[:3] if depth else [frame] * 3
    where = np.meshgrid(y, x, indexing="ij")
    fine = np.dstack([map_coordinates(p / 1, where, order=1, mode="nearest") for p in planes])
    expected = fine.reshape(h, taps, w, taps, 3).mean(axis=(1, 3))
    for layout in (frame, np.asfortranarray(frame)):
        patch = sample(layout, region, w, h, smooth_above=0 if smooth else np.inf)
        np.testing.assert_allclose(unpacked(patch)[:, :, :3], expected, atol=3.5)


def test_halving_averages_blocks_inside_the_margin():
    patch = np.random.default_rng(0).integers(0, 2**32, (10, 14), np.uint32)
    expected = unpacked(patch)[1:-1, 1:-1, :3].reshape(4, 2, 6, 2, 3).mean(axis=(1, 3))
    np.testing.assert_allclose(unpacked(halved(patch, 1))[:, :, :3], expected, atol=0.5)
