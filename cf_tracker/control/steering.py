"""The reference control law: a velocity in the body frame (x forward, y left, z up; REP 103)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.mount import MountSettings
from cf_tracker.settings import setting

_OVERHEAD = 0.3
"""Sine of the angle from the vertical within which turning fades, as azimuth loses its meaning."""


@dataclass(frozen=True)
class FollowSettings(MountSettings):
    vehicle: str = setting(
        "multirotor",
        "A multirotor also moves sideways; a ground robot only drives and turns.",
        choices=("multirotor", "ground"),
    )
    distance: float = setting(
        5.0,
        "Horizontal distance to keep from the camera. At 0, a multirotor stays above the target "
        "and does not turn.",
        unit="m",
        within=(0.0, 200.0),
    )
    height: float = setting(
        3.0,
        "Height to keep above the target's centre, if max_vertical_speed allows.",
        unit="m",
        within=(0.0, 200.0),
    )
    max_speed: float = setting(1.0, "Horizontal, either way.", unit="m/s", within=(0.0, 20.0))
    max_vertical_speed: float = setting(
        0.0, "0 leaves the height to the autopilot.", unit="m/s", within=(0.0, 5.0)
    )
    max_turn_rate: float = setting(0.8, "About the vertical.", unit="rad/s", within=(0.0, 4.0))
    max_acceleration: float = setting(
        1.0, "Of the linear command. A stop is not limited.", unit="m/s²", within=(0.01, 20.0)
    )
    max_turn_acceleration: float = setting(2.0, "Of the turn.", unit="rad/s²", within=(0.01, 20.0))
    speed_gain: float = setting(
        0.8, "Speed for each metre of error. More overshoots.", unit="1/s", within=(0.0, 5.0)
    )
    turn_gain: float = setting(
        1.5, "Turn rate for each radian of error. More overshoots.", unit="1/s", within=(0.0, 10.0)
    )
    rate: float = setting(20.0, "Commands a second.", unit="Hz", within=(10.0, 100.0))
    stamped: bool = setting(False, "Publish TwistStamped instead of Twist.")
    frame_id: str = setting("base_link", "The frame that a TwistStamped names.")


class Command(NamedTuple):
    """Metres and radians a second."""

    forward: float = 0.0
    left: float = 0.0
    up: float = 0.0
    turn: float = 0.0


def steer(
    settings: FollowSettings, bearing: Vector, point: Vector | None, last: Command, elapsed: float
) -> Command:
    """The command `elapsed` seconds after `last`. Both vectors are in the optical frame."""
    x, y, _ = settings.in_body(bearing)
    ground = settings.vehicle == "ground"
    # A multirotor faces its camera to the target; a ground robot must face where it drives.
    facing = 0.0 if ground else math.radians(settings.camera_yaw)
    error = math.remainder(math.atan2(y, x) - facing, math.tau)
    fade = min(math.hypot(x, y) / _OVERHEAD, 1.0) if ground or settings.distance else 0.0
    turn = _clamped(settings.turn_gain * fade * error, settings.max_turn_rate)
    turn = last.turn + _clamped(turn - last.turn, settings.max_turn_acceleration * elapsed)
    turn = _clamped(turn, settings.max_turn_rate)
    if point is None:
        return Command(turn=turn)

    goal = _velocity(settings, settings.in_body(point))
    share = settings.max_acceleration * elapsed / max(math.dist(goal, last[:3]), 1e-9)
    forward, left, up = (
        old + min(share, 1.0) * (new - old) for old, new in zip(last[:3], goal, strict=True)
    )
    # A limit that was lowered a moment ago holds at once.
    cut = min(settings.max_speed / max(math.hypot(forward, left), 1e-9), 1.0)
    return Command(forward * cut, left * cut, _clamped(up, settings.max_vertical_speed), turn)


def _velocity(settings: FollowSettings, target: Vector) -> Vector:
    x, y, z = target
    azimuth, error = math.atan2(y, x), math.hypot(x, y) - settings.distance
    # No faster than it can brake from, in the distance that is left.
    limit = min(settings.max_speed, math.sqrt(settings.max_acceleration * abs(error)))
    speed = _clamped(settings.speed_gain * error, limit)
    if settings.vehicle == "ground":
        return speed * max(math.cos(azimuth), 0.0), 0.0, 0.0
    climb = _clamped(settings.speed_gain * (z + settings.height), settings.max_vertical_speed)
    return speed * math.cos(azimuth), speed * math.sin(azimuth), climb


def _clamped(value: float, limit: float) -> float:
    return min(max(value, -limit), limit)
