"""The real tracker, geometry and controller in a closed loop with a simulated camera."""

import itertools
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st

from cf_tracker.control.follower import Follower
from cf_tracker.control.settings import FollowSettings
from cf_tracker.control.steering import Command, steer
from test.control.flight import RATE, Flight
from test.pipeline.footage import stamp

AHEAD = (0.0, 0.0, 1.0)
FAR = (0.0, 0.0, 20.0)


@pytest.mark.parametrize(
    ("pitch", "altitude", "target", "settings"),
    [
        (0, 0.5, (8, 3), {"distance": 5}),
        (0, 0.3, (7, -3), {"distance": 4, "vehicle": "ground"}),
        (45, 4, (7, -2), {"distance": 4}),
        (90, 6, (-2, 2.5), {"distance": 0}),
    ],
    ids=["level", "ground robot", "45 degrees", "downward"],
)
def test_the_target_ends_up_centred_at_the_set_distance(pitch, altitude, target, settings):
    flight = Flight(pitch, altitude, target, **settings)
    commands = flight.fly(3, walk=(0.3, 0.2)) + flight.fly(9)
    assert flight.world.distance == pytest.approx(settings["distance"], abs=0.5)
    assert flight.world.box().centre[0] == pytest.approx(160, abs=4)
    assert flight.world.vehicle[2] == altitude
    for last, command in itertools.pairwise([Command(), *commands]):
        assert math.hypot(*command[:2]) <= 1 + 1e-9
        assert math.dist(last[:3], command[:3]) <= 2 / RATE + 1e-9
        assert not (command.left and "vehicle" in settings)


def test_an_occlusion_stops_the_vehicle_and_the_same_target_resumes_it():
    flight = Flight(0, 0.5, (9, 0))
    assert flight.fly(1.5)[-1].forward > 0.9
    flight.world.hidden = True
    assert set(flight.fly(1)) == {Command()}
    flight.world.hidden = False
    flight.fly(8)
    assert flight.world.distance == pytest.approx(5, abs=0.5)


def test_the_vehicle_backs_away_from_a_target_that_walks_up_to_it():
    flight = Flight(0, 0.0, (4, 0), distance=4)
    assert max(command.forward for command in flight.fly(5, walk=(-0.7, 0))) < 0.05
    assert flight.world.distance > 2.7


def test_a_target_that_fills_the_view_is_not_taken_for_a_distant_one():
    flight = Flight(0, 0.4, (3, 0), distance=3, max_speed=0.1)
    commands = flight.fly(4.4, walk=(-0.55, 0))
    assert flight.world.box().y + flight.world.box().h > 260
    assert max(command.forward for command in commands) < 0.05
    assert commands[-1].forward == 0


def test_without_a_range_it_only_turns():
    flight = Flight(0, 0.5, (8, 3), size=0.0)
    assert {command[:3] for command in flight.fly(4)} == {(0, 0, 0)}
    assert flight.world.heading == pytest.approx(math.atan2(3, 8), abs=0.02)


def moving(at=None):
    follower, at = Follower(FollowSettings()), stamp(0) if at is None else at
    follower.add_status("a", True, at, 0.0)
    assert follower.enable(0.0) == "a"
    follower.add_bearing(AHEAD, at, 0.0)
    follower.add_position(FAR, at, 0.0)
    assert follower.command(0.0, stamp(0)).forward > 0
    return follower


def test_enabling_needs_a_live_tracker_with_a_target():
    follower = Follower(FollowSettings())
    follower.add_status("", False, 0, 0.0)
    with pytest.raises(ValueError, match="no target is selected"):
        follower.enable(0.1)
    follower.add_status("a", True, 0, 0.0)
    with pytest.raises(ValueError, match="no status"):
        follower.enable(1.0)
    assert follower.command(1.0, 0) is None


@pytest.mark.parametrize(("now", "clock"), [(0.31, 0), (0.1, 10), (0.1, -10)])
def test_input_that_arrived_or_was_stamped_too_long_ago_commands_zero(now, clock):
    follower = moving()
    follower.add_status("a", True, stamp(0), now)
    assert follower.command(now, stamp(clock)) == Command()


def test_unstamped_input_is_judged_by_its_arrival():
    assert moving(at=0).command(0.31, stamp(0)) == Command()


def test_a_new_id_disables_it_with_one_zero_and_its_bearing_is_never_followed():
    follower = moving()
    follower.add_bearing((1.0, 0.0, 0.0), stamp(1), 0.03)
    assert follower.command(0.04, stamp(1)).turn == 0
    follower.add_status("b", True, stamp(1), 0.05)
    assert [follower.command(now, stamp(1)) for now in (0.06, 0.07)] == [Command(), None]


def test_a_measurement_that_is_not_a_number_commands_zero():
    follower = moving()
    follower.add_bearing((math.nan, 0.0, 1.0), stamp(0), 0.0)
    assert follower.command(0.05, stamp(0)) == Command()


@pytest.mark.parametrize(
    ("mount", "point", "expected"),
    [
        ({"camera_yaw": 90}, FAR, (0, 1, 0, 0)),
        ({"camera_roll": 180, "max_speed": 0}, (20.0, 0.0, 20.0), (0, 0, 0, 0.8)),
        ({"camera_roll": 90, "max_speed": 0}, (0.0, 20.0, 20.0), (0, 0, 0, 0.8)),
        ({"camera_pitch": 90, "distance": 0, "max_vertical_speed": 0.5}, FAR, (0, 0, -0.5, 0)),
    ],
)
def test_the_mount_turns_the_command_into_the_body_frame(mount, point, expected):
    ray = tuple(each / math.hypot(*point) for each in point)
    command = steer(FollowSettings(**mount), ray, point, Command(), 10.0)
    assert command == pytest.approx(expected, abs=1e-9)


@given(st.lists(st.tuples(*[st.floats(-1e3, 1e3)] * 3), max_size=40), st.floats(-90, 90))
def test_the_limits_hold_for_any_measurements(points, pitch):
    settings, last = FollowSettings(camera_pitch=pitch), Command()
    for point in points:
        command = steer(settings, point, point, last, 0.1)
        assert math.hypot(*command[:2]) <= settings.max_speed + 1e-9
        assert abs(command.turn) <= settings.max_turn_rate
        assert math.dist(last[:3], command[:3]) <= 0.1 * settings.max_acceleration + 1e-9
        assert abs(command.turn - last.turn) <= 0.1 * settings.max_turn_acceleration + 1e-9
        assert command.up == 0
        last = command
