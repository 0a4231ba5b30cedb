"""A vehicle never closes in on a range that was made up."""

import numpy as np
import pytest

from test.control.flight import PersonFlight


@pytest.mark.parametrize("from_the_start", [True, False])
def test_a_person_behind_a_hedge_is_not_taken_for_a_distant_one(from_the_start):
    flight = PersonFlight(0, 1.0, (4, 0), distance=4)
    flight.world.noise = np.random.default_rng(0)
    flight.world.hedge = 0.85 * from_the_start
    flight.choose()
    flight.fly(1)
    flight.world.hedge = 0.85
    flight.fly(4)
    assert max(flight.ranges, default=0) < 4.4
    assert flight.world.distance > 3.7
    flight.world.hedge = 0.0
    flight.fly(1.5)
    flight.ranges.clear()
    flight.fly(0.5)
    assert flight.ranges == pytest.approx([4] * 10, abs=0.4)


def test_a_click_gives_no_range_by_size_until_a_detection_fits_the_box():
    flight = PersonFlight(0, 1.0, (3.8, 0), distance=3.8)
    flight.detecting = False
    flight.world.noise = np.random.default_rng(0)
    flight.fly(0.1)
    flight.pipeline.click(*flight.world.box().centre)
    flight.set_off()
    assert {command[:3] for command in flight.fly(2)} == {(0, 0, 0)}
    assert not flight.ranges
    flight.detecting = True
    flight.fly(2)
    assert flight.ranges
    assert max(flight.ranges) < 4.6


@pytest.mark.parametrize(("pitch", "altitude"), [(0, 1), (25, 3), (45, 6), (60, 9)])
def test_a_person_seen_from_above_is_never_approached_nearer_than_asked(pitch, altitude):
    flight = PersonFlight(pitch, altitude, (9, 0), distance=5)
    flight.choose()
    flight.fly(9)
    assert 4.9 < flight.world.distance < 6.6


def test_a_person_seen_from_overhead_has_no_range_by_height():
    flight = PersonFlight(80, 7, (1.5, 0))
    flight.choose()
    flight.fly(1)
    assert flight.pipeline.bearing()
    assert not flight.ranges
