import itertools

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from cf_tracker import Box
from cf_tracker.tracking.association import completed, cover, shared_out
from cf_tracker.tracking.camera import CameraMotion, ShiftMeter
from cf_tracker.tracking.course import Course
from cf_tracker.tracking.models import Ledger
from test.trackers.stage import GROUND, STRANGER, frame_with, texture

BOX = Box(100, 100, 40, 100)


@given(arrays(float, st.tuples(st.integers(1, 4), st.integers(0, 4)), elements=st.floats(-9, 9)))
def test_candidates_are_shared_out_one_to_one_for_the_best_total(table):
    shares, (rows, columns) = shared_out(table), table.shape
    assert len(set(shares.values())) == len(shares)
    choices = itertools.permutations([*range(columns), *[None] * rows], rows)
    best = max(sum(table[r, c] for r, c in enumerate(each) if c is not None) for each in choices)
    assert sum(table[r, c] for r, c in shares.items()) == pytest.approx(best)


def test_a_box_of_the_top_or_the_bottom_is_completed_and_a_smaller_object_is_not():
    assert completed(Box(100, 100, 40, 50), BOX) == completed(Box(100, 150, 40, 50), BOX) == BOX
    assert completed(BOX.scaled(0.5, 0.5), BOX) == BOX.scaled(0.5, 0.5)


def test_an_object_that_recedes_with_its_feet_in_place_is_no_part():
    assert completed(Box(106, 130, 28, 70), BOX) == Box(106, 130, 28, 70)


def test_what_stands_behind_covers_less_than_what_stands_in_front():
    assert cover(BOX, [BOX, BOX.moved(0, 50)]) == 0.5 > 2 * cover(BOX, [BOX.moved(0, -50)])


@given(st.floats(-300, 300), st.floats(-300, 300), st.sampled_from([5, 10, 30]))
def test_a_course_learns_a_steady_velocity_and_grows_unsure_without_news(u, v, rate):
    course = Course(BOX, 0.0)
    for time in np.arange(1, 2 * rate + 1) / rate:
        course = course.measured(BOX.moved(u * time, v * time), time)
    assert course.at(2.3).sides_to(BOX.moved(u * 2.3, v * 2.3)) < 0.25
    assert course.variance(2.0) < course.variance(2.5) < course.variance(4.0)


def test_a_camera_motion_moves_and_zooms_a_box():
    assert CameraMotion(xx=2, yy=2, x=5).moved(BOX) == (205, 200, 80, 200)
    behind = CameraMotion(wx=-0.02).moved(BOX)
    assert behind.centre[0] > 1000


@pytest.mark.parametrize("shift", [(0, 0), (3, -2), (-17, 6), (28, 0)])
def test_the_pictures_shift_is_measured_despite_a_mover(shift):
    ground = texture(5, (90, 130, 110), (640, 480), 32, 40) // 2 + GROUND // 2
    frames = []
    for step in range(2):
        frame = np.roll(ground, (step * shift[1], step * shift[0]), (0, 1))
        mover = np.s_[100:400, 200 + 15 * step : 330 + 15 * step]
        frame[mover] = frame_with((STRANGER, (0, 0, 130, 300)))[:300, :130]
        frames.append(frame)
    measured = ShiftMeter(frames[0]).measure(frames[1]) or CameraMotion()
    assert (measured.x, measured.y) == pytest.approx(shift, abs=1.5)


@pytest.mark.parametrize("evidence", [{}, {"clearness": 1.0}, {"clarity": 1.0, "more": 1.0}])
def test_evidence_that_does_not_match_its_weights_is_an_error(evidence):
    with pytest.raises(KeyError):
        Ledger().weigh("peak", BOX, **evidence)
