"""Flat pictures that stand on the ground and face the camera, and which of them hides which."""

from __future__ import annotations

import functools
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.simulation.viewpoint import Matrix, Viewpoint
from cf_tracker.simulation.warps import warped

_NEAREST = 0.3
"""Metres of depth within which nothing is drawn."""
_SOLID = 127
"""Opacity above which a pixel belongs to the object, and not to its shadow."""


@dataclass(frozen=True)
class Cutout:
    picture: Frame
    """BGRA, with the colours premultiplied by the opacity."""
    foot: tuple[float, float]
    """The pixel that is on the ground."""
    pixel: float
    """Metres."""

    @functools.cached_property
    def outline(self) -> Box:
        return Box(*cv2.boundingRect(_solid(self.picture)))


class Exposure(NamedTuple):
    """How much of an object a frame shows."""

    box: Box
    """All of the object, also where it is hidden or outside the image."""
    visibility: float
    """The share of its silhouette that is in the image and not hidden."""
    visible_box: Box | None
    """Around that share; None if nothing shows."""


class Placed:
    """A cutout as one frame shows it, before others hide it."""

    def __init__(self, cutout: Cutout, placement: Matrix, depth: float, image: Box) -> None:
        self.depth = depth
        self.box = _bounds(cutout.outline, placement)
        picture = cutout.picture
        extent = _bounds(Box(0, 0, *picture.shape[1::-1]), placement).intersection(image)
        left, top = int(extent.x), int(extent.y)
        width, height = max(int(extent.w), 1), max(int(extent.h), 1)
        self._region = np.s_[top : top + height, left : left + width]
        magnification = abs(np.linalg.det(placement[:, :2]))
        self._area = cv2.countNonZero(_solid(picture)) * magnification
        placement = placement - [[0, 0, left], [0, 0, top]]
        while magnification < 0.3:
            # Sampling a much larger picture would make its details flicker.
            picture = np.asarray(cv2.resize(picture, None, None, 0.5, 0.5, cv2.INTER_AREA))
            placement, magnification = placement * [2, 2, 1], 4 * magnification
        self._patch = warped(picture, placement, width, height, cv2.BORDER_CONSTANT)

    def draw(self, image: Frame) -> None:
        """Onto a BGRA image."""
        clear = cv2.cvtColor(~self._patch[..., 3], cv2.COLOR_GRAY2BGRA)
        behind = cv2.multiply(image[self._region], clear, scale=1 / 255)
        image[self._region] = cv2.add(behind, self._patch)

    def cover(self, covered: Frame) -> Exposure:
        """Add the silhouette to a mask of those that are nearer."""
        solid = _solid(self._patch)
        shown = solid & ~covered[self._region]
        covered[self._region] |= solid
        count, (rows, columns) = cv2.countNonZero(shown), self._region
        if not count:
            return Exposure(self.box, 0.0, None)
        whole = self.box.share_within(*covered.shape[::-1]) > 0.999
        area = cv2.countNonZero(solid) if whole else self._area
        visible_box = Box(*map(float, cv2.boundingRect(shown))).moved(columns.start, rows.start)
        return Exposure(self.box, min(count / area, 1.0), visible_box)


def stand(
    cutout: Cutout, place: complex, viewpoint: Viewpoint, image: Box, thickness: float = 0.0
) -> Placed | None:
    """`cutout` standing at `place`, or None if that is out of view.

    It leans by `thickness` metres each way, to look as long as a solid body does.
    """
    rise, away = cutout.foot[1], place - complex(*viewpoint.position[:2])
    height, lean = rise * cutout.pixel, thickness * (away / abs(away) if away else 1)
    foot = viewpoint.project(place - lean, 0.0)
    top = viewpoint.project(place + (lean if viewpoint.position[2] > height else -lean), height)
    if min(foot[2], top[2]) < _NEAREST:
        return None
    depth = (foot[2] + top[2]) / 2
    down = (foot[:2] / foot[2] - top[:2] / top[2]) / rise
    across = np.array([down[1], -down[0]]) / np.hypot(*down)
    axes = np.column_stack([across * viewpoint.focal * cutout.pixel / depth, down])
    placement = np.column_stack([axes, foot[:2] / foot[2] - axes @ cutout.foot])
    inside = _bounds(cutout.outline, placement).intersection(image)
    return Placed(cutout, placement, foot[2], image) if min(inside.w, inside.h) >= 1 else None


def exposures(nearest_first: Sequence[Placed], width: int, height: int) -> list[Exposure]:
    covered = np.zeros((height, width), np.uint8)
    return [each.cover(covered) for each in nearest_first]


def _solid(picture: Frame) -> Frame:
    opacity = cv2.extractChannel(picture, 3)
    return np.asarray(cv2.threshold(opacity, _SOLID, 255, cv2.THRESH_BINARY)[1])


def _bounds(box: Box, placement: Matrix) -> Box:
    (a, b, left), (c, d, top) = placement.tolist()
    (x, y), w, h = box.centre, box.w, box.h
    size = abs(a) * w + abs(b) * h, abs(c) * w + abs(d) * h
    return Box.from_centre(a * x + b * y + left, c * x + d * y + top, *size)
