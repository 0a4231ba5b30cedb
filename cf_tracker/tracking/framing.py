"""Finds the object inside a box that is too large for it, such as a click's.

The object is what moves against the scenery, and has colours that the box's surroundings lack.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.sampling import sample, unpacked
from cf_tracker.numeric.arrays import Array, Floats, Frame
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.models import Ledger

_SIDE = 64
"""Of a patch, which shows twice the box's width and height."""
_BOX = Box(16, 16, 32, 32)
_INSIDE = np.s_[16:48, 16:48]
_RING = np.ones((_SIDE, _SIDE), bool)
_RING[14:50, 14:50] = False
_POINTS = np.array(
    [(x, y) for x in range(7, 60, 10) for y in range(7, 60, 10) if _RING[y, x]], np.float32
)
"""Where the scenery's motion is measured."""
_NEEDED = 0.34 + 0.4 * ((np.indices((_SIDE, _SIDE)) - 31.5) ** 2).sum(axis=0) / 16**2
"""Share of the best score that a pixel needs: least in the middle, where users aim."""
_INTERVAL = 0.095
"""Seconds between two patches."""
_LOOKS, _EVERY = 12, 3
"""Patches in all, and between two decisions."""
_MEMORY = 0.25
"""The least share that a patch has in the running maps."""
_NOISE = 6.0
"""Levels."""
_TIGHTER = 0.7
"""The share of the area under which another box is worth a new start."""
_SMALLEST = 8.0
"""Pixels each way."""
_SURE, _SURE_OF_A_GUESS = 2.0, -0.5
"""Log-odds from which a box is replaced. The fit sees far more loose boxes than users give."""


class _Maps(NamedTuple):
    """What speaks for each pixel of a patch being the object's."""

    colour: Floats
    moving: Floats
    """It does not go with the scenery."""
    carried: Floats
    """It goes with the box more than with the scenery."""


class Framing:
    """Watches a box for about a second."""

    def __init__(self, frame: Frame, box: Box, guessed: bool) -> None:
        self._sure = _SURE_OF_A_GUESS if guessed else _SURE
        self._before = _patch(frame, box)
        self._means = np.zeros((3, _SIDE, _SIDE), np.float32)
        self._looks, self._waited, self._resting = 0, 0.0, 0.0

    @property
    def is_over(self) -> bool:
        return self._looks >= _LOOKS

    def tighter(self, frame: Frame, box: Box, elapsed: float, ledger: Ledger) -> Box | None:
        """The object's box in this frame, if the followed `box` has proved too large."""
        self._waited += elapsed
        if self._waited < _INTERVAL:
            return None
        before, self._before = self._before, _patch(frame, box)
        self._looks, self._waited = self._looks + 1, 0.0
        moving, carried, shift = _motion(before, self._before)
        rate = max(1 / self._looks, _MEMORY)
        self._means += rate * (np.array([_colour(self._before), moving, carried]) - self._means)
        self._resting += rate * (math.exp(-shift) - self._resting)
        if self._looks % _EVERY:
            return None
        part, evidence = _proposal(_Maps(*self._means))
        x, y = box.w / _BOX.w, box.h / _BOX.h
        inner = Box(
            box.x + (part.x - _BOX.x) * x, box.y + (part.y - _BOX.y) * y, part.w * x, part.h * y
        )
        inner = Box.from_centre(*inner.centre, max(inner.w, _SMALLEST), max(inner.h, _SMALLEST))
        size = math.log(min(box.side, 64.0))
        if inner.area > _TIGHTER * box.area:
            return None
        log_odds = ledger.weigh("loose", inner, resting=self._resting, size=size, **evidence)
        return inner if log_odds > self._sure else None


def _patch(frame: Frame, box: Box) -> Array:
    return np.ascontiguousarray(unpacked(sample(frame, box.scaled(2, 2), _SIDE, _SIDE))[..., :3])


def _colour(patch: Array) -> Floats:
    """The chance that a pixel of each one's colour is in the box rather than around it."""
    bins = (patch >> 5) @ np.array([1, 8, 64])
    inside, around = (
        np.bincount(part.ravel(), minlength=512) / part.size
        for part in (bins[_INSIDE], bins[_RING])
    )
    return np.asarray((inside / (inside + around + 1e-3))[bins], np.float32)


def _motion(before: Array, now: Array) -> tuple[Floats, Floats, float]:
    """Two of the `_Maps`, and the pixels by which the scenery has passed the box."""
    new, old = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (now, before))
    places, *_ = cv2.calcOpticalFlowPyrLK(
        new, old, _POINTS, _POINTS.copy(), winSize=(13, 13), maxLevel=2
    )
    warp, _ = cv2.estimateAffinePartial2D(_POINTS, places, method=cv2.LMEDS, maxIters=50)
    warp = np.eye(2, 3) if warp is None else warp
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    scenery = cv2.warpAffine(before, warp, (_SIDE, _SIDE), None, flags, cv2.BORDER_REPLICATE)
    with_box, with_scenery = (
        cv2.blur(cv2.absdiff(now, each) @ np.ones(3, np.float32), (3, 3))
        for each in (before, scenery)
    )
    noise = 2 * float(np.median(with_scenery[_RING])) + _NOISE
    carried = (with_scenery - with_box) / (with_scenery + with_box + noise)
    shift = math.dist(warp @ (*_BOX.centre, 1), _BOX.centre)
    return with_scenery / (with_scenery + noise), carried, shift


def _proposal(maps: _Maps) -> tuple[Box, dict[str, float]]:
    """The part of a patch that stands out most, and the evidence that the rest is scenery."""
    total = cv2.blur(0.6 * maps.colour + 1.5 * maps.moving + maps.carried, (3, 3))
    low, high = total[_RING].mean(), np.percentile(total[_INSIDE], 95)
    part = Box(*_best_rectangle(np.asarray(total - low - _NEEDED * (high - low), np.float32)))
    inner = np.zeros_like(_RING)
    inner[int(part.y) : int(part.y + part.h), int(part.x) : int(part.x + part.w)] = True
    band = np.zeros_like(_RING)
    band[_INSIDE] = True
    band &= ~inner
    evidence = {
        "shrinking": min(math.log(_BOX.area / part.area), 2.0),
        "least_shrinking": min(math.log(_BOX.side / max(part[2:])), 1.0),
        "off_centre": math.dist(part.centre, _BOX.centre) / _BOX.side,
    }
    for name, each in maps._asdict().items():
        around = float(each[_RING].mean())
        evidence[f"{name}_inside"] = float(each[inner].mean()) - around
        evidence[f"{name}_between"] = float(each[band].mean()) - around if band.any() else 1.0
    return part, evidence


@kernel("UniTuple(f8, 4)(f4[:, ::1])")
def _best_rectangle(values: Floats) -> tuple[float, float, float, float]:
    """The x, y, width and height of the one with the largest sum, by Kadane's method."""
    best, found = np.float32(-np.inf), (0.0, 0.0, 1.0, 1.0)
    for top in range(8, _SIDE - 8):
        columns = np.zeros(_SIDE, np.float32)
        for bottom in range(top, _SIDE - 8):
            total, left = np.float32(0), 8
            for x in range(8, _SIDE - 8):
                columns[x] += values[bottom, x]
                if total <= 0:
                    total, left = np.float32(0), x
                total += columns[x]
                if total > best:
                    best, found = (
                        total,
                        (float(left), float(top), x - left + 1.0, bottom - top + 1.0),
                    )
    return found
