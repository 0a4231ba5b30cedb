"""Paints over thin marks that are fixed in the image, such as a crosshair.

A filter would hold on to them, since nothing else in its box keeps its looks so well. They give
themselves away by staying as they are while the picture changes on both sides of them.
"""

from __future__ import annotations

import functools

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Array, Frame

_LEAST_REACH, _MOST_REACH = 32, 80
"""Pixels around the box's centre that are watched."""
_INTERVAL, _LATER_INTERVAL = 0.09, 0.39
"""Seconds between two looks: at first, and from `_EAGER_LOOKS` on."""
_LEAST_LOOKS, _EAGER_LOOKS = 3, 10
_THIN = np.ones((9, 9), np.uint8)
"""A mark is narrower than this."""
_STIRRED, _CONTRAST = 24, 50
"""Levels by which the picture beside a mark has changed, and by which the mark stands out."""
_FIXED = 0.12
"""The share of that change that compression may carry into the mark."""
_SHORTEST = 13
"""Pixels."""
_SAME_INK, _NOISE = 30, 10
"""Levels."""


class Overlay:
    """Watches the part of the image where a box is, for as long as the box stays there."""

    def __init__(self, frame: Frame, box: Box, eager: bool) -> None:
        reach = min(max(box.w, box.h, _LEAST_REACH), _MOST_REACH)
        self._shape, self._eager_looks = frame.shape, _EAGER_LOOKS * eager
        self._area = Box.from_centre(*box.centre, reach, reach)
        self._part = pixels_of(self._area.scaled(2, 2))
        self._box = pixels_of(box.moved(-self._part[1].start, -self._part[0].start))
        self._first = frame[self._part].copy()
        self._change = np.zeros_like(self._first)
        self._looks, self._waited = 0, 0.0
        self._marks: Array | None = None

    @property
    def is_found(self) -> bool:
        return self._marks is not None

    def concerns(self, frame: Frame, box: Box) -> bool:
        near = Box.from_centre(*box.centre, 1, 1).intersection(self._area).area > 0
        return frame.shape == self._shape and (near or self.is_found)

    def look(self, frame: Frame, elapsed: float) -> bool:
        """Says whether a look was due."""
        self._waited += elapsed
        interval = _INTERVAL if self._looks < self._eager_looks else _LATER_INTERVAL
        if self._waited < interval or not self._first.size:
            return False
        self._looks, self._waited = self._looks + 1, 0.0
        np.maximum(self._change, cv2.absdiff(frame[self._part], self._first), out=self._change)
        if self._looks >= _LEAST_LOOKS:
            self._marks = self._fixed_marks()
        return True

    def removed(self, frame: Frame) -> Frame:
        """The frame, or a copy of it without the marks."""
        if self._marks is None or frame.shape != self._shape:
            return frame
        clean = frame.copy()
        clean[self._part] = cv2.inpaint(clean[self._part], self._marks, 2, cv2.INPAINT_NS)
        return clean

    def _fixed_marks(self) -> Array | None:
        change = _strongest(self._change)
        beside = cv2.morphologyEx(change, cv2.MORPH_CLOSE, _THIN)
        allowed = cv2.convertScaleAbs(beside, alpha=_FIXED)
        fixed = (beside > _STIRRED) & (change < allowed)
        if np.count_nonzero(fixed[self._box]) < _SHORTEST:
            return None
        line = self._longest(fixed & (self._contrast > _CONTRAST))
        if line is None:
            return None
        # A mark has one colour, which also shows the rest of it, where nothing has passed yet.
        ink = np.median(self._first[line], axis=0).astype(np.uint8)
        inked = _strongest(cv2.absdiff(self._first, np.full_like(self._first, ink))) < _SAME_INK
        if self._longest(line & inked) is None:
            return None
        marks = inked & (change < cv2.add(allowed, _NOISE)) & (self._contrast > _NOISE)
        return cv2.dilate(marks.view(np.uint8), np.ones((3, 3), np.uint8))

    @functools.cached_property
    def _contrast(self) -> Array:
        """Of the thin lines in the first picture, light or dark."""
        kinds = cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT
        return _strongest(cv2.max(*(cv2.morphologyEx(self._first, each, _THIN) for each in kinds)))

    def _longest(self, pixels: Array) -> Array | None:
        """The longest connected part of a mask that reaches into the box, unless it is short."""
        _, labels, shapes, _ = cv2.connectedComponentsWithStats(pixels.view(np.uint8))
        lengths = {each: shapes[each, 2:4].max() for each in np.unique(labels[self._box]) if each}
        best = max(lengths, key=lengths.__getitem__, default=0)
        return labels == best if best and lengths[best] >= _SHORTEST else None


def pixels_of(box: Box) -> tuple[slice, slice]:
    """The rows and columns that a box covers."""
    left, top, right, bottom = (
        max(round(each), 0) for each in (box.x, box.y, box.x + box.w, box.y + box.h)
    )
    return slice(top, bottom), slice(left, right)


def _strongest(image: Array) -> Array:
    """The largest of each pixel's colour values."""
    return functools.reduce(cv2.max, cv2.split(image))
