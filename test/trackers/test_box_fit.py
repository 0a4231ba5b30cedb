"""The box fits the object: after a loose start, under an overlay, and after overflowing."""

import math
from itertools import pairwise

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker import Box
from cf_tracker.tracking.departure import Departure
from cf_tracker.tracking.movers import movers, patch_around
from cf_tracker.tracking.overlay import Overlay
from test.pipeline.footage import pipeline_with, stamp
from test.trackers.stage import (
    BAR,
    FPS,
    HEIGHT,
    MAIN,
    STRANGER,
    TARGET,
    WIDTH,
    Run,
    frame_with,
    is_on,
    new_tracker,
    target_at,
    walk,
)

BOX = Box(200, 220, 30, 44)


def with_crosshair(frame, centre=BOX.centre, colour=(255, 255, 255), thickness=2):
    place = tuple(map(round, centre))
    return cv2.drawMarker(frame, place, colour, cv2.MARKER_CROSS, WIDTH // 16, thickness)


@pytest.mark.parametrize("name", [*MAIN, "hybrid"])
def test_a_box_twice_too_large_closes_in(name):
    run, path = Run(name, BOX.scaled(2, 2), frame=target_at(BOX)), walk(BOX, (1.5, 0.3), 45)
    results = run.follow(path)
    assert all(each.state == "tracking" for each in results)
    assert is_on(results[-1], path[-1], 0.4)


def test_a_paper_preset_keeps_the_box_that_it_is_given():
    run = Run("kcf", BOX.scaled(2, 2), "paper", frame=target_at(BOX))
    assert run.follow(walk(BOX, (1.5, 0.3), 45))[-1].box[2:] == BOX.scaled(2, 2)[2:]


@settings(max_examples=8)
@given(st.integers(20, 90), st.integers(20, 90), st.floats(-2, 2), st.floats(-2, 2))
def test_a_tight_box_stays_as_it_is(width, height, dx, dy):
    box = Box.from_centre(320, 240, width, height)
    path = walk(box, (dx, dy), 40)
    assert is_on(Run("strcf", box).follow(path)[-1], path[-1], 0.75)


def test_a_click_closes_in_on_what_was_clicked():
    pipeline, path = pipeline_with(auto_start="never"), walk(BOX, (1.5, 0.3), 45)
    pipeline.add_frame(target_at(BOX), stamp(0))
    pipeline.click(BOX.centre[0] + 5, BOX.centre[1] - 6)
    for index, box in enumerate(path, 1):
        pipeline.add_frame(target_at(box), stamp(index))
    assert is_on(pipeline.tracks[0].result, path[-1], 0.55)


def test_a_detectors_box_is_not_second_guessed():
    run = Run("strcf", BOX.scaled(2, 2), frame=target_at(BOX))
    for box in walk(BOX, (1.5, 0.3), 45):
        assert is_on(run.see(target_at(box), [box.scaled(2, 2)]), box.scaled(2, 2))


def departure(frames):
    """The shift that is first noticed, for a box that stays where it is."""
    watch, patches = Departure(), [patch_around(frame, BOX) for frame in frames]
    return next(filter(None, (watch.shift(movers(*pair)) for pair in pairwise(patches))), None)


@pytest.mark.parametrize("way", [(1, 0), (-1, 0), (0, 1), (0, -1)])
def test_a_mover_that_leaves_a_resting_box_is_noticed(way):
    small = BOX.scaled(0.6, 0.6)
    path = walk(small, (way[0] * BOX.w / 10, way[1] * BOX.h / 10), 10)
    assert np.dot(departure(map(target_at, path)), way) > 0.3


def test_a_passer_by_does_not_take_the_box_of_a_target_that_stands_still():
    path = walk(BOX.moved(-1.5 * BOX.w, 0), (BOX.w / 5, 0), 15)
    assert departure(frame_with((TARGET, BOX), (STRANGER, box)) for box in path) is None


@pytest.mark.parametrize("name", [*MAIN, "hybrid"])
@pytest.mark.parametrize("wait", [0, 60])
def test_the_box_goes_with_the_target_and_not_with_a_crosshair(name, wait):
    run = Run(name, BOX, frame=with_crosshair(target_at(BOX)))
    for box in [BOX] * wait + walk(BOX, (1, 0.4), 70):
        frame = with_crosshair(target_at(box))
        untouched = frame.copy()
        result = run.see(frame)
        assert result.state != "tracking" or result.box.overlap(box) > 0.2
        assert (frame == untouched).all()
    assert is_on(result, box)


@pytest.mark.parametrize("colour", [(255, 255, 255), (0, 0, 0), (0, 255, 0)])
@pytest.mark.parametrize("thickness", [1, 3])
def test_a_crosshair_is_painted_over(colour, thickness):
    clean = [target_at(box) for box in walk(BOX, (6, 5), 6)]
    marked = [with_crosshair(each.copy(), colour=colour, thickness=thickness) for each in clean]
    overlay = Overlay(marked[0], BOX, eager=True)
    for frame in marked[1:]:
        overlay.look(frame, 0.1)
    errors = [cv2.norm(each, clean[-1], cv2.NORM_L1) for each in (overlay.removed(frame), frame)]
    assert errors[0] < errors[1] / 3


def test_a_picture_without_an_overlay_is_left_alone():
    overlay = Overlay(target_at(BOX), BOX, eager=True)
    for box in walk(BOX, (2, 1), 12):
        frame = frame_with((BAR, Box(150, 200, 120, 4)), (TARGET, box))
        overlay.look(frame, 0.1)
        assert overlay.removed(frame) is frame


@pytest.mark.parametrize("box", [Box(-20, -20, 30, 30), Box(620, 460, 40, 40), Box(0, 0, 900, 700)])
def test_frames_may_change_size_and_colour_while_a_start_is_watched(box):
    tracker = new_tracker("strcf")
    tracker.init(target_at(box), box, 0.0, guessed=True)
    for index in range(1, 30):
        frame = with_crosshair(target_at(box.moved(index, 0)), box.centre)
        frame = [frame, frame[..., 1], cv2.resize(frame, (320, 240))][index // 10]
        assert all(map(math.isfinite, tracker.update(frame, index / 10).box))


@pytest.mark.parametrize("name", [*MAIN, "hybrid"])
def test_a_box_returns_to_size_after_its_target_has_overflowed_the_image(name):
    def person(index):
        height = 110 * (1.5 * HEIGHT / 110) ** math.sin(math.pi * index / (8 * FPS)) ** 2
        return Box.from_centre(320 + 40 * math.sin(index / 40), 240, 0.4 * height, height)

    path = [person(index) for index in range(1, 8 * FPS)]
    assert is_on(Run(name, person(0)).follow(path)[-1], path[-1])
