"""Where one frame of reference lies in another. Plain floats are faster than arrays this small."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.geometry.camera import Vector

Quaternion = tuple[float, float, float, float]
"""x, y, z and w."""

_FARTHEST = 1e8
"""Metres. Coordinates about the Earth's centre are well within it."""


class Pose(NamedTuple):
    """Takes a child frame's coordinates to its parent's."""

    position: Vector = (0.0, 0.0, 0.0)
    rotation: Quaternion = (0.0, 0.0, 0.0, 1.0)

    @classmethod
    def checked(cls, position: Vector, rotation: Quaternion) -> Pose:
        """From a message's values, or a ValueError that quotes them."""
        if not math.hypot(*position) < _FARTHEST:
            raise ValueError(f"position {position} is not a place")
        if not 0.9 < math.hypot(*rotation) < 1.1:
            raise ValueError(f"orientation {rotation} is not a unit quaternion")
        return cls(position, _unit(*rotation))

    @classmethod
    def turned(cls, yaw: float = 0.0, pitch: float = 0.0, roll: float = 0.0) -> Pose:
        """By radians to the left, then nose down, then right side down (REP 103)."""
        return (
            cls(rotation=(0.0, 0.0, math.sin(yaw / 2), math.cos(yaw / 2)))
            @ cls(rotation=(0.0, math.sin(pitch / 2), 0.0, math.cos(pitch / 2)))
            @ cls(rotation=(math.sin(roll / 2), 0.0, 0.0, math.cos(roll / 2)))
        )

    @property
    def yaw(self) -> float:
        x, y, z, w = self.rotation
        return math.atan2(2 * (w * z + x * y), 1 - 2 * (y * y + z * z))

    @property
    def axes(self) -> tuple[Vector, Vector, Vector]:
        """The parent's x, y and z in the child's coordinates: the rows of the rotation matrix."""
        x, y, z, w = self.rotation
        return (
            (1 - 2 * (y * y + z * z), 2 * (x * y - w * z), 2 * (x * z + w * y)),
            (2 * (x * y + w * z), 1 - 2 * (x * x + z * z), 2 * (y * z - w * x)),
            (2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)),
        )

    def rotated(self, vector: Vector) -> Vector:
        (x, y, z, w), (a, b, c) = self.rotation, vector
        i, j, k = 2 * (y * c - z * b), 2 * (z * a - x * c), 2 * (x * b - y * a)
        return a + w * i + y * k - z * j, b + w * j + z * i - x * k, c + w * k + x * j - y * i

    def applied(self, point: Vector) -> Vector:
        (x, y, z), (a, b, c) = self.rotated(point), self.position
        return x + a, y + b, z + c

    def __matmul__(self, inner: Pose) -> Pose:
        (x, y, z, w), (a, b, c, d) = self.rotation, inner.rotation
        rotation = (
            w * a + x * d + y * c - z * b,
            w * b - x * c + y * d + z * a,
            w * c + x * b - y * a + z * d,
            w * d - x * a - y * b - z * c,
        )
        return Pose(self.applied(inner.position), rotation)

    def inverse(self) -> Pose:
        (x, y, z, w), (a, b, c) = self.rotation, self.position
        back = Pose(rotation=(-x, -y, -z, w))
        return Pose(back.rotated((-a, -b, -c)), back.rotation)

    def angle_to(self, other: Pose) -> float:
        """Radians between the two orientations."""
        return 2 * math.acos(min(abs(self._dot(other)), 1.0))

    def toward(self, other: Pose, share: float) -> Pose:
        """That share of the way to `other`, or beyond it."""
        (x, y, z), (a, b, c), kept = self.position, other.position, 1 - share
        position = kept * x + share * a, kept * y + share * b, kept * z + share * c
        (x, y, z, w), (a, b, c, d) = self.rotation, other.rotation
        if self._dot(other) < 0:  # the same orientation has two quaternions
            share = -share
        mixed = kept * x + share * a, kept * y + share * b, kept * z + share * c
        return Pose(position, _unit(*mixed, kept * w + share * d))

    def _dot(self, other: Pose) -> float:
        (x, y, z, w), (a, b, c, d) = self.rotation, other.rotation
        return x * a + y * b + z * c + w * d


def _unit(x: float, y: float, z: float, w: float) -> Quaternion:
    length = math.hypot(x, y, z, w)
    return x / length, y / length, z / length, w / length


OPTICAL = Pose(rotation=(-0.5, 0.5, -0.5, 0.5))
"""The optical frame of a camera that looks along its parent's x axis, upright."""
