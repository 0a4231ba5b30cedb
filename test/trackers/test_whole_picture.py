"""A change to the whole picture is not a change of target, and a still picture moves no box."""

import cv2
import numpy as np
import pytest

from cf_tracker import Box
from cf_tracker.evaluation.disturbances import DISTURBANCES
from cf_tracker.imaging.sampling import sample
from cf_tracker.tracking.exposure import Exposure
from cf_tracker.tracking.observation import Observation
from test.trackers.stage import (
    FPS,
    GROUND,
    HEIGHT,
    MAIN,
    STRANGER,
    WIDTH,
    Run,
    frame_with,
    is_on,
    target_at,
    walk,
)

BOX = Box(200, 220, 44, 44)


@pytest.mark.parametrize("kind", DISTURBANCES)
def test_the_target_is_held_through_a_disturbance(kind):
    run, path = Run("strcf", BOX), walk(BOX, (1, 0.3), 80)
    run.follow(path[:20])
    disturbance = DISTURBANCES[kind]((WIDTH, HEIGHT), path[19])
    for index, box in enumerate(path[20:], 1):
        result = run.see(disturbance.picture(target_at(box), index / FPS))
        true_box = disturbance.box(box, index / FPS)
        assert result.state != "tracking" or result.box.overlap(true_box) > 0.2
    assert is_on(result, true_box, 0.45)


@pytest.mark.parametrize("name", MAIN)
def test_a_target_that_was_hidden_while_the_light_changed_is_found_again(name):
    run = Run(name, BOX)
    run.follow([BOX] * 10)
    for frame in [GROUND] * 5 + [GROUND // 2] * 10:
        assert run.see(frame).state != "tracking"
    assert is_on([run.see(target_at(BOX) // 2) for _ in range(15)][-1], BOX)


@pytest.mark.parametrize("kind", ["brighter", "darker", "grey"])
def test_a_stranger_who_takes_the_targets_place_as_the_light_changes_is_not_learned(kind):
    run, disturbance = Run("strcf", BOX), DISTURBANCES[kind]((WIDTH, HEIGHT), BOX)
    run.follow([BOX] * 10)
    frame = disturbance.picture(frame_with((STRANGER, BOX)), 1.0)
    assert all(run.see(frame).state != "tracking" for _ in range(20))


@pytest.mark.parametrize("name", [*MAIN, "hybrid"])
@pytest.mark.parametrize("noise", [0, 4])
def test_a_box_does_not_drift_on_a_still_scene(name, noise):
    chance, frame = np.random.default_rng(0), target_at(BOX)
    frames = [
        cv2.add(frame, chance.integers(0, noise + 1, frame.shape, np.uint8)) for _ in range(7)
    ]
    run = Run(name, BOX, frame=frames[0])
    assert max(np.abs(np.subtract(run.see(frames[i % 7]).box, BOX)).max() for i in range(300)) < 0.5


def test_a_target_that_creeps_is_followed():
    path = walk(BOX, (0.05, 0), 200)
    results = Run("strcf", BOX).follow(path)
    assert max(abs(r.box.centre[0] - b.centre[0]) for r, b in zip(results, path, strict=True)) < 1.5


def test_a_correction_ends_when_the_old_tone_returns_in_another_view():
    exposure, turned = Exposure(GROUND), GROUND[::-1, ::-1].copy()
    for frame in (GROUND // 2, turned):
        seen = exposure.corrected(Observation(frame, 1 / FPS)).frame
        assert sample(seen, BOX, 16, 16).view(np.uint8).mean() == pytest.approx(
            sample(GROUND, BOX, 16, 16).view(np.uint8).mean(), rel=0.2
        )


def test_a_roof_that_leaves_the_view_does_not_leave_its_tone_behind():
    exposure, roof = Exposure(GROUND), GROUND // 3
    for row in [*range(0, HEIGHT, 8), *[HEIGHT] * 90]:
        exposure.corrected(Observation(np.vstack([roof[:row], GROUND[row:]]), 1 / FPS), False)
    for _ in range(3):
        seen = exposure.corrected(Observation(GROUND, 1 / FPS), False).frame
    assert sample(seen, BOX, 16, 16).view(np.uint8).mean() == pytest.approx(
        sample(GROUND, BOX, 16, 16).view(np.uint8).mean(), rel=0.1
    )
