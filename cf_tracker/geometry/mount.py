"""How the camera sits on the vehicle, whose frame is x forward, y left and z up (REP 103)."""

from __future__ import annotations

import math
from dataclasses import dataclass

from cf_tracker.geometry.camera import Vector
from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class MountSettings(Settings):
    camera_pitch: float = setting(
        0.0, "How far the camera looks down; 90 is straight down.", unit="deg", within=(-90, 90)
    )
    camera_yaw: float = setting(
        0.0, "How far it is turned to the left.", unit="deg", within=(-180, 180)
    )
    camera_roll: float = setting(
        0.0, "How far it is rolled clockwise, seen from behind.", unit="deg", within=(-180, 180)
    )

    def in_body(self, optical: Vector) -> Vector:
        """A vector of the optical frame in the vehicle's."""
        x, y, z = optical[2], -optical[0], -optical[1]
        y, z = _turned(y, z, self.camera_roll)
        z, x = _turned(z, x, self.camera_pitch)
        x, y = _turned(x, y, self.camera_yaw)
        return x, y, z

    @property
    def up(self) -> Vector:
        """The vehicle's z axis in the optical frame."""
        x, y, z = (self.in_body(axis)[2] for axis in ((1, 0, 0), (0, 1, 0), (0, 0, 1)))
        return x, y, z


def _turned(first: float, second: float, degrees: float) -> tuple[float, float]:
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return cos * first - sin * second, sin * first + cos * second
