import math
import re

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box, create_tracker
from cf_tracker.box import MIN_SIDE, untrackable
from test.trackers.stage import GROUND, MAIN, RUNNABLE, Run, is_on, new_tracker, target_at, walk


@pytest.mark.parametrize(
    "box",
    [
        (100, 100, 0, 0),
        (700, 500, 50, 50),
        (math.nan, 1, 20, 20),
        (100, 100, -20, 20),
        (100, 100, 1, 1),
        (100, 100, 3, 3),
        (0, 0, 5000, 20),
        (1, 2, 3),
        "1234",
        None,
    ],
)
def test_a_bad_box_is_refused_with_its_value_and_the_image_size(box):
    with pytest.raises(ValueError, match=re.escape(f"{box!r} on a 640x480 image")):
        create_tracker().init(GROUND, box)


@pytest.mark.parametrize(
    ("frame", "quoted"),
    [
        (None, "None"),
        (GROUND.astype(np.uint16), "uint16"),
        (GROUND[:, :, :2], "(480, 640, 2)"),
        (GROUND[:0], "(0, 640, 3)"),
        (np.broadcast_to(np.uint8(0), (90000, 90000)), "90000"),
    ],
)
def test_a_bad_frame_is_refused(frame, quoted):
    with pytest.raises(ValueError, match=re.escape(quoted)):
        create_tracker().init(frame, (1, 1, 20, 20))


@pytest.mark.parametrize(
    ("arguments", "quoted"),
    [
        ({"name": "srtcf"}, "'srtcf'"),
        ({"preset": "fast"}, "'fast'"),
        ({"windw": 3}, "did you mean window"),
        ({"window": 100}, "100"),
        ({"window": math.nan}, "nan"),
        ({"channels": 2.5}, "2.5"),
        ({"recover": "yes"}, "'yes'"),
        ({"lose_below": 0.9, "regain_above": 0.6}, "regain_above=0.6"),
    ],
)
def test_a_bad_setting_is_quoted(arguments, quoted):
    with pytest.raises(ValueError, match=re.escape(quoted)):
        create_tracker(**arguments)


def test_update_needs_a_start():
    with pytest.raises(RuntimeError, match="init"):
        create_tracker().update(GROUND)


def test_endless_detections_are_refused():
    run = Run("strcf", (10, 10, 40, 40))
    with pytest.raises(ValueError, match="more than 1000"):
        run.see(GROUND, iter(lambda: (1, 1, 9, 9), None))


@pytest.mark.parametrize("stamps", [[None] * 6, [5.0] * 6, [3, 2, 1, 1, 2, 0], [1e-9, 1, 1e9] * 2])
def test_missing_repeated_and_jumping_stamps_cost_no_track(stamps):
    path = walk((300, 200, 40, 40), (1, 1), 6)
    tracker = Run("strcf", (300, 200, 40, 40)).tracker
    results = [tracker.update(target_at(b), stamp) for b, stamp in zip(path, stamps, strict=True)]
    assert is_on(results[-1], path[-1])


sizes = st.tuples(st.integers(1, 90), st.integers(1, 90), st.sampled_from([1, 3, 4]))


@settings(max_examples=60)
@given(st.sampled_from(RUNNABLE), st.sampled_from(["default", "paper"]), sizes, st.data())
def test_any_frames_give_a_finite_box_and_a_probability(name, preset, shape, data):
    rng = np.random.default_rng(shape)
    height, width = max(shape[0], 4), max(shape[1], 4)
    box = Box(*(data.draw(st.floats(low, 90)) for low in (-20, -20, MIN_SIDE, MIN_SIDE)))
    box = Box(0, 0, width, height) if untrackable(box, width, height) else box
    tracker = new_tracker(name, preset)
    tracker.init(rng.integers(0, 256, (height, width, shape[2]), np.uint8), box)
    for size in data.draw(st.lists(st.just(shape) | sizes, min_size=1, max_size=5)):
        result = tracker.update(
            rng.integers(0, 256, size, np.uint8), detections=[box, (0, 0, 0, 0)]
        )
        assert np.isfinite([*result.box, *result.velocity]).all()
        assert min(result.box[2:]) >= MIN_SIDE - 1e-6
        assert 0 <= result.confidence <= 1


@pytest.mark.parametrize("name", MAIN)
def test_every_setting_runs_at_both_ends_of_its_range(name):
    box, frames = Box(300, 200, 40, 30), [target_at((300 + i, 200, 40, 30)) for i in range(3)]
    for setting, declared in create_tracker(name).settings.declarations().items():
        ends = (False, True) if declared.kind is bool else (declared.low, declared.high)
        for value in ends:
            both = {"lose_below": 0.05, "regain_above": 0.999, setting: value}
            run = Run(name, box, frame=frames[0], **both)
            for frame in (*frames, GROUND, frames[0]):
                result = run.see(frame)
                assert np.isfinite([*result.box, result.confidence]).all(), (setting, value)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"detections": [(1, 2, 30, 40, 87)]}, "from 0 to 1"),
        ({"detections": [(1, 2, 30, 40, "high")]}, "from 0 to 1"),
        ({"detected_in": GROUND}, "a frame and its stamp"),
        ({"detected_in": (GROUND, 2.0)}, "not at or before 1.0"),
        ({"camera_motion": np.eye(2)}, "2x3 or 3x3"),
        ({"camera_motion": np.zeros((3, 3))}, "invertible"),
        ({"camera_motion": np.full((2, 3), np.nan)}, "finite"),
        ({"camera_motion": "left"}, "'left'"),
        ({"others": [(1, 2)]}, "four numbers"),
    ],
)
def test_a_bad_argument_of_update_is_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        Run("strcf", (10, 10, 40, 40)).tracker.update(GROUND, 1.0, **arguments)


boxes = st.tuples(*[st.floats(-50, 650)] * 2, *[st.floats(1, 400)] * 2, st.floats(0, 1))
steps = st.tuples(
    st.sampled_from([0.0, 0.03, 0.2, 30.0]),
    st.lists(boxes, max_size=4),
    st.booleans(),
    st.none() | st.lists(st.floats(-2, 2), min_size=8, max_size=8),
)


@settings(max_examples=60)
@given(st.lists(steps, min_size=1, max_size=12))
def test_any_detections_and_camera_motions_give_a_finite_box(steps):
    box = (300, 200, 40, 40)
    tracker, time, frames = Run("strcf", box).tracker, 0.0, (target_at(box), GROUND)
    for interval, detections, late, change in steps:
        time, motion = time + interval, None
        if change:
            motion = np.eye(3) + np.reshape([*change, 0], (3, 3)) * [[0.2, 0.2, 300]] * [
                [1],
                [1],
                [0.01],
            ]
            motion = motion if abs(np.linalg.det(motion)) > 1e-3 else None
        result = tracker.update(
            frames[len(detections) % 2],
            time,
            [*detections, box] if late else detections,
            motion,
            detected_in=(frames[0], time - 0.1) if late else None,
            others=detections[3:],
        )
        assert np.isfinite([*result.box, *result.velocity]).all()
        assert min(result.box[2:]) > 0
        assert 0 <= result.confidence <= 1
