"""The one box type."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterable
from typing import NamedTuple

MIN_SIDE = 4.0
"""Pixels. A smaller target has no gradients to follow."""
MAX_DETECTIONS = 1000
"""Boxes in one frame or message."""
ONE_OBJECT = 0.5
"""Overlap above which two tracks are on the same object."""


class Box(NamedTuple):
    """An upright rectangle in pixels; (0, 0) is the top-left corner of the first pixel."""

    x: float
    y: float
    w: float
    h: float

    @classmethod
    def from_centre(cls, x: float, y: float, w: float, h: float) -> Box:
        return cls(x - w / 2, y - h / 2, w, h)

    @property
    def centre(self) -> tuple[float, float]:
        return self.x + self.w / 2, self.y + self.h / 2

    @property
    def area(self) -> float:
        return self.w * self.h

    @property
    def side(self) -> float:
        """Side of the square of equal area."""
        return math.sqrt(self.w * self.h)

    def moved(self, dx: float, dy: float) -> Box:
        return Box(self.x + dx, self.y + dy, self.w, self.h)

    def scaled(self, width_factor: float, height_factor: float) -> Box:
        """The box with the same centre and its sides multiplied."""
        x, y, w, h = self
        width, height = w * width_factor, h * height_factor
        return Box(x + (w - width) / 2, y + (h - height) / 2, width, height)

    def in_resized_image(self, width_factor: float, height_factor: float) -> Box:
        x, y, w, h = self
        return Box(x * width_factor, y * height_factor, w * width_factor, h * height_factor)

    def kept_in(self, width: int, height: int) -> Box:
        """The nearest box that is centred in an image and has sides that can be tracked there."""
        x, y, w, h = self
        x, y = x + w / 2, y + h / 2
        fits = MIN_SIDE <= w <= 2 * width and MIN_SIDE <= h <= 2 * height
        if fits and 0 <= x <= width and 0 <= y <= height:
            return self
        w, h = max(min(w, 2 * width), MIN_SIDE), max(min(h, 2 * height), MIN_SIDE)
        return Box.from_centre(min(max(x, 0), width), min(max(y, 0), height), w, h)

    def share_within(self, width: int, height: int) -> float:
        """How much of the box an image of that size shows."""
        x, y, w, h = self
        if x >= 0 and y >= 0 and x + w <= width and y + h <= height:
            return 1.0
        return self.intersection(Box(0, 0, width, height)).area / (w * h)

    def sides_to(self, other: Box) -> float:
        """The distance between the centres, in units of this box's `side`."""
        x, y, w, h = self
        dx, dy = other.x - x + (other.w - w) / 2, other.y - y + (other.h - h) / 2
        return math.sqrt((dx * dx + dy * dy) / (w * h))

    def intersection(self, other: Box) -> Box:
        """The common part, with a side of zero if there is none."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.w, other.x + other.w)
        bottom = min(self.y + self.h, other.y + other.h)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        (x, y, w, h), (left, top, width, height) = self, other
        if not (left < x + w and x < left + width and top < y + h and y < top + height):
            return 0.0
        common = self.intersection(other).area
        return common / (w * h + width * height - common) if common > 0 else 0.0


def checked_box(values: Iterable[float], width: int, height: int) -> Box:
    """`values` as a box that can be tracked in a `width` x `height` image, or a ValueError."""
    box = finite_box(values, width, height)
    if cause := untrackable(box, width, height):
        raise ValueError(f"box {values!r} on a {width}x{height} image {cause}")
    return box


def finite_box(values: Iterable[float], width: int, height: int) -> Box:
    """`values` as a box, or a ValueError."""
    cause = "is not four numbers (x, y, w, h)"
    if not isinstance(values, (str, bytes)):
        with contextlib.suppress(TypeError, ValueError, OverflowError):
            box = Box(*map(float, values))
            if all(map(math.isfinite, box)):
                return box
            cause = "is not finite"
    raise ValueError(f"box {values!r} on a {width}x{height} image {cause}")


def untrackable(box: Box, width: int, height: int) -> str:
    """Why `box` cannot be tracked in such an image; empty if it can."""
    if min(box.w, box.h) < MIN_SIDE:
        return f"has a side under the minimum of {MIN_SIDE:g} pixels"
    inside = box.intersection(Box(0, 0, width, height))
    if min(inside.w, inside.h) < MIN_SIDE - 1e-6:
        return f"is outside it: at least {MIN_SIDE:g} pixels each way must be in view"
    if box.w > 2 * width or box.h > 2 * height:
        return "is more than twice the image's size"
    return ""
