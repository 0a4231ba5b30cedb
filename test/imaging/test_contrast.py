import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cf_tracker import Box, Result, State
from cf_tracker.imaging.contrast import Contrast
from test.evaluation.clips import thermal
from test.pipeline.footage import SCENE, frame, pipeline_with, stamp

KELVIN = 25
BOX = Box(140, 100, 40, 40)
ON_BOX, CORNER = np.s_[100:140, 140:180], np.s_[:40, :40]
SEEN, HIDDEN = [Result(BOX, 1.0, State.TRACKING)], [Result(BOX, 0.0, State.LOST)]


def warmed(counts, kelvin, where=np.s_[:]):
    changed = counts.astype(float)
    changed[where] += kelvin * KELVIN
    return changed.astype(np.uint16)


def mapped(frames, targets=()):
    contrast = Contrast()
    return [contrast.to_bytes(each, at / 30, targets).astype(int) for at, each in enumerate(frames)]


def test_eight_bits_are_left_alone():
    assert Contrast().to_bytes(frame(0), 0.0, SEEN) is frame(0)


@pytest.mark.parametrize("targets", [SEEN, HIDDEN], ids=["seen", "hidden"])
@pytest.mark.parametrize("kelvin", [60, -60])
@pytest.mark.parametrize("side", [20, 80])
def test_a_patch_in_a_corner_does_not_change_how_the_target_looks(targets, kelvin, side):
    scene = thermal()
    # The target holds the scene's extremes, so that it fits the first window.
    scene[ON_BOX] = scene[ON_BOX].clip(*np.percentile(scene, [5, 95]))
    patched = warmed(scene, kelvin, np.s_[:side, :side])
    plain, disturbed = (mapped([scene] + [each] * 40, targets) for each in (scene, patched))
    np.testing.assert_array_equal(disturbed[-1][ON_BOX], plain[-1][ON_BOX])


@pytest.mark.parametrize("targets", [(), SEEN], ids=["idle", "following"])
@pytest.mark.parametrize("kelvin", [60, -60])
def test_what_may_be_selected_later_has_contrast(targets, kelvin):
    scene = thermal()
    patched = scene.copy()
    patched[CORNER] = warmed(scene, kelvin)[ON_BOX]
    before, *_, after = mapped([scene] + [patched] * 60, targets)
    assert after[ON_BOX].std() > 0.7 * before[ON_BOX].std()
    assert np.ptp(after[CORNER]) >= 15


@pytest.mark.parametrize("targets", [(), SEEN, HIDDEN], ids=["idle", "seen", "hidden"])
@pytest.mark.parametrize("kelvin", [2, -40, 200])
def test_a_shutter_recalibration_does_not_show(targets, kelvin):
    plain, shifted = (mapped([thermal(), warmed(thermal(), by)], targets) for by in (0, kelvin))
    np.testing.assert_allclose(shifted[-1], plain[-1], atol=1)


@pytest.mark.parametrize("targets", [(), SEEN, HIDDEN], ids=["idle", "seen", "hidden"])
def test_contrast_returns_after_driving_into_a_warm_hall(targets):
    door = [warmed(thermal(), 40, np.s_[:, :width]) for width in range(0, 321, 8)]
    pictures = mapped(door + door[-1:] * 120, targets)
    assert pictures[-1][ON_BOX].std() > 0.3 * pictures[0][ON_BOX].std()
    assert min(np.ptp(picture[ON_BOX]) for picture in pictures) >= 10


def test_a_faint_target_gains_contrast_gradually():
    scene = thermal()
    scene[40:200, 80:240] = 7950 + (scene[40:200, 80:240] - 7700) // 8
    pictures = np.array([each[ON_BOX] for each in mapped([scene] * 120, SEEN)])
    assert pictures[-1].std() > 2 * pictures[0].std()
    assert abs(np.diff(pictures, axis=0)).max() <= 2


@pytest.mark.parametrize("spoilt", [65535, 0])
def test_a_hot_or_dead_pixel_costs_no_contrast(spoilt):
    counts = np.tile(np.linspace(7800, 8200, 160).astype(np.uint16), (120, 1))
    counts[0, 0] = spoilt
    np.testing.assert_allclose(mapped([counts])[0][60], np.linspace(39, 216, 160), atol=3)


def test_a_blank_view_is_not_stretched_into_texture():
    counts = np.random.default_rng(0).integers(7999, 8002, (60, 80), dtype=np.uint16)
    assert max(map(np.ptp, mapped([counts] * 60))) < 20


@pytest.mark.parametrize("hole", [np.nan, np.inf, -np.inf])
def test_temperatures_may_have_holes(hole):
    celsius = np.tile(np.linspace(20, 23, 80, dtype=np.float32), (60, 1))
    celsius[:10] = hole
    first, empty, last = mapped([celsius, celsius[:10], celsius])
    assert np.ptp(first[30]) > 170
    assert not empty.any()
    np.testing.assert_array_equal(last, first)


def test_deep_colour_keeps_its_hues():
    picture = np.array([[[0, 0, 255], [30, 200, 60]]], np.uint16).repeat(8, 0).repeat(8, 1)
    np.testing.assert_allclose(mapped([picture * 16] * 3)[-1], picture, atol=1)


@settings(derandomize=True, deadline=None)
@given(st.sampled_from(["uint16", "int16", "float32"]), st.data())
def test_any_frames_map_without_reversing_the_order_of_values(depth, data):
    frames = data.draw(st.lists(arrays(depth, (6, 7)), min_size=1, max_size=4))
    corner = data.draw(st.floats(-20, 20))
    targets = [Result(Box(corner, corner, 4, 4), 1.0, State.TRACKING)]
    with np.errstate(over="raise", divide="raise"):
        pictures = mapped(frames, targets)
    for pixels, picture in zip(frames, pictures, strict=True):
        finite = np.isfinite(pixels)
        assert (np.diff(picture[finite][np.argsort(pixels[finite])]) >= 0).all()


@pytest.mark.parametrize(
    "disturb",
    [lambda counts: warmed(counts, 60, np.s_[:20, :20]), lambda counts: warmed(counts, 30)],
    ids=["hot patch", "recalibration"],
)
def test_the_pipeline_follows_a_thermal_target_through(disturb):
    pipeline = pipeline_with(initial_box=list(SCENE.box(0)))
    for index in range(30):
        pipeline.add_frame(disturb(thermal(index)) if index > 10 else thermal(index), stamp(index))
        (track,) = pipeline.tracks
        assert track.visible
        assert track.result.box.overlap(SCENE.box(index)) > 0.6
    assert pipeline.newest.image.dtype == np.uint8
