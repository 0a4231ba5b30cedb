"""The one box type."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

MIN_SIDE = 4.0
"""Pixels. A smaller target has no gradients to follow."""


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
        return Box.from_centre(*self.centre, self.w * width_factor, self.h * height_factor)

    def intersection(self, other: Box) -> Box:
        """The common part, with a side of zero if there is none."""
        x, y = max(self.x, other.x), max(self.y, other.y)
        right = min(self.x + self.w, other.x + other.w)
        bottom = min(self.y + self.h, other.y + other.h)
        return Box(x, y, max(right - x, 0.0), max(bottom - y, 0.0))

    def overlap(self, other: Box) -> float:
        """Intersection over union."""
        common = self.intersection(other).area
        return common / (self.area + other.area - common) if common > 0 else 0.0


def checked_box(values: Iterable[float], width: int, height: int) -> Box:
    """`values` as a box that can be tracked in a `width` x `height` image, or a ValueError."""

    def refusal(cause: str) -> ValueError:
        return ValueError(f"box {values!r} on a {width}x{height} image {cause}")

    try:
        if isinstance(values, (str, bytes)):
            raise TypeError
        box = Box(*map(float, values))
    except (TypeError, ValueError, OverflowError):
        raise refusal("is not four numbers (x, y, w, h)") from None
    if not all(map(math.isfinite, box)):
        raise refusal("is not finite")
    if min(box.w, box.h) < MIN_SIDE:
        raise refusal(f"has a side under the minimum of {MIN_SIDE:g} pixels")
    inside = box.intersection(Box(0, 0, width, height))
    if min(inside.w, inside.h) < MIN_SIDE - 1e-6:
        raise refusal(f"is outside it: at least {MIN_SIDE:g} pixels each way must be in view")
    if box.w > 2 * width or box.h > 2 * height:
        raise refusal("is more than twice the image's size")
    return box
