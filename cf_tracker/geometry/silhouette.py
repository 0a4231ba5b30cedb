"""A box as a camera with a focal length of one sees it: as measured, or as a cylinder gives it."""

from __future__ import annotations

import math
from typing import NamedTuple

from cf_tracker.box import Box
from cf_tracker.geometry.camera import Camera, Vector
from cf_tracker.geometry.pose import Pose
from cf_tracker.geometry.ranging import cut_edges

_NEAREST = 0.05
"""Metres in front of the camera; and for a unit ray, the least part along its axis."""


class Silhouette(NamedTuple):
    across: float
    """Of the centre."""
    top: float
    bottom: float
    width: float
    depth: float = 0.0
    """Metres to the near side."""

    def in_image(self, camera: Camera) -> Box:
        middle = (self.top + self.bottom) / 2
        x, y = camera.pixel(self.across, middle)
        left, right = (camera.pixel(self.across + way * self.width, middle) for way in (-0.5, 0.5))
        top, bottom = (camera.pixel(self.across, each) for each in (self.top, self.bottom))
        return Box.from_centre(x, y, right[0] - left[0], bottom[1] - top[1])


class View(NamedTuple):
    """One measurement of the target."""

    pose: Pose
    """Of the camera."""
    box: Silhouette
    cut: tuple[bool, bool, bool]
    """Whether the image's edge cuts a side, the top and the bottom."""
    image: tuple[float, float]
    """The image's own top and bottom, at the box."""
    whole: bool
    """Within the image, the box is believed to fit the target."""
    is_sized: bool
    """It is whole, it is not cut, and the target's real size is stated."""
    pixel: float
    jitter: float
    """Radians: of one pixel, and of the attitude's noise."""
    depth: float | None = None

    @classmethod
    def of(
        cls, camera: Camera, box: Box, pose: Pose, whole: bool, stated: bool, jitter: float
    ) -> View | None:
        """None for a box that lies beside the camera rather than in front of it."""
        (x, y), cut = box.centre, cut_edges(box, camera.size)
        points = (x, box.y), (x, box.y + box.h), (box.x, y), (box.x + box.w, y)
        rays = [camera.ray(*point) for point in points]
        if min(ray[2] for ray in rays) < _NEAREST:
            return None
        (_, top), (_, bottom), (left, _), (right, _) = ((u / w, v / w) for u, v, w in rays)
        seen = Silhouette((left + right) / 2, top, bottom, right - left)
        sized = whole and stated and not any(cut)
        scale = (bottom - top) / box.h
        image = top - box.y * scale, top + (camera.size[1] - box.y) * scale
        return cls(pose, seen, cut, image, whole, sized, 1 / camera.focal[1], jitter)

    @property
    def ray(self) -> tuple[float, float]:
        return self.box.across, (self.box.top + self.box.bottom) / 2


def silhouette(
    axes: tuple[Vector, Vector, Vector],
    eye: Vector,
    x: float,
    y: float,
    z: float,
    height: float,
    radius: float,
) -> Silhouette | None:
    """Of an upright cylinder with its foot at x, y, z. `axes` and `eye` are the camera's pose."""
    (a, b, c), (d, e, f), (up_u, up_v, up_w) = axes
    x, y, z = x - eye[0], y - eye[1], z - eye[2]
    u, v, near = a * x + d * y + up_u * z, b * x + e * y + up_v * z, c * x + f * y + up_w * z
    far = near + height * up_w
    if min(near, far) < _NEAREST:
        return None
    foot, head = v / near, (v + height * up_v) / far
    # Seen from above or below, each end is an ellipse.
    foot_rim = radius / near * math.sqrt(max(1 + foot * foot - (up_v - foot * up_w) ** 2, 1e-3))
    head_rim = radius / far * math.sqrt(max(1 + head * head - (up_v - head * up_w) ** 2, 1e-3))
    middle = (near + far) / 2
    return Silhouette(
        (u / near + (u + height * up_u) / far) / 2,
        min(head - head_rim, foot - foot_rim),
        max(head + head_rim, foot + foot_rim),
        2 * radius / middle,
        middle - radius,
    )
