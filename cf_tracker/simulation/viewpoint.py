"""The camera that watches a crowd.

The world is in metres: x to the right, y away from the camera and z up. A place on the ground is
the complex number x + yj. In the image, (0, 0) is the top-left corner of the first pixel.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cf_tracker.simulation.walking import STEP, Places, sampled

Matrix = NDArray[np.float64]

HALF_FIELD = 0.55
"""Tangent of half the horizontal field of view of a 4:3 image. Other shapes show more."""

_LAG = 0.8
"""Seconds by which a moving camera trails the person whom it follows."""
_SWAYS = ((0.13, 0.09), (0.025, 0.45), (0.005, 2.1), (0.002, 4.3))
"""Radians and hertz of each wave in a moving camera's yaw: a pan, then faster shakes."""
_SWAY_SHARES = np.array([1.0, 0.35, 0.25])
"""Of those waves, in yaw, pitch and roll."""


class View(NamedTuple):
    """Where the camera stands, in metres from the middle of the crowd."""

    distance: float
    height: float


VIEWS = {"street": View(8.0, 2.0), "close": View(3.8, 1.5), "high": View(13.0, 5.5)}


@dataclass(frozen=True)
class Viewpoint:
    """A pinhole camera at one moment."""

    position: NDArray[np.float64]
    directions: Matrix
    """From a direction in the world to homogeneous pixels."""
    focal: float
    """Pixels."""

    def project(self, place: complex, height: float) -> NDArray[np.float64]:
        """Homogeneous pixels of a point above `place`; the last is its depth in metres."""
        point = np.array([place.real, place.imag, height])
        return np.asarray(self.directions @ (point - self.position))

    def ground(self) -> Matrix:
        """The homography from (x, y) on the ground to pixels."""
        return np.column_stack([self.directions[:, :2], -self.directions @ self.position])


class Rig:
    """A camera that stands still, or that pans, shakes and travels after a walker."""

    def __init__(
        self,
        random: np.random.Generator,
        view: View,
        size: tuple[int, int],
        followed: Places,
        moving: bool,
    ) -> None:
        self.view, self.moving = view, moving
        width, height = size
        self._focal = min(width, height * 4 / 3) / (2 * HALF_FIELD)
        self._intrinsics = np.array(
            [[self._focal, 0, width / 2], [0, self._focal, height / 2], [0, 0, 1]]
        )
        self._phases = random.uniform(0, math.tau, (len(_SWAYS), 3))
        self._aims = _trailing(followed) if moving else np.zeros_like(followed)
        self.places: Places = _trailing(self._aims) - 1j * view.distance
        """Under the camera, at each step of the walk."""

    def at(self, time: float) -> Viewpoint:
        place = complex(sampled(self.places, time))
        ahead = complex(sampled(self._aims, time)) - place
        pitch = math.atan2(self.view.height - 1.0, abs(ahead))
        angles = np.array([math.atan2(ahead.real, ahead.imag), pitch, 0.0])
        if self.moving:
            for (size, rate), phases in zip(_SWAYS, self._phases, strict=True):
                angles += size * _SWAY_SHARES * np.sin(math.tau * rate * time + phases)
        position = np.array([place.real, place.imag, self.view.height])
        return Viewpoint(position, self._intrinsics @ _rotation(*angles), self._focal)


def _trailing(places: Places) -> Places:
    trail = places.copy()
    for step in range(1, len(trail)):
        trail[step] = trail[step - 1] + (places[step] - trail[step - 1]) * STEP / _LAG
    return trail


def _rotation(yaw: float, pitch: float, roll: float) -> Matrix:
    """From the world to the optical frame of a camera turned right, down and clockwise."""
    level = np.array([math.sin(yaw), math.cos(yaw), 0.0])
    right = np.array([math.cos(yaw), -math.sin(yaw), 0.0])
    up = np.array([0.0, 0.0, 1.0])
    forward = math.cos(pitch) * level - math.sin(pitch) * up
    down = -math.sin(pitch) * level - math.cos(pitch) * up
    cos, sin = math.cos(roll), math.sin(roll)
    return np.array([cos * right + sin * down, cos * down - sin * right, forward])
