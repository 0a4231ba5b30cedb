"""What the main trackers promise, in both presets, beyond `test_family.py`."""

import math

import cv2
import numpy as np
import pytest

from cf_tracker import Box, State, create_tracker
from test.trackers.stage import GROUND, Run, is_on, main_trackers, target_at, walk

BOX = Box(300, 220, 48, 40)
pytestmark = main_trackers


def test_a_still_scene_holds_the_box_within_half_a_pixel(name, preset):
    box = 64.68, 41.68, 32.64, 32.64
    run, frame = Run(name, box, preset), target_at(box)
    results = [run.see(frame) for _ in range(60)]
    assert results[-1].box == pytest.approx(box, abs=0.5)
    assert all(result.state == "tracking" and result.confidence > 0.8 for result in results)


@pytest.mark.parametrize("box", [Box(200, 200, 31, 47), Box(200, 200, 64, 41)])
def test_a_still_scene_holds_oblong_boxes(name, preset, box):
    result = Run(name, box, preset).follow([box] * 40)[-1]
    assert result.box.centre == pytest.approx(box.centre, abs=0.5)
    # STRCF's pyramid has no penalty for a change of scale, so it settles a few steps away.
    assert result.box[2:] == pytest.approx(box[2:], rel=0.04 if preset == "paper" else 0.01)


@pytest.mark.parametrize("step", [(2.3, -1.4), (-2.3, 1.4)])
def test_known_shifts_are_followed(name, preset, step):
    path = walk(BOX, step, 20)
    results = Run(name, BOX, preset).follow(path)
    assert max(math.dist(r.box.centre, b.centre) for r, b in zip(results, path, strict=True)) < 2
    assert np.mean([r.velocity for r in results[-5:]], axis=0) / 30 == pytest.approx(step, abs=0.4)


@pytest.mark.parametrize("zoom", [0.99, 1.01])
def test_known_zooms_are_followed(name, preset, zoom):
    path = [BOX.scaled(zoom**i, zoom**i) for i in range(1, 31)]
    assert Run(name, BOX, preset).follow(path)[-1].box.side == pytest.approx(path[-1].side, 0.08)


def test_grey_frames_are_tracked_and_may_turn_to_colour(name, preset):
    run = Run(name, BOX, preset, frame=cv2.cvtColor(target_at(BOX), cv2.COLOR_BGR2GRAY))
    for box in walk(BOX, (2, 1), 10):
        result = run.see(cv2.cvtColor(target_at(box), cv2.COLOR_BGR2GRAY))
    assert is_on(result, box, 0.8)
    assert run.see(target_at(box)).box.overlap(box) > 0.6


def test_the_layout_of_a_frame_does_not_matter(name, preset):
    def read_only(frame):
        frame.flags.writeable = False
        return frame

    layouts = [
        read_only,
        np.asfortranarray,
        lambda frame: np.pad(frame, ((0, 0), (0, 5), (0, 0)))[:, :-5],
        lambda frame: frame[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
        lambda frame: np.dstack([frame, np.zeros_like(frame[:, :, 0])]),
    ]
    path = walk(BOX, (3, 2), 3)
    expected = Run(name, BOX, preset).follow(path)[-1]
    for layout in layouts:
        run = Run(name, BOX, preset, frame=layout(target_at(BOX)))
        result = [run.see(layout(target_at(box))) for box in path][-1]
        assert result.box == pytest.approx(expected.box, abs=0.05)


def test_a_restart_is_a_fresh_start(name, preset):
    path = walk(BOX, (3, 2), 8)
    used = Run(name, (50, 60, 70, 30), preset)
    used.follow(walk((50, 60, 70, 30), (2, 2), 4))
    used.tracker.init(target_at(BOX), BOX, stamp=0.0)
    used.count = 0
    assert used.follow(path) == Run(name, BOX, preset).follow(path)


def test_bad_input_leaves_the_track_as_it_was(name, preset):
    path, run = walk(BOX, (3, 2), 4), Run(name, BOX, preset)
    run.follow(path[:2])
    for mistake in (
        lambda: run.tracker.init(GROUND, (100, 100, 0, 0)),
        lambda: run.tracker.init(GROUND, BOX, stamp=math.nan),
        lambda: run.tracker.update(GROUND.astype(float), 9.0),
        lambda: run.tracker.update(GROUND, 9.0, [(1, 2, 3)]),
    ):
        with pytest.raises(ValueError, match=r"box|frame|stamp"):
            mistake()
    assert run.follow(path[2:]) == Run(name, BOX, preset).follow(path)[2:]


@pytest.mark.parametrize(
    "box",
    [
        (300, 200, 6, 6),
        (300, 200, 12, 12),
        (200, 200, 200, 8),
        (300, 100, 8, 200),
        (0, 200, 40, 40),
        (600, 200, 40, 40),
        (300, 0, 40, 40),
        (300, 440, 40, 40),
        (-12, -12, 40, 40),
    ],
)
def test_odd_shapes_and_every_edge_are_tracked(name, preset, box):
    step = (-0.7 if box[0] > 310 else 0.7, -0.7 if box[1] > 310 else 0.7)
    path = walk(box, step, 10)
    assert is_on(Run(name, box, preset).follow(path)[-1], path[-1], 0.5)


def test_a_box_covering_the_whole_image_is_tracked(name, preset):
    box, frame = (0, 0, 160, 120), target_at(BOX)[180:300, 250:410]
    run = Run(name, box, preset, frame=frame)
    assert is_on([run.see(frame) for _ in range(3)][-1], box, 0.9)


@pytest.mark.parametrize("level", [0, 255])
def test_blank_frames_are_not_reported_and_the_target_returns(name, preset, level):
    run = Run(name, BOX, preset)
    run.follow([BOX] * 5)
    for _ in range(8):
        result = run.see(np.full_like(GROUND, level))
        assert (result.state, result.confidence < 0.5) == (State.COASTING, True)
    if preset == "default":  # a paper's filter wanders off on a blank, and has no way back
        assert is_on(run.follow([BOX] * 30)[-1], BOX)


def test_a_start_on_a_blank_frame_is_not_trusted(name, preset):
    tracker, blank = create_tracker(name, preset), np.zeros_like(GROUND)
    tracker.init(blank, BOX)
    result = tracker.update(blank)
    assert result.state != "tracking"
    assert result.confidence < 0.5


def test_a_change_of_resolution_is_the_same_view(name, preset):
    run = Run(name, BOX, preset)
    run.follow([BOX] * 3)
    result = run.see(cv2.resize(target_at(BOX), None, fx=2, fy=2))
    assert is_on(result, [2 * value for value in BOX], 0.8)
