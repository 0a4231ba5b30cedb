"""Staying with the target among things that look like it."""

import functools

import numpy as np
import pytest

from cf_tracker import Box, Phase
from test.trackers.stage import (
    GROUND,
    MAIN,
    STRANGER,
    TARGET,
    Run,
    frame_with,
    is_on,
    target_at,
    walk,
)

BOX = Box(200, 220, 44, 44)
MIRRORED = np.ascontiguousarray(TARGET[:, ::-1])
names = pytest.mark.parametrize("name", [*MAIN, "hybrid"])
sources = pytest.mark.parametrize("detected", [False, True], ids=["peaks", "detections"])


def is_wrong(result, box):
    return result.state == "tracking" and (box is None or result.box.overlap(box) < 0.2)


@functools.cache
def pair(target, other, picture="twin"):
    """The other one is in front."""
    pictures = {"twin": TARGET, "mirrored": MIRRORED, "stranger": STRANGER}
    return frame_with(*([(TARGET, target)] if target else []), (pictures[picture], other))


def play(name, scenes, detected, picture="twin"):
    """The results for (target, other) boxes. A detector misses what is mostly hidden."""
    run = Run(name, scenes[0][0], frame=pair(*scenes[0], picture))
    results = []
    for target, other in scenes[1:]:
        boxes = [other, target] if target and target.overlap(other) < 0.4 else [other]
        results.append(run.see(pair(target, other, picture), boxes if detected else []))
    return results


@names
@sources
@pytest.mark.parametrize("offset", [(3, 0), (0, -3.5), (8, 4)])
def test_a_twin_who_stood_apart_is_never_taken(name, detected, offset):
    twin = BOX.moved(offset[0] * BOX.w, offset[1] * BOX.h)
    results = play(name, [(BOX, twin)] * 10 + [(None, twin)] * 150, detected)
    assert all(is_on(result, BOX) for result in results[:9])
    assert not any(result.state == "tracking" for result in results[9:])
    assert results[-1].state == "lost"


@names
@sources
def test_the_target_is_taken_back_although_its_twin_is_still_there(name, detected):
    twin = BOX.moved(150, 0)
    scenes = [(BOX, twin)] * 10 + [(None, twin)] * 30 + [(BOX, twin)] * 30
    assert is_on(play(name, scenes, detected)[-1], BOX)


@names
@sources
@pytest.mark.parametrize("picture", ["mirrored", "twin"])
@pytest.mark.parametrize("step", [0, 1.5])
def test_a_copy_that_crosses_in_front_does_not_take_the_box(name, detected, picture, step):
    path, crossing = walk(BOX, (step, 0), 75), walk(BOX.moved(190, 3), (-4.4, 0), 75)
    results = play(name, list(zip(path, crossing, strict=True)), detected, picture)
    assert not any(map(is_wrong, results, path[1:]))
    assert is_on(results[-1], path[-1])


@names
def test_twins_who_stood_in_one_place_are_ambiguous(name):
    coming = walk(BOX.moved(120, 0), (-3, 0), 40)
    parting = zip(walk(BOX, (0, 2), 40), walk(BOX, (0, -2), 40), strict=True)
    results = play(name, [(BOX, b) for b in coming] + [(BOX, BOX)] * 60 + [*parting], True)
    for result in results[-15:]:
        assert result.state != "tracking"
        assert result.decision.phase is Phase.AMBIGUOUS
        assert "ambiguous" in result.reason


@names
@sources
def test_looks_decide_when_the_two_turn_back(name, detected):
    """Motion alone would carry the target's track on with the stranger."""
    there, back = walk(BOX, (2, 0), 30), walk(BOX.moved(60, 0), (-2, 0), 45)
    comes, goes = walk(BOX.moved(120, 0), (-2, 0), 30), walk(BOX.moved(60, 0), (2, 0), 45)
    path = there + back
    results = play(name, list(zip(path, comes + goes, strict=True)), detected, "stranger")
    assert not any(map(is_wrong, results, path[1:]))
    assert is_on(results[-1], path[-1])


@names
def test_a_detector_that_sees_only_the_twin_changes_nothing(name):
    twin, path = BOX.moved(0, 110), walk(BOX, (2, 0), 60)
    run = Run(name, BOX, frame=pair(BOX, twin))
    assert all(is_on(run.see(pair(box, twin), [(*twin, 0.9)]), box) for box in path)


@names
def test_a_detector_that_stops_or_loses_sight_does_not_end_the_track(name):
    for later in ([], [(500, 50, 44, 44)]):
        run, path = Run(name, BOX), walk(BOX, (1, 0), 150)
        results = [run.see(target_at(b), [b] if i < 20 else later) for i, b in enumerate(path)]
        assert all(map(is_on, results, path))


@names
def test_a_detection_of_the_upper_half_does_not_halve_the_box(name):
    tall = Box(200, 180, 40, 100)
    run, path = Run(name, tall), walk(tall, (2, 0), 45)
    for index, box in enumerate(path):
        result = run.see(target_at(box), [box if index < 15 else box._replace(h=50)])
    assert is_on(result, path[-1], 0.8)


@names
def test_late_detections_are_matched_in_their_own_frame(name):
    """By the time they arrive, the target is more than its own width away from them."""
    path = [BOX, *walk(BOX, (6, 0), 50)]
    frames = [target_at(box) for box in path]
    run = Run(name, (204, 224, 36, 40), frame=frames[0])
    for index in range(1, len(path)):
        late = index - 9
        given = {"detections": [path[late]], "detected_in": (frames[late], late / 30)}
        result = run.tracker.update(
            frames[index], index / 30, **given if late % 6 == 1 and late > 0 else {}
        )
    assert is_on(result, path[-1], 0.85)
    assert not result.decision.rivals


@names
@pytest.mark.parametrize("rows", [2, 3])
def test_a_given_camera_motion_steers_the_window(name, rows):
    run = Run(name, BOX)
    run.follow([BOX] * 5)
    motion = np.array([[1, 0, 170], [0, 1, -90], [0, 0, 1]])[:rows]
    frame = np.roll(target_at(BOX), (-90, 170), (0, 1))
    result = run.tracker.update(frame, 0.2, camera_motion=motion * (1 if rows == 2 else -2.5))
    assert is_on(result, BOX.moved(170, -90), 0.85)
    assert result.velocity == pytest.approx((170 * 30, -90 * 30), rel=0.02)


def test_a_box_that_another_track_holds_is_not_taken():
    run, far = Run("strcf", BOX), BOX.moved(90, 0)
    run.follow([BOX] * 5)
    run.see(GROUND)
    held = [run.tracker.update(target_at(far), others=[far]) for _ in range(30)]
    assert not any(result.state == "tracking" for result in held)
