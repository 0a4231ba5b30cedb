"""Holds a box still while the picture in and around it does not change.

A filter that learns the same picture again and again adds up its own small errors, and drifts.
"""

from __future__ import annotations

import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame, Patch
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.surroundings import context

_NEAR = 0.03
"""Box sides by which a box that may be at rest seems to have moved, at most."""
_SETTLING = 15
"""Frames without such a move before it is held, in which its size can settle."""
_NOISE, _CHANGED = 8, 6
"""Levels by which noise changes a pixel, and the most values of a patch that may change more."""


class Rest:
    def __init__(self, frame: Frame, box: Box) -> None:
        self._anchor: tuple[Box, Patch] | None = box, context(frame, box)
        self._quiet = 0

    def holds(self, frame: Frame, before: Box, now: Box) -> bool:
        """Whether the box should stay as it was `before`, though the locator has found it `now`."""
        anchor = self._anchor
        if anchor is None or anchor[0] != before or before.sides_to(now) > 2 * _NEAR:
            return False
        return _changed(anchor[1], context(frame, before)) <= _CHANGED

    def note(self, frame: Frame, before: Box, box: Box) -> None:
        """The locator has moved the box from `before` to `box`."""
        self._quiet = self._quiet + 1 if before.sides_to(box) <= _NEAR else 0
        self._anchor = (box, context(frame, box)) if self._quiet >= _SETTLING else None

    def restart(self) -> None:
        """The box is another one, whose size has yet to be fitted."""
        self._anchor, self._quiet = None, 0


@kernel("i8(u4[:, ::1], u4[:, ::1])")
def _changed(first: Patch, second: Patch) -> int:
    """The number of colour values that differ by more than noise."""
    a, b = first.reshape(first.size).view(np.uint8), second.reshape(second.size).view(np.uint8)
    count = 0
    for i in range(a.size):
        count += int(abs(np.int32(a[i]) - np.int32(b[i])) > _NOISE)
    return count
