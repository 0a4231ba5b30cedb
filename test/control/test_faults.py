"""Random faults between the camera and the follower, judged against what really happened."""

import math

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cf_tracker.control.steering import Command
from test.control.flight import RATE, Flight
from test.control.world import HEIGHT, WIDTH
from test.pipeline.footage import stamp

FAULTS = (
    *("none", "freeze", "gap", "clock step", "camera clock step", "lost", "late", "occluder"),
    *("holes", "too close", "misaligned depth", "stop", "another target"),
)
WALL = 60.0
SECOND = 10**9


class FaultyFlight(Flight):
    """A ball walks off before a wall, and only depth gives its range."""

    def __init__(self, seed):
        super().__init__(0, 0.5, (7, 1), size=0.0, distance=4)
        self.chance = self.world.noise = np.random.default_rng(seed)
        self.enabled_id = self.pipeline.selected_id
        self.clock = self.camera_clock = 0
        self.under_way, self.picture, self.sent = [], self.world.picture(), None
        self.measured_at = self.tracked_at = self.delivered_at = self.now
        """When the enabled target was last tracked in a new picture, and in any; any picture."""
        self.needs_operator = False

    def begin(self, fault):
        jump = int(self.chance.choice([-3600, -20, -1, 1, 20, 3600])) * SECOND
        self.clock += jump * (fault == "clock step")
        self.camera_clock += jump * fault.endswith("clock step")
        self.world.hidden = fault == "occluder"
        if fault == "stop":
            self.pipeline.stop()
        elif fault == "another target":
            self.pipeline.click(40, 40)

    def end(self, fault):
        if fault == "camera clock step":
            self.camera_clock = self.clock

    def step(self, fault):
        self.index += 1
        now, at = self.now, stamp(self.index, RATE)
        if fault != "freeze":
            self.picture = self.world.picture()
        if fault != "gap":
            self.sense(fault, at + self.camera_clock)
        self.needs_operator |= now - self.delivered_at > 3.2
        while self.under_way and self.under_way[0][0] <= now:
            self.under_way.pop(0)[1](now)
        command = self.follower.command(now, at + self.clock) or Command()
        self.world.move(command, 1 / RATE)
        self.world.target[0] += 0.5 / RATE
        return command

    def sense(self, fault, at):
        pipeline, world = self.pipeline, self.world
        self.see(self.picture, at)
        is_new, self.sent = self.picture is not self.sent, self.picture
        self.delivered_at = self.now
        try:
            pipeline.add_depth(self.depth(fault), at)
        except ValueError:
            assert fault == "misaligned depth"
        self.ranges.clear()
        for deliver in self.messages(at):
            if fault != "lost" or self.chance.random() < 0.5:
                delay = self.chance.uniform(0, 0.8) * (fault == "late")
                self.under_way.append((self.now + delay, deliver))
        for track in pipeline.tracks:
            if track.id == self.enabled_id and track.visible:
                self.tracked_at = self.now
                self.measured_at = self.now if is_new else self.measured_at
                if fault != "freeze":
                    assert not world.hidden
                    assert track.result.box.overlap(world.box()) > 0.2
                    assert all(each < 1.1 * world.in_camera()[2] for each in self.ranges)

    def depth(self, fault):
        if fault == "misaligned depth":
            return np.full((10, 500), WALL, np.float32)
        depth = np.full((HEIGHT, WIDTH), WALL, np.float32)
        x, y, w, h = (max(round(each), 0) for each in self.world.box())
        missing = {"holes": 0.0, "too close": -math.inf}.get(fault)
        if missing is None:
            depth[y : y + h, x : x + w] = self.world.in_camera()[2]
        else:  # and the wall shows through
            depth[y : y + h, x : x + round(w * self.chance.uniform(0.45, 1))] = missing
        return depth


@settings(max_examples=60, deadline=None, derandomize=True)
@given(
    st.integers(0, 1000),
    st.lists(
        st.tuples(st.sampled_from(FAULTS), st.sampled_from([0.1, 0.5, 0.5, 1.6, 3.6])),
        min_size=2,
        max_size=5,
    ),
)
def test_every_motion_follows_a_fresh_measurement_of_the_enabled_target(seed, faults):
    flight = FaultyFlight(seed)
    assert [flight.step("none") for _ in range(RATE // 2)][-1].forward
    for fault, seconds in [*faults, ("none", 0.5)]:
        flight.begin(fault)
        for _ in range(round(seconds * RATE)):
            if flight.step(fault) != Command():
                assert flight.now - flight.tracked_at < 0.31
                assert flight.now - flight.measured_at < 1.4
                assert not flight.needs_operator
        flight.end(fault)
