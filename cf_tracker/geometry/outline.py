"""Whether a box still holds all of its object along one side, judged by its shape over time."""

from __future__ import annotations

import math
import statistics
from collections import deque
from typing import NamedTuple

PEOPLE = frozenset({"person", "0", "pedestrian", "people", "human"})
"""Class names, in lower case. Detectors trained on COCO send either the first or its number."""

_MEMORY = 1.0
"""Seconds: longer than a step, in which a walker's box widens and narrows again."""
_SLENDER = 1.9
"""Height over width that a whole, upright person reaches in every step, and half of one never."""
_SHRUNK, _RESTORED = 0.8, 0.9
"""Shares of the side, and of its ratio to the other side."""


class _Shape(NamedTuple):
    time: float
    side: float
    ratio: float


class Outline:
    """Of one track. A hedge or a crouch shortens one side, where distance shortens both."""

    def __init__(self) -> None:
        self._recent: deque[_Shape] = deque()
        self._whole: _Shape | None = None
        """While part of the object is missing: its shape before."""

    def is_whole(self, time: float, side: float, other: float, person: bool) -> bool:
        """Take the next box. `side` gives the range; with `person`, it is a person's height."""
        recent, now = self._recent, _Shape(time, side, side / other)
        while recent and time - recent[0].time > _MEMORY and len(recent) > 1:
            recent.popleft()
        if self._whole is None and recent:
            usual = statistics.median(each.ratio for each in recent)
            longest = max(each.side for each in recent)
            if side < _SHRUNK * longest and now.ratio < math.sqrt(side / longest) * usual:
                self._whole = _Shape(time, longest, usual)
        recent.append(now)
        if whole := self._whole:
            if side < _RESTORED * whole.side and now.ratio < _RESTORED * whole.ratio:
                return False
            self._whole = None
        return not person or any(each.ratio >= _SLENDER for each in recent)
