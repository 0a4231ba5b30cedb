"""Where a gimbal should point, and how fast it should turn to get there."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.control.settings import FollowSettings
from cf_tracker.geometry.camera import Vector

_OVERHEAD = 0.1
"""Sine of the angle from the vertical within which the yaw stays as it is."""


class Pointing(NamedTuple):
    """Radians, and radians a second. Pitch is down from the horizon, and yaw left of the nose."""

    pitch: float = math.nan
    yaw: float = math.nan
    pitch_rate: float = 0.0
    yaw_rate: float = 0.0


def point_at(settings: FollowSettings, ray: Vector, axis: Vector) -> Pointing:
    """Both are level unit vectors with x along the nose: to the target, and the camera's axis."""
    (pitch, yaw), (now_pitch, now_yaw) = _angles(ray), _angles(axis)
    yaw = yaw if math.hypot(*ray[:2]) > _OVERHEAD else now_yaw
    gain = settings.gimbal_gain
    return Pointing(
        pitch, yaw, gain * (pitch - now_pitch), gain * math.remainder(yaw - now_yaw, math.tau)
    )


def centre(settings: FollowSettings, bearing: Vector) -> Pointing:
    """For a gimbal whose angles are not known: rates alone, from the optical frame's ray."""
    x, y, z = bearing
    gain = settings.gimbal_gain
    return Pointing(pitch_rate=gain * math.atan2(y, z), yaw_rate=-gain * math.atan2(x, z))


def _angles(ray: Vector) -> tuple[float, float]:
    x, y, z = ray
    return math.atan2(-z, math.hypot(x, y)), math.atan2(y, x)
