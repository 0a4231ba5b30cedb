"""The vehicle and the target at the moment of a command, in odometry's steady frame.

A place or a velocity in the horizontal plane is a complex number, x + yj.
"""

from __future__ import annotations

import cmath
import math
from typing import NamedTuple

from cf_tracker.geometry.camera import Vector
from cf_tracker.geometry.pose import Pose


class Vehicle(NamedTuple):
    pose: Pose
    velocity: Vector
    mount: Pose
    half_field: float
    """Radians from the camera's axis to the top or bottom of its image."""
    jitter: float = 0.0
    """Radians by which its attitude is noisy."""

    @property
    def place(self) -> complex:
        return level(self.pose.position)

    @property
    def heading(self) -> complex:
        return cmath.rect(1, self.pose.yaw)


class Aim(NamedTuple):
    """The target, from the camera."""

    offset: Vector
    """In metres; or without a range, just a direction."""
    velocity: Vector = (0.0, 0.0, 0.0)
    ranged: bool = False
    pursued: bool = False
    """The vehicle is to keep its distance. If not, it comes to rest and only looks."""

    def ray(self, heading: complex) -> Vector:
        """The unit ray, level and with x along `heading`."""
        length, ahead = math.hypot(*self.offset) or 1.0, level(self.offset) / heading
        return ahead.real / length, ahead.imag / length, self.offset[2] / length


def level(vector: Vector) -> complex:
    return complex(vector[0], vector[1])


def along(vector: complex, direction: complex) -> float:
    """The part of a vector along a unit direction."""
    return (vector * direction.conjugate()).real


def unit(vector: complex) -> complex:
    return vector / abs(vector) if vector else 1


def limited(vector: complex, length: float) -> complex:
    return vector if abs(vector) <= length else vector * length / abs(vector)
