"""The control law without odometry, and what the one with it shares.

A command is a velocity in the body frame (x forward, y left, z up; REP 103).
"""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.control.settings import FollowSettings
from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.pose import Pose

_OVERHEAD = 0.3
"""Sine of the angle from the vertical within which turning fades, as azimuth loses its meaning."""
_DOWNWARD = 1e-3
"""The same for a camera whose heading is that of its image's top."""


class Command(NamedTuple):
    """Metres and radians a second."""

    forward: float = 0.0
    left: float = 0.0
    up: float = 0.0
    turn: float = 0.0


def steer(
    settings: FollowSettings,
    bearing: Vector,
    point: Vector | None,
    last: Command,
    elapsed: float,
    mount: Pose | None = None,
) -> Command:
    """The command `elapsed` seconds after `last`. Both vectors are in the optical frame.

    `mount` is that of a gimbal's camera, in place of the settings'.
    """
    mount = mount or settings.mount
    turn = turn_rate(settings, mount.rotated(bearing), facing(settings, mount), last.turn, elapsed)
    if point is None:
        return Command(turn=turn)

    goal = _velocity(settings, mount.rotated(point))
    share = settings.max_acceleration * elapsed / max(math.dist(goal, last[:3]), 1e-9)
    forward, left, up = (
        old + min(share, 1.0) * (new - old) for old, new in zip(last[:3], goal, strict=True)
    )
    # A limit that was lowered a moment ago holds at once.
    cut = min(settings.max_speed / max(math.hypot(forward, left), 1e-9), 1.0)
    return Command(forward * cut, left * cut, clamped(up, settings.max_vertical_speed), turn)


def facing(settings: FollowSettings, mount: Pose) -> float:
    """Radians to the left of the vehicle's nose at which the target should be."""
    # A ground robot must face where it drives, and a gimbal is to be unwound.
    if settings.vehicle == "ground" or settings.gimbal:
        return 0.0
    x, y, _ = mount.rotated((0.0, 0.0, 1.0))
    if math.hypot(x, y) < _DOWNWARD:
        x, y, _ = mount.rotated((0.0, -1.0, 0.0))
    return math.atan2(y, x)


def turn_rate(
    settings: FollowSettings,
    ray: Vector,
    wanted: float,
    last: float,
    elapsed: float,
    passing: float = 0.0,
) -> float:
    """To bring a unit ray to the azimuth `wanted`. The ray itself turns at `passing` rad/s."""
    x, y, _ = ray
    error = math.remainder(math.atan2(y, x) - wanted, math.tau)
    turns = settings.vehicle == "ground" or settings.distance
    fade = min(math.hypot(x, y) / _OVERHEAD, 1.0) if turns else 0.0
    turn = clamped(fade * (settings.turn_gain * error + passing), settings.max_turn_rate)
    turn = last + clamped(turn - last, settings.max_turn_acceleration * elapsed)
    return clamped(turn, settings.max_turn_rate)


def closing_speed(settings: FollowSettings, error: float) -> float:
    """For so many metres too far. It is no faster than it can brake from in what is left."""
    limit = min(settings.max_speed, math.sqrt(settings.max_acceleration * abs(error)))
    return clamped(settings.speed_gain * error, limit)


def least_distance(settings: FollowSettings, above: float) -> float:
    """The horizontal one that keeps `min_distance`, from so many metres above the target."""
    return math.sqrt(max(settings.min_distance**2 - above**2, 0.0))


def _velocity(settings: FollowSettings, target: Vector) -> Vector:
    x, y, z = target
    azimuth, wanted = math.atan2(y, x), max(settings.distance, least_distance(settings, z))
    speed = closing_speed(settings, math.hypot(x, y) - wanted)
    if settings.vehicle == "ground":
        return speed * max(math.cos(azimuth), 0.0), 0.0, 0.0
    climb = clamped(settings.speed_gain * (z + settings.height), settings.max_vertical_speed)
    return speed * math.cos(azimuth), speed * math.sin(azimuth), climb


def clamped(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
