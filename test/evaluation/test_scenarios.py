import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.evaluation.datasets import find_clips
from cf_tracker.evaluation.disturbances import DISTURBANCES
from cf_tracker.evaluation.scenarios import Event, plan_event, stage
from test.evaluation.clips import write_clip


@pytest.fixture(scope="module")
def clips(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clips")
    write_clip(folder / "car_1", frames=64)
    write_clip(folder / "car_2", frames=2)
    write_clip(folder / "other", frames=7, seed=1, size=(160, 120))
    return find_clips(folder)


def test_a_still_occluder_covers_the_target_for_the_whole_event(clips):
    clip = clips[0]
    scenario, truth = stage("occlusion-3s", clip), clip.truth()
    assert scenario.event == Event(20, 50, 50, 61)
    assert np.flatnonzero(np.isnan(scenario.truth[:, 0])).tolist() == list(range(20, 50))
    black, white = (np.full((240, 320, 3), shade, np.uint8) for shade in (0, 255))
    sheet = scenario.apply(20, black)
    opaque = (sheet == scenario.apply(20, white)).all(axis=2)
    assert opaque.mean() < 0.25
    assert sheet[opaque].std(axis=0).min() > 15
    for index in range(20, 50):
        x, y, w, h = truth[index]
        assert opaque[int(y) - 2 : math.ceil(y + h) + 2, int(x) - 2 : math.ceil(x + w) + 2].all()
        assert np.array_equal(scenario.apply(index, black), sheet)
    assert not black.any()
    assert scenario.apply(19, black) is black
    assert scenario.apply(50, black) is black
    assert np.array_equal(stage("occlusion-3s", clip).apply(20, black), sheet)


def test_a_cut_shows_an_unrelated_clip_resized_and_repeated(clips):
    scenario, others = stage("cut", clips[0], clips), list(clips[2].frames())
    for offset in (0, 1, 9, 29, 3):
        shown = scenario.apply(20 + offset, np.zeros((240, 320, 3), np.uint8))
        assert np.array_equal(shown[::2, ::2], others[offset % 7])


def test_a_cut_needs_another_clip(clips):
    with pytest.raises(ValueError, match="another readable clip"):
        stage("cut", clips[0], clips[:1])


def test_a_short_clip_is_left_out(clips):
    assert stage("occlusion-8s", clips[0]) is None


@given(st.lists(st.booleans(), min_size=20, max_size=90), st.integers(1, 10), st.integers(1, 3))
def test_recovery_is_timed_from_the_first_frame_that_shows_the_target(hidden, fps, seconds):
    truth = np.where(np.array(hidden)[:, None], np.nan, np.ones(4))
    stop = (2 + seconds) * fps
    shown = [index for index in range(stop, len(hidden) - fps) if not hidden[index]]
    expected = Event(2 * fps, stop, shown[0], shown[0] + fps + 1) if shown else None
    assert plan_event(truth, fps, seconds) == expected


@pytest.mark.parametrize("name", DISTURBANCES)
def test_a_disturbance_leaves_the_target_in_its_true_box(clips, name):
    clip, scenario = clips[0], stage(name, clips[0])
    assert scenario.event == Event(20, 35, 35, 46, hides=False)
    marked = np.full((240, 320, 3), 40, np.uint8)
    x, y, w, h = clip.truth()[45].round().astype(int)
    marked[y : y + h, x : x + w] = 110, 120, 100
    assert scenario.apply(19, marked) is marked
    green = scenario.apply(45, marked)[:, :, 1]
    rows, columns = np.nonzero(green > (int(green.min()) + int(green.max())) / 2)
    x, y, w, h = scenario.truth[45]
    assert (columns.mean(), rows.mean()) == pytest.approx((x + w / 2, y + h / 2), abs=2)
    assert len(rows) == pytest.approx(w * h, rel=0.1)
    first = next(iter(clip.frames()))
    assert np.array_equal(scenario.apply(22, first), first) == (name == "steady")
