"""Whole flights in the simulator, from pixels to velocities."""

import cmath
import math
from pathlib import Path

import numpy as np
import pytest

from cf_tracker.bridges.motion import pose_from, transform_message, vector_from
from cf_tracker.control.follower import Mode
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.situation import level
from cf_tracker.geometry.pose import Pose
from cf_tracker.pipeline import Configuration
from cf_tracker.recordings.bags.definitions import builder
from cf_tracker.recordings.parameter_file import read_parameters
from cf_tracker.simulation.flight.lockstep import Lockstep
from cf_tracker.simulation.flight.mission import Mission
from cf_tracker.simulation.flight.simulator import DRONE

EXAMPLE = Path(__file__).parents[2] / "config/follow_person.yaml"


class Flight(Lockstep):
    """`alter` may change each message on its way, or give None to lose it."""

    def __init__(self, route, seconds, alter=None, tracker=None, rough=False, **settings):
        self.alter, self.targets, self.modes = alter, [], []
        values = {"auto_start": "never", "target_height": 1.7} | (tracker or {})
        mission = Mission(
            route=route, seconds=seconds, altitude=settings.pop("altitude", 0), rough=rough
        )
        super().__init__(
            mission, Configuration.from_values(values), FollowSettings(**DRONE | settings)
        )
        self.fly()

    def deliver(self, name, message):
        if self.alter and (message := self.alter(self, name, message)) is None:
            return
        if name == "target":
            self.targets.append((self.simulator.truth(), message))
        if self.modes[-1:] != [self.follower.mode]:
            self.modes.append(self.follower.mode)
        super().deliver(name, message)

    def last(self, seconds):
        return [e for e in self.log.entries if e.truth.time > self.simulator.time - seconds]

    def error(self, seconds=3):
        return np.mean([abs(e.truth.distance - self.log.distance) for e in self.last(seconds)])


def odometry_pose(message):
    return pose_from(vector_from(message.pose.pose.position), message.pose.pose.orientation)


def test_a_runner_is_followed_under_a_roof_on_the_same_id():
    flight = Flight("roof", 24, follow_unseen_for=4, altitude=4)
    assert Mode.PREDICTING in flight.modes
    assert sum(each.box is None for each in flight.last(15)) > 40
    assert all(each.is_right for each in flight.last(3))
    assert flight.error(12) < 1


def test_a_ground_robot_backs_away_from_a_person_who_turns_back():
    flight = Flight("turn-back", 26, vehicle="ground", camera_pitch=0, distance=2.5)
    assert all(each.truth.forward < -0.5 for each in flight.last(3))
    assert flight.error() < 0.3
    assert flight.log.nearest > 1


def test_the_shipped_example_follows_a_walker_with_only_its_mount_changed():
    tracker, follower = (read_parameters(EXAMPLE, n)[1] for n in ("/cf_tracker", "/follow_node"))
    settings = FollowSettings(**follower | {"camera_pitch": 25})
    log = Lockstep(Mission(seconds=22), Configuration.from_values(tracker), settings).fly()
    assert log.error < 0.4
    assert log.held > 0.9


def test_the_targets_estimate_is_right_within_its_own_covariance():
    flight = Flight("walk", 8, rough=True)
    assert len(flight.targets) > 100
    for truth, message in flight.targets[-60:]:
        assert (message.header.frame_id, message.child_frame_id) == ("odom", "target")
        velocity = level(vector_from(message.twist.twist.linear))
        assert abs(velocity - 1.5) < 0.7
        # The truth is that of the message's arrival, a tenth of a second after its stamp.
        error = message.pose.pose.position.x + 0.15 - truth.target[0]
        assert abs(error) < 0.2 + 3 * math.sqrt(message.pose.covariance[0])


def test_a_jump_of_the_odometry_moves_the_estimate_and_not_the_vehicle():
    jump = Pose((30.0, -20.0, 2.0), Pose.turned(1.0).rotation)

    def alter(flight, name, message):
        if name == "odom" and flight.simulator.time > 8:
            message.pose.pose = builder().placed(jump @ odometry_pose(message))
        return message

    flight = Flight("stand", 11, alter)
    assert "jumped" in flight.pipeline.problems["odom"]
    assert max(abs(each.truth.forward) for each in flight.last(3)) < 0.3
    truth, message = flight.targets[-1]
    assert math.dist(vector_from(message.pose.pose.position), jump.applied(truth.target)) < 0.5
    assert all(
        math.hypot(*vector_from(m.twist.twist.linear)) < 0.5 for _, m in flight.targets[-60:]
    )


def test_without_an_odometry_topic_the_tracker_reads_tf():
    def alter(flight, name, message):
        if name != "odom":
            return message
        pose = odometry_pose(message)
        flight.deliver("tf", transform_message(builder(), message.header, "base_link", pose))
        return None

    truth, message = Flight("stand", 3, alter).targets[-1]
    assert math.dist(vector_from(message.pose.pose.position), truth.target) < 0.6


def test_a_hard_yaw_does_not_lose_the_target():
    def alter(flight, name, message):
        vehicle, time = flight.simulator.vehicle, flight.simulator.time
        if name == "odom" and time > 2:
            vehicle.yaw, vehicle.turn = 0.45 * math.sin(8 * (time - 2)), 3.6
        return None if name in ("detections", "status") and time > 2 else message

    flight = Flight("stand", 4, alter)
    assert np.mean([each.is_right for each in flight.last(2)]) > 0.95


def test_a_gimbal_alone_keeps_a_walker_centred():
    flight = Flight("walk", 8, vehicle="none", gimbal=True, camera_pitch=0, distance=3)
    assert flight.simulator.vehicle.place == 0
    assert all(math.dist(each.true_box.centre, (320, 240)) < 25 for each in flight.last(4))


def test_a_vehicle_that_orbits_turns_to_unwind_its_gimbal():
    flight = Flight("stand", 12, gimbal=True, station="orbit", orbit_speed=2)
    sides = [level(e.truth.camera) - level(e.truth.target) for e in flight.last(4)]
    assert cmath.phase(sides[-1] / sides[0]) == pytest.approx(4 * 2 / 5, abs=0.3)
    assert flight.error() < 0.5
    assert abs(flight.follower.pointing.yaw) < 0.2
    assert all(math.dist(each.true_box.centre, (320, 240)) < 40 for each in flight.last(4))
