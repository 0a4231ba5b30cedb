"""The follower with odometry, fed by a tracker that is exact but for random faults."""

import cmath
import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.control.follower import Follower, Mode
from cf_tracker.control.news import Fix
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.steering import Command
from cf_tracker.geometry.odometry import Reading
from cf_tracker.geometry.pose import Pose
from cf_tracker.simulation.flight.simulator import DRONE
from cf_tracker.simulation.flight.vehicles import GroundRobot, Multirotor

STEP, TICKS = 0.05, 5
FAULTS = (
    *("none", "unseen", "no camera", "no tracker", "lost", "late", "clock step"),
    *("no odometry", "odometry jump"),
)


class Chase:
    def __init__(self, seed=0, **values):
        self.follower = Follower(FollowSettings(**DRONE | values))
        self.vehicle = GroundRobot(0j) if values.get("vehicle") == "ground" else Multirotor(4.0)
        self.chance = np.random.default_rng(seed)
        self.place, self.velocity, self.height = 7 + 0j, 0j, 0.85
        self.now, self.offset, self.frame = 0.0, 1000.0, Pose()
        self.seen_at = self.odometry_at = 0.0
        self.under_way, self.command, self.commands = [], Command(), []
        self.run(0.3)
        self.follower.enable(self.now)

    @property
    def stamp(self):
        return round((self.now + self.offset) * 1e9)

    @property
    def distance(self):
        return math.hypot(abs(self.place - self.vehicle.place), self.height - self.vehicle.z)

    def run(self, seconds, velocity=0j, fault="none", check=lambda: None):
        if fault == "clock step":
            self.offset += self.chance.choice([-20, 1, 20])
        if fault == "odometry jump":
            shift = (*self.chance.uniform(-30, 30, 2).tolist(), self.chance.uniform(-5, 5))
            self.frame = Pose(shift, Pose.turned(self.chance.uniform(-3, 3)).rotation) @ self.frame
        for _ in range(round(seconds / STEP)):
            self.step(velocity, fault)
            check()

    def step(self, velocity, fault):
        for _ in range(TICKS):
            self.now += STEP / TICKS
            self.vehicle.step(self.command, STEP / TICKS)
            self.velocity += (velocity - self.velocity) * STEP / TICKS / 0.5
            self.place += self.velocity * STEP / TICKS
            if fault != "no odometry":
                reading = Reading(self.stamp, "odom", "base", self.frame @ self.vehicle.pose)
                self.follower.orientation.add_odometry(reading, self.now)
                self.odometry_at = self.now
        if fault != "no tracker":
            self.track(fault)
        while self.under_way and self.under_way[0][0] <= self.now:
            self.under_way.pop(0)[1](self.now)
        self.command = self.follower.command(self.now, self.stamp) or Command()
        self.commands.append(self.command)

    def track(self, fault):
        follower, seen = self.follower, fault not in ("unseen", "no camera")
        if fault != "no camera":
            self.pictured = self.stamp
        stamp, self.seen_at = self.pictured, self.now if seen else self.seen_at
        point = self.frame.applied((self.place.real, self.place.imag, self.height))
        velocity = self.frame.rotated((self.velocity.real, self.velocity.imag, 0.0))
        fix = Fix(point, velocity, 0.1 + (self.now - self.seen_at) / 2)
        messages = [lambda now: follower.add_status("1", seen, stamp, now)]
        if fault not in ("no camera", "no odometry"):
            messages.append(lambda now: follower.add_fix(fix, stamp, now))
        for deliver in messages:
            if fault != "lost" or self.chance.random() < 0.5:
                delay = 0.1 + self.chance.uniform(0, 0.7) * (fault == "late")
                self.under_way.append((self.now + delay, deliver))


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.integers(0, 1000),
    st.sampled_from([{"max_vertical_speed": 2, "height": 0}, {"vehicle": "ground"}]),
    st.lists(
        st.tuples(st.sampled_from(FAULTS), st.sampled_from([0.2, 0.6, 2.0, 4.0]), st.floats(0, 5)),
        min_size=2,
        max_size=8,
    ),
)
def test_the_envelope_holds_and_only_fresh_news_moves_the_vehicle(seed, values, faults):
    """It is asked to be nearer and lower than it may, by a target that leaves the range."""
    chase = Chase(seed, distance=1, min_distance=3, min_height=2, max_range=15, **values)
    vehicle = chase.vehicle

    def check():
        assert chase.distance > 3
        assert abs(vehicle.place) < 15
        assert "height" not in values or vehicle.z - chase.height > 2
        if chase.command != Command():
            assert chase.now - chase.odometry_at < 0.31
            assert abs(chase.stamp - chase.pictured) < 0.31e9 or fault == "clock step"
        if chase.follower.mode in (Mode.FOLLOWING, Mode.PREDICTING):
            assert chase.now - chase.seen_at < 0.5 + 0.31

    for fault, seconds, speed in faults:
        chase.run(seconds, cmath.rect(speed, chase.chance.uniform(-0.7, 0.7)), fault, check)


def test_an_unseen_target_is_predicted_then_looked_for_and_then_resumed():
    chase = Chase()
    chase.run(8, 3)
    chase.run(0.4, 3, "unseen")
    assert chase.follower.mode == Mode.PREDICTING
    assert chase.command.forward == pytest.approx(3, abs=0.2)
    chase.run(2.5, 3j, "unseen")
    assert chase.follower.mode == Mode.LOOKING
    assert math.hypot(*chase.command[:2]) < 0.1
    assert chase.vehicle.yaw == pytest.approx(
        cmath.phase(chase.place - chase.vehicle.place), abs=0.2
    )
    chase.run(2, 3j)
    assert chase.follower.mode == Mode.FOLLOWING
    assert chase.command.forward > 1


def test_speed_acceleration_and_jerk_are_limited_through_a_loss():
    chase = Chase(max_jerk=6, max_speed=4, camera_pitch=10)
    for seconds, fault in ((5, "none"), (3, "unseen"), (3, "none")):
        chase.run(seconds, 5, fault)
    speeds = np.array([each.forward for each in chase.commands])
    assert 3.9 < speeds.max() <= 4 + 1e-9
    assert abs(np.diff(speeds)).max() <= 3 * STEP + 1e-6
    assert abs(np.diff(speeds, 2)).max() <= 1.1 * 6 * STEP**2


@pytest.mark.parametrize("fault", ["no camera", "no tracker", "no odometry"])
def test_a_failed_sensor_stops_it_at_once_whatever_it_may_predict(fault):
    chase = Chase(follow_unseen_for=10)
    chase.run(5, 3)
    chase.run(0.4, 3, fault)
    assert (chase.command, chase.follower.mode) == (Command(), Mode.HOLDING)


def test_odometry_that_comes_back_elsewhere_waits_for_the_operator():
    chase = Chase()
    for fault in ("none", "no odometry", "none"):
        chase.run(2, 2, fault)
    assert chase.follower.mode == Mode.FOLLOWING
    for fault in ("no odometry", "odometry jump"):
        chase.run(2, 0, fault)
    assert (chase.command, chase.follower.mode) == (Command(), Mode.HALTED)
    chase.follower.enable(chase.now)
    chase.run(0.5)
    assert chase.follower.mode == Mode.FOLLOWING


@pytest.mark.parametrize(("angle", "side"), [(0, -1), (90, 1j), (-90, -1j), (180, 1)])
def test_it_holds_an_angle_to_the_targets_path(angle, side):
    chase = Chase(station="angle", station_angle=angle, orbit_speed=2)
    chase.run(25, 1.5)
    assert abs(chase.vehicle.place - chase.place - 5 * side) < 0.5
    assert chase.vehicle.z == pytest.approx(4, abs=0.05)


def test_it_backs_off_to_the_least_distance_and_says_so():
    chase = Chase(distance=1, min_distance=5, max_range=6)
    chase.run(15, -1)
    assert "held back by" in chase.follower.activity
    assert chase.distance > 5
