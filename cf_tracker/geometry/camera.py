"""From a point of the image to a ray in the optical frame: x right, y down, z forward."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from cf_tracker.numeric.arrays import Array

Vector = tuple[float, float, float]

_COEFFICIENTS = {"plumb_bob": 8, "rational_polynomial": 8, "equidistant": 4, "fisheye": 4}
_NEWTON_STEPS = 30
_OUTSIDE = "the target is outside the field that the distortion model covers"
_LONGEST = 1e7
"""Pixels, for a focal length and for the centre's distance from the corner."""


@dataclass(frozen=True)
class Camera:
    size: tuple[int, int]
    """Of the images that this describes, after binning and cropping."""
    focal: tuple[float, float]
    centre: tuple[float, float]
    """In those images' pixels, from the top-left corner."""
    distortion: tuple[float, ...] = ()
    fisheye: bool = False

    @classmethod
    def from_info(cls, info: Any, rectified: bool) -> Camera:
        """From the fields of a `sensor_msgs/CameraInfo`, or a ValueError with the cause."""
        name, matrix, row = ("P", info.p, 4) if rectified else ("K", info.k, 3)
        fx, cx, fy, cy = (float(matrix[index]) for index in (0, 2, row + 1, row + 2))
        if not (min(fx, fy) >= 1 and all(abs(each) <= _LONGEST for each in (fx, fy, cx, cy))):
            raise ValueError(
                f"{name} has focal lengths {fx:g}, {fy:g} and centre {cx:g}, {cy:g}; "
                "calibrate the camera"
            )
        roi, across, down = info.roi, int(info.binning_x) or 1, int(info.binning_y) or 1
        size = int(roi.width or info.width) // across, int(roi.height or info.height) // down
        # CameraInfo counts from the centre of the sensor's first pixel, and boxes from its corner.
        centre = (cx + 0.5 - roi.x_offset) / across, (cy + 0.5 - roi.y_offset) / down
        model = "" if rectified else info.distortion_model
        distortion = () if rectified else _distortion(model, [float(each) for each in info.d])
        camera = cls(size, (fx / across, fy / down), centre, distortion, len(distortion) == 4)
        if any(distortion) and not camera._is_mild_near_axis():
            raise ValueError(
                f"distortion {list(distortion)} is beyond any real lens's; calibrate the camera"
            )
        return camera

    def ray(self, x: float, y: float) -> Vector:
        """The unit ray through a point, or a ValueError where the lens model has no inverse."""
        u, v = (x - self.centre[0]) / self.focal[0], (y - self.centre[1]) / self.focal[1]
        if any(self.distortion):
            u, v = _inverse(self._distorted, u, v)
        radius = math.hypot(u, v)
        angle = radius if self.fisheye else math.atan(radius)
        if not angle <= math.pi:
            raise ValueError(_OUTSIDE)
        sideways = math.sin(angle) / radius if radius else 0.0
        return u * sideways, v * sideways, math.cos(angle)

    def pixel(self, u: float, v: float) -> tuple[float, float]:
        """Where the ray (u, v, 1) meets the image."""
        if self.fisheye and (radius := math.hypot(u, v)):
            u, v = u * math.atan(radius) / radius, v * math.atan(radius) / radius
        if any(self.distortion):
            u, v = self._distorted(u, v)
        return self.centre[0] + u * self.focal[0], self.centre[1] + v * self.focal[1]

    def homography(self, rotation: Array) -> Array:
        """How pixels move when rays are rotated. It leaves the distortion out."""
        matrix, inverse = self._pinhole
        return np.asarray(matrix @ rotation @ inverse)

    @functools.cached_property
    def half_field(self) -> float:
        """Radians from the optical axis to the nearer of the image's top and bottom."""
        slope = min(self.centre[1], self.size[1] - self.centre[1]) / self.focal[1]
        return slope if self.fisheye else math.atan(slope)

    @functools.cached_property
    def _pinhole(self) -> tuple[Array, Array]:
        (fx, fy), (cx, cy) = self.focal, self.centre
        matrix = np.array([[fx, 0, cx], [0, fy, cy], [0, 0, 1]])
        return matrix, np.linalg.inv(matrix)

    def _is_mild_near_axis(self) -> bool:
        """Whether points half-way to the nearer edge move by under half their distance."""
        radius = min(max(min(self.size), 1) / 4 / max(self.focal), 0.5)
        points = (radius, 0.0), (-radius, 0.0), (0.0, radius), (0.0, -radius)
        try:
            return all(math.dist(self._distorted(*each), each) < radius / 2 for each in points)
        except ZeroDivisionError:
            return False

    def _distorted(self, u: float, v: float) -> tuple[float, float]:
        return self._equidistant(u, v) if self.fisheye else self._rational(u, v)

    def _rational(self, u: float, v: float) -> tuple[float, float]:
        k1, k2, p1, p2, k3, k4, k5, k6 = self.distortion
        r2 = u * u + v * v
        gain = (1 + r2 * (k1 + r2 * (k2 + r2 * k3))) / (1 + r2 * (k4 + r2 * (k5 + r2 * k6)))
        return (
            u * gain + 2 * p1 * u * v + p2 * (r2 + 2 * u * u),
            v * gain + 2 * p2 * u * v + p1 * (r2 + 2 * v * v),
        )

    def _equidistant(self, u: float, v: float) -> tuple[float, float]:
        """The length of (u, v) is the angle from the axis."""
        k1, k2, k3, k4 = self.distortion
        r2 = u * u + v * v
        gain = 1 + r2 * (k1 + r2 * (k2 + r2 * (k3 + r2 * k4)))
        return u * gain, v * gain


def _distortion(model: str, values: list[float]) -> tuple[float, ...]:
    count = _COEFFICIENTS.get(model, 0)
    if not all(map(math.isfinite, values)) or any(values[count:]):
        raise ValueError(
            f"distortion {values[:14]} does not fit the model {model[:40]!r}; "
            f"known models are {', '.join(_COEFFICIENTS)}"
        )
    return tuple((values + [0.0] * count)[:count])


def _inverse(
    distort: Callable[[float, float], tuple[float, float]], goal_u: float, goal_v: float
) -> tuple[float, float]:
    """Newton's method: OpenCV's five fixed-point steps are degrees out in a wide lens's corners."""
    u, v, nudge = goal_u, goal_v, 1e-7
    for _ in range(_NEWTON_STEPS):
        try:
            (x, y), right, below = distort(u, v), distort(u + nudge, v), distort(u, v + nudge)
        except ZeroDivisionError:
            break
        a, c = (right[0] - x) / nudge, (right[1] - y) / nudge
        b, d = (below[0] - x) / nudge, (below[1] - y) / nudge
        determinant = a * d - b * c
        # Beyond the calibrated field the polynomial folds back, and its roots there are false.
        if not (determinant > 0 and a > 0):
            break
        if math.hypot(x - goal_u, y - goal_v) < 1e-9:
            return u, v
        u -= (d * (x - goal_u) - b * (y - goal_v)) / determinant
        v -= (a * (y - goal_v) - c * (x - goal_u)) / determinant
    raise ValueError(_OUTSIDE)
