"""No motion on a frozen picture, and none after a long failure until an operator says so."""

import itertools

import numpy as np
import pytest

from cf_tracker.control.steering import Command
from cf_tracker.pipeline.target import FROZEN
from test.control.flight import RATE, Flight
from test.pipeline.footage import stamp

STILL = {Command()}


def under_way(noisy=True):
    flight = Flight(0, 0.5, (14, 2), distance=3)
    flight.world.noise = np.random.default_rng(0) if noisy else None
    assert flight.fly(1.5)[-1].forward > 0.9
    return flight


@pytest.mark.parametrize(("noisy", "buffers"), [(True, 1), (False, 1), (True, 4)])
def test_a_stuck_driver_stops_the_vehicle_and_ends_the_track(noisy, buffers):
    flight = under_way(noisy)
    pictures = itertools.cycle([flight.world.picture() for _ in range(buffers)])
    commands = flight.fly(3, picture=pictures.__next__)
    assert set(commands[round(1.4 * RATE) :]) == STILL
    assert flight.pipeline.tracks[0].reason == FROZEN
    assert flight.pipeline.bearing() is None
    flight.fly(9, picture=pictures.__next__)
    assert not flight.pipeline.selected_id
    assert set(flight.fly(1)) == STILL


def test_a_driver_that_was_stuck_before_the_start_moves_the_vehicle_for_a_second():
    flight = Flight(0, 0.5, (14, 2))
    picture = flight.world.picture()
    assert set(flight.fly(5, picture=lambda: picture)[round(1.1 * RATE) :]) == STILL
    assert set(flight.fly(1)) == STILL


def test_a_slow_sensor_behind_a_faster_stream_is_followed():
    flight, held = under_way(), []

    def picture():
        held[:] = held[1:] or [flight.world.picture()] * 3
        return held[0]

    assert all(command.forward for command in flight.fly(3, picture=picture))


def test_a_scene_without_noise_can_rest_before_and_during_a_mission():
    flight = Flight(0, 0.5, (6, 0))
    flight.follower.disable("for now")
    flight.fly(12)
    flight.follower.enable(flight.now)
    flight.fly(9)
    assert flight.world.distance == pytest.approx(5, abs=0.3)
    picture = flight.world.picture()
    assert set(flight.fly(12, picture=lambda: picture)[2 * RATE :]) == STILL
    assert flight.fly(2, walk=(0.6, 0))[-1].forward > 0.2


@pytest.mark.parametrize("frozen", [False, True])
@pytest.mark.parametrize(("seconds", "resumes"), [(2, True), (5, False)])
def test_only_an_operator_resumes_after_a_long_failure(seconds, resumes, frozen):
    flight = under_way()
    picture = flight.world.picture() if frozen else None
    flight.fly(seconds, picture=lambda: picture)
    assert bool(flight.fly(1)[-1].forward) == resumes
    flight.follower.enable(flight.now)
    assert flight.fly(1)[-1].forward


def test_a_long_occlusion_is_no_failure():
    flight = under_way()
    flight.world.hidden = True
    assert set(flight.fly(5)) == STILL
    flight.world.hidden = False
    assert flight.fly(1.5)[-1].forward


def test_a_paused_simulation_is_no_failure():
    flight = under_way()
    follower, clock = flight.follower, stamp(flight.index, RATE)
    assert follower.command(flight.now + 60, clock) == Command()
    later = flight.now + 60.05
    flight.index += 1
    flight.see(flight.world.picture(), stamp(flight.index, RATE))
    for deliver in flight.messages(stamp(flight.index, RATE)):
        deliver(later)
    assert follower.command(later, stamp(flight.index, RATE)).forward
