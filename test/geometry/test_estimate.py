"""The target's estimate, from exact boxes of an upright cylinder."""

import math

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.geometry.camera import Camera
from cf_tracker.geometry.estimate import Estimator, first_range
from cf_tracker.geometry.mount import MountSettings
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.silhouette import View, silhouette
from cf_tracker.pipeline import PipelineSettings

CAMERA = Camera((640, 480), (380, 380), (320, 240))
RATE = 20


def view_of(altitude, distance, height, time=0.0, speed=0.0, stated=True, depth=False):
    """The camera keeps pace with the target, and looks straight at it."""
    pitch = math.degrees(math.atan2(altitude - height / 2, distance))
    pose = Pose((speed * time, 0.0, altitude)) @ MountSettings(camera_pitch=pitch).mount
    seen = silhouette(pose.axes, pose.position, distance + speed * time, 0, 0, height, 0.1)
    view = View.of(CAMERA, seen.in_image(CAMERA), pose, True, stated, 0.0)
    return view._replace(depth=seen.depth) if depth else view


def estimated(altitude, distance, height=1.7, speed=0.0, depth=False, **values):
    """The distance and the speed after four seconds."""
    values = PipelineSettings(**values)
    views = [
        view_of(altitude, distance, height, step / RATE, speed, bool(values.target_height), depth)
        for step in range(4 * RATE + 1)
    ]
    estimator = Estimator(values, views[0], 0.0)
    assert all(estimator.see(view, step / RATE) for step, view in enumerate(views[1:], 1))
    estimate = estimator.at(4.0)
    return estimate.position[0] - 4 * speed, estimate.velocity[0]


@settings(deadline=None, derandomize=True, max_examples=25)
@given(st.floats(2, 15), st.floats(4, 15), st.floats(-3, 5))
def test_a_true_height_gives_the_place_and_the_velocity(altitude, distance, speed):
    found = estimated(altitude, distance, speed=speed, target_height=1.7)
    assert found == pytest.approx((distance, speed), rel=0.04, abs=0.1)


def test_the_ground_and_depth_each_correct_a_wrong_height():
    """By its size alone it would be 6.1 m away."""
    assert estimated(6, 5, 1.4, target_height=1.7)[0] == pytest.approx(5, abs=0.3)
    assert estimated(0.6, 5, 1.4, depth=True, target_height=1.7)[0] == pytest.approx(5, abs=0.15)


def test_the_ground_alone_gives_a_range_from_above_but_not_from_the_side():
    assert estimated(6, 5)[0] == pytest.approx(5, abs=0.3)
    assert first_range(PipelineSettings(), view_of(0.6, 8, 1.7, stated=False)) is None


def test_a_ground_height_that_the_size_contradicts_is_ignored():
    assert estimated(6, 5, target_height=1.7, ground_height=-40)[0] == pytest.approx(5, abs=0.4)


def test_doubt_grows_while_the_target_is_unseen():
    estimator = Estimator(PipelineSettings(target_height=1.7), view_of(4, 5, 1.7), 0.0)
    doubts = [estimator.at(time).covariance[0, 0] for time in (0, 1, 3)]
    assert doubts[0] < doubts[1] / 4 < doubts[2] / 16
