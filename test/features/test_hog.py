import numpy as np
import pytest

from cf_tracker.features import hog


def patch_of(bgr):
    bgra = np.dstack([bgr, np.full(bgr.shape[:2], 255)]).astype(np.uint8)
    return bgra.view(np.uint32)[:, :, 0].copy()


def described(bgr, cell, count=1):
    rows, columns = (bgr.shape[0] // count - 2) // cell, (bgr.shape[1] - 2) // cell
    out = np.empty((31, count * rows * columns), np.float32)
    hog.describe(patch_of(bgr), count, cell, 0.0, out)
    return out.reshape(31, count, rows, columns)


def ramp(degrees):
    y, x = np.mgrid[-9:9, -9:9]
    angle = np.radians(degrees)
    return np.dstack([np.round(128 + 9 * (x * np.cos(angle) + y * np.sin(angle)))] * 3)


@pytest.mark.parametrize(
    ("degrees", "expected"), [*((20 * k, k) for k in range(18)), (90, 5), (270, 14)]
)
def test_a_ramp_saturates_its_own_orientation_only(degrees, expected):
    wanted = np.zeros(31)
    wanted[[expected, 18 + expected % 9]] = 0.4
    wanted[27:] = 0.2357 * 0.2
    np.testing.assert_allclose(described(ramp(degrees), 4)[:, 0, 1, 2], wanted, atol=1e-5)


def test_the_strongest_colour_channel_gives_the_orientation():
    image = ramp(0)
    image[:, :, 1] = 128 + (ramp(120)[:, :, 1] - 128) * 1.15
    assert described(image.clip(0, 255), 4)[:18, 0, 1, 1].argmax() == 6


@pytest.mark.parametrize("cell", [1, 4])
def test_contrast_does_not_matter_and_a_half_turn_swaps_the_signs(cell):
    image = np.random.default_rng(cell).integers(0, 120, (26, 34, 3))
    features = described(image, cell)
    np.testing.assert_allclose(described(2 * image + 7, cell), features, atol=1e-4)
    turned = described(image[::-1, ::-1], cell)[:, :, ::-1, ::-1]
    np.testing.assert_allclose(np.roll(turned[:18], 9, axis=0), features[:18], atol=1e-4)


def test_stacked_patches_do_not_affect_each_other():
    images = np.random.default_rng(0).integers(0, 256, (3, 14, 22, 3))
    together = described(images.reshape(-1, 22, 3), 4, count=3)
    for index, image in enumerate(images):
        np.testing.assert_allclose(together[:, index], described(image, 4)[:, 0], atol=1e-6)


def test_a_blank_patch_has_no_features():
    assert not described(np.full((18, 18, 3), 90), 4).any()
