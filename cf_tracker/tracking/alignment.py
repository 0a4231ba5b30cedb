"""Lets a detector correct the reported box.

A filter keeps returning to the framing it has learned, so moving its box would not last. The
correction is kept beside it instead, until the two differ so much that the filter should restart.
"""

from __future__ import annotations

from cf_tracker.box import Box

_UNIT = Box(0.0, 0.0, 1.0, 1.0)
_GAIN = 0.5
"""Share of a detection's disagreement that is taken over; the rest may be its noise."""
_RESTART_BELOW = 0.7
"""Overlap."""


class Alignment:
    """The detector's box, in units of the filter's."""

    def __init__(self) -> None:
        self._relative = _UNIT

    def applied(self, box: Box) -> Box:
        if self._relative is _UNIT:
            return box
        x, y, w, h = self._relative
        return Box(box.x + x * box.w, box.y + y * box.h, w * box.w, h * box.h)

    def learn(self, box: Box, detection: Box) -> None:
        x, y, w, h = detection
        seen = (x - box.x) / box.w, (y - box.y) / box.h, w / box.w, h / box.h
        self._relative = Box(
            *(a + _GAIN * (b - a) for a, b in zip(self._relative, seen, strict=True))
        )

    @property
    def is_large(self) -> bool:
        return self._relative.overlap(_UNIT) < _RESTART_BELOW
