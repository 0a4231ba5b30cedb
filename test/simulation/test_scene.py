import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.box import Box
from cf_tracker.imaging.drawing import draw_track
from cf_tracker.simulation.scene import Scene


def test_the_seed_decides_the_pictures():
    assert np.array_equal(Scene().frame(7), Scene().frame(7))
    assert not np.array_equal(Scene().frame(7), Scene(seed=1).frame(7))


def test_the_target_moves_and_changes_size():
    scene = Scene()
    boxes = np.array([scene.box(index) for index in range(len(scene))])
    assert np.ptp(boxes[:, 0]) > 100
    assert boxes[:, 2].max() > 1.4 * boxes[:, 2].min()


@settings(max_examples=25)
@given(st.integers(320, 900), st.integers(240, 700), st.integers(0, 10**6))
def test_the_box_is_in_view_and_on_the_car(width, height, index):
    scene = Scene(width, height, frames=10**6 + 1)
    box = scene.box(index)
    assert box.intersection(Box(0, 0, width, height)).area == pytest.approx(box.area)
    # Nothing but the car's paint is this saturated.
    hsv = cv2.cvtColor(scene.frame(index), cv2.COLOR_BGR2HSV)
    paint = cv2.inRange(hsv, (0, 200, 120), (180, 255, 255))
    assert box.overlap(Box(*cv2.boundingRect(paint))) > 0.5


def test_a_frame_past_the_end_is_refused():
    with pytest.raises(IndexError, match="frame 5"):
        Scene(frames=5).frame(5)


@pytest.mark.parametrize(("state", "channel"), [("tracking", 1), ("lost", 2)])
def test_a_track_is_outlined_in_the_colour_of_its_state(state, channel):
    image = np.zeros((240, 320, 3), np.uint8)
    draw_track(image, Box(100, 100, 60, 60), state, 0.5, "car")
    assert image[130, 100].argmax() == channel
    assert not image[110:150, 110:150].any()


def test_a_box_far_outside_still_gets_its_caption():
    image = np.zeros((240, 320, 3), np.uint8)
    draw_track(image, Box(1e12, -1e12, 60, 60), "lost", 0.0)
    assert image[:20, -20:].any()
