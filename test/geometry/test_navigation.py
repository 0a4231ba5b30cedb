"""Poses, odometry and TF: where the camera was at an image's stamp."""

import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.geometry.mount import MountSettings
from cf_tracker.geometry.navigation import Navigation
from cf_tracker.geometry.odometry import Odometry, Reading
from cf_tracker.geometry.pose import OPTICAL, Pose
from cf_tracker.pipeline import PipelineSettings

SECOND, START = 10**9, 1000 * 10**9
angles = st.floats(-3, 3)
vectors = st.tuples(*[st.floats(-50, 50)] * 3)
poses = st.builds(lambda at, *turn: Pose(at, Pose.turned(*turn).rotation), vectors, *[angles] * 3)


def at(seconds):
    return START + round(seconds * SECOND)


def circling(seconds):
    """At 5 m/s, 4 m up."""
    yaw = seconds / 2
    return Pose((10 * math.sin(yaw), 10 - 10 * math.cos(yaw), 4.0), Pose.turned(yaw).rotation)


def reading(seconds, pose=None):
    return Reading(at(seconds), "odom", "base_link", pose or circling(seconds))


def navigation_with(**values):
    navigation = Navigation(PipelineSettings(**values))
    navigation.camera_frame = "camera"
    return navigation


def assert_same(pose, other, tolerance=0.01):
    assert math.dist(pose.position, other.position) < tolerance
    assert pose.angle_to(other) < tolerance


@given(poses, poses, vectors)
def test_poses_compose_and_invert_as_their_matrices_do(outer, inner, point):
    assert (outer @ inner).applied(point) == pytest.approx(
        outer.applied(inner.applied(point)), abs=1e-9
    )
    assert outer.rotated(point) == pytest.approx(np.array(outer.axes) @ point, abs=1e-9)
    assert_same(outer.inverse() @ outer, Pose(), 1e-6)


def test_a_mounts_angles_have_the_documented_signs():
    def axis(optical, **angles):
        return MountSettings(**angles).mount.rotated(optical)

    assert axis((0, 0, 1), camera_pitch=90) == pytest.approx((0, 0, -1))
    assert axis((0, 0, 1), camera_yaw=90) == pytest.approx((0, 1, 0))
    assert axis((1, 0, 0), camera_roll=90) == pytest.approx((0, 0, -1))


@pytest.mark.parametrize(
    ("position", "rotation", "cause"),
    [((0, math.nan, 0), (0, 0, 0, 1), "not a place"), ((0, 0, 0), (0, 0, 0, 0), "quaternion")],
)
def test_a_pose_that_is_none_is_refused(position, rotation, cause):
    with pytest.raises(ValueError, match=cause):
        Pose.checked(position, rotation)


@given(st.sampled_from([10, 30, 100, 400]), st.floats(0.1, 1.9))
def test_the_pose_is_interpolated_at_the_images_stamp(rate, seconds):
    navigation = navigation_with(camera_pitch=30)
    for step in range(2 * rate + 1):
        navigation.add_odometry(reading(step / rate))
    mount = MountSettings(camera_pitch=30).mount
    assert_same(navigation.placement(at(seconds)).pose, circling(seconds) @ mount)
    assert navigation.problems(at(seconds)) == {}


def test_late_odometry_gives_no_pose_and_is_named():
    navigation = navigation_with()
    navigation.add_odometry(reading(0))
    assert not navigation.reaches(at(0.25))
    assert navigation.placement(at(0.25)).pose is None
    assert "0.25 s older than the image" in navigation.problems(at(0.25))["odom"]
    assert navigation.problems(at(9)) == {}


@given(st.floats(0.5, 500), angles, angles, st.sampled_from([20, 100]))
def test_a_jump_is_named_and_is_no_motion(metres, direction, turn, rate):
    shift = metres * math.cos(direction), metres * math.sin(direction), 0.0
    odometry = Odometry()
    for step in range(2 * rate):
        pose = circling(step / rate)
        if step >= rate:
            here = Pose(circling(1).position)
            pose = Pose(shift) @ here @ Pose.turned(turn) @ here.inverse() @ pose
        odometry.add(reading(step / rate, pose))
        if step > 1:
            assert math.hypot(*odometry.velocity()) == pytest.approx(5, abs=0.2)
    assert odometry.jump.stamp == at(1)
    assert_same(odometry.trail.poses[-1], circling(step / rate), 0.2)
    assert_same(odometry.correction(at(1.5)) @ pose, odometry.trail.poses[-1])


def test_tf_alone_gives_the_vehicle_and_a_gimbal():
    navigation, lens = navigation_with(camera_pitch=80), Pose((0.1, 0.0, 0.0)) @ OPTICAL
    navigation.add_transform("gimbal", "camera", None, lambda: lens)
    navigation.add_transform("footprint", "base_link", None, lambda: Pose((0.0, 0.0, 0.2)))
    for step in range(50):
        seconds = step / 50
        navigation.add_transform("odom", "footprint", at(seconds), lambda s=seconds: circling(s))
        navigation.add_transform(
            "base_link", "gimbal", at(seconds), lambda s=seconds: Pose.turned(s)
        )
        navigation.add_transform("base_link", "wheel", at(seconds), pytest.fail)
    placement, mount = navigation.placement(at(0.51)), Pose.turned(0.51) @ lens
    assert placement.from_tf
    assert_same(placement.mount, mount)
    assert_same(placement.pose, circling(0.51) @ Pose((0.0, 0.0, 0.2)) @ mount)
    assert navigation.reaches(at(0.98))
    navigation.add_transform("odom", "footprint", at(1), lambda: circling(1))
    assert not navigation.reaches(at(1))
    assert navigation.placement(at(2)) is None
    assert "no transform to camera" in navigation.problems(at(2))["tf"]


def test_a_cameras_body_frame_is_not_taken_for_its_optical_one():
    navigation = navigation_with(camera_pitch=20)
    navigation.add_transform("base_link", "camera", None, lambda: Pose.turned(0, 0.3))
    assert navigation.placement(START).mount == MountSettings(camera_pitch=20).mount
    assert "not an optical frame" in navigation.problems(START)["tf"]
