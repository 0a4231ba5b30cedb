"""The vehicle's pose over time, in a frame that does not jump.

An estimator that resets moves the fixed frame under everything in it. Each jump is added to a
correction instead, so the *steady frame* goes on where the old fixed frame was.
"""

from __future__ import annotations

import bisect
import math
from collections import deque
from typing import NamedTuple

from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.trail import LONGEST_GAP, Trail
from cf_tracker.stamps import NANOSECONDS

_STEP, _SURGE, _ACCELERATION = 0.15, 2.0, 3.0
"""By which a position may differ from its prediction: in m, and in m/s and m/s² over the step."""
_SWERVE, _FAST_TURN = 0.06, 4.0
"""Radians by which a heading may; and the rate, in rad/s, that is allowed if none is stated."""
_BASELINE = 150_000_000
"""Nanoseconds over which velocity is measured."""
_JITTER_RATE = 0.02


class Reading(NamedTuple):
    """One message of the vehicle's pose."""

    stamp: int
    frame: str
    child: str
    pose: Pose
    speed: float = 0.0
    turning: float = 0.0
    """Metres and radians a second, if the message states them."""


class Jump(NamedTuple):
    stamp: int
    metres: float
    radians: float


class Odometry:
    def __init__(self) -> None:
        self.trail = Trail()
        """In the steady frame."""
        self.last: Reading | None = None
        self.jump: Jump | None = None
        """The latest."""
        self.jitter = 0.0
        """Radians by which the attitude is noisy from one message to the next."""
        self._corrections: deque[tuple[int, Pose]] = deque(maxlen=64)
        self._stride: Vector | None = None
        """The last step's velocity, whether it was a jump or not."""

    def add(self, reading: Reading) -> None:
        stamp, last, trail = reading.stamp, self.last, self.trail
        if not stamp:
            raise ValueError("it has no stamp")
        if trail.is_stale(stamp):
            return
        pose = self._corrections[-1][1] @ reading.pose if self._corrections else reading.pose
        if last and stamp < last.stamp:
            self._corrections = deque([(0, self.correction(last.stamp))], maxlen=64)
            pose = self._continued(reading, pose, 0.0)
        elif last:
            pose = self._continued(reading, pose, (stamp - last.stamp) / NANOSECONDS)
        trail.add(stamp, pose)
        self.last = reading

    def correction(self, stamp: int) -> Pose:
        """From the fixed frame, as it was at `stamp`, to the steady frame."""
        return next((each for since, each in reversed(self._corrections) if since <= stamp), Pose())

    def velocity(self) -> Vector:
        """From the positions, since publishers disagree on the frame of a stated one."""
        stamps, poses = self.trail.stamps, self.trail.poses
        first = max(bisect.bisect(stamps, stamps[-1] - _BASELINE) - 1, 0)
        if first == len(stamps) - 1 or stamps[first + 1] - stamps[first] > LONGEST_GAP:
            return 0.0, 0.0, 0.0
        return _rate(poses[first], poses[-1], (stamps[-1] - stamps[first]) / NANOSECONDS)

    def _continued(self, reading: Reading, pose: Pose, elapsed: float) -> Pose:
        """`pose`; or after a jump, where the vehicle would have been without it."""
        poses = self.trail.poses
        before, stride = poses[-1], self._stride
        self._stride = _rate(before, pose, elapsed) if elapsed else None
        slack = _STEP + elapsed * (_SURGE + elapsed * _ACCELERATION)
        moved = math.dist(before.position, pose.position) > slack + 1.5 * reading.speed * elapsed
        if moved and self._stride:
            expected = (self.velocity(), stride or self._stride)
            moved = all(math.dist(each, self._stride) * elapsed > slack for each in expected)
        turn = math.remainder(pose.yaw - before.yaw, math.tau)
        rate = 1.5 * reading.turning + 0.5 if reading.speed or reading.turning else _FAST_TURN
        if not moved and abs(turn) <= _SWERVE + 6 * self.jitter + rate * elapsed:
            if len(poses) > 1:
                # What a steady turn leaves of three samples is 1.22 times the noise, on three axes.
                noise = poses[-2].toward(pose, 0.5).angle_to(before) / 2
                self.jitter += max(_JITTER_RATE, 1 / len(poses)) * (noise - self.jitter)
            return pose
        # Gravity does not jump, so only the heading and the position are put back.
        (x, y, z), (u, v, w) = before.position, self.velocity()
        ahead = min(elapsed, LONGEST_GAP / NANOSECONDS)
        rotation = (Pose.turned(-turn) @ pose).rotation
        steady = Pose((x + u * ahead, y + v * ahead, z + w * ahead), rotation)
        self._corrections.append((reading.stamp, steady @ reading.pose.inverse()))
        self.jump = Jump(reading.stamp, math.dist(steady.position, pose.position), abs(turn))
        self._stride = self._stride if moved else None
        return steady


def _rate(before: Pose, after: Pose, seconds: float) -> Vector:
    (x, y, z), (a, b, c) = before.position, after.position
    return (a - x) / seconds, (b - y) / seconds, (c - z) / seconds
