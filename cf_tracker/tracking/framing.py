"""Finds the object in a first box that is too large for it, or that it is moving out of.

The object is what moves against the scenery, and has colours that the box's surroundings lack.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Array, Floats, Frame
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.departure import Departure
from cf_tracker.tracking.models import Ledger
from cf_tracker.tracking.movers import BINS, BOX, OFFSETS, RING, SIDE, movers, patch_around

_INSIDE = np.s_[16:48, 16:48]
_NEEDED = 0.34 + 1.6 * (OFFSETS**2).sum(axis=0)
"""Share of the best score that a pixel needs: least in the middle, where users aim."""
_INTERVAL = 0.095
"""Seconds between two patches."""
_LOOKS, _EVERY = 12, 3
"""Patches in all, and between two decisions."""
_MEMORY = 0.25
"""The least share that a patch has in the running maps."""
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
    carried: Floats


class Framing:
    """Watches a box for about a second."""

    def __init__(self, frame: Frame, box: Box, guessed: bool) -> None:
        self._sure = _SURE_OF_A_GUESS if guessed else _SURE
        self._before, self._size, self._departure = patch_around(frame, box), box[2:], Departure()
        self._means = np.zeros((3, SIDE, SIDE), np.float32)
        self._looks, self._waited, self._resting = 0, 0.0, 0.0

    @property
    def is_over(self) -> bool:
        return self._looks >= _LOOKS

    def corrected(self, frame: Frame, box: Box, elapsed: float, ledger: Ledger) -> Box | None:
        """The object's box in this frame, if the followed `box` has proved not to be it."""
        self._waited += elapsed
        if self._waited < _INTERVAL:
            return None
        before, self._before = self._before, patch_around(frame, box)
        self._looks, self._waited, seen = self._looks + 1, 0.0, movers(before, self._before)
        if shift := self._departure.shift(seen):
            centre = box.moved(shift[0] * box.w, shift[1] * box.h).centre
            return Box.from_centre(*centre, *self._size)
        rate = max(1 / self._looks, _MEMORY)
        maps = _Maps(_colour(seen.colours), seen.moving, seen.carried)
        self._means += rate * (np.array(maps) - self._means)
        self._resting += rate * (seen.resting - self._resting)
        return None if self._looks % _EVERY else self._tighter(box, ledger)

    def _tighter(self, box: Box, ledger: Ledger) -> Box | None:
        part, evidence = _proposal(_Maps(*self._means))
        x, y = box.w / BOX.w, box.h / BOX.h
        inner = Box(
            box.x + (part.x - BOX.x) * x, box.y + (part.y - BOX.y) * y, part.w * x, part.h * y
        )
        inner = Box.from_centre(*inner.centre, max(inner.w, _SMALLEST), max(inner.h, _SMALLEST))
        if inner.area > _TIGHTER * box.area:
            return None
        size = math.log(min(box.side, 64.0))
        log_odds = ledger.weigh("loose", inner, resting=self._resting, size=size, **evidence)
        return inner if log_odds > self._sure else None


def _colour(bins: Array) -> Floats:
    """The chance that a pixel of each one's colour is in the box rather than around it."""
    inside, around = (
        np.bincount(part.ravel(), minlength=BINS) / part.size
        for part in (bins[_INSIDE], bins[RING])
    )
    return np.asarray((inside / (inside + around + 1e-3))[bins], np.float32)


def _proposal(maps: _Maps) -> tuple[Box, dict[str, float]]:
    """The part of a patch that stands out most, and the evidence that the rest is scenery."""
    total = cv2.blur(0.6 * maps.colour + 1.5 * maps.moving + maps.carried, (3, 3))
    low, high = total[RING].mean(), np.percentile(total[_INSIDE], 95)
    part = Box(*_best_rectangle(np.asarray(total - low - _NEEDED * (high - low), np.float32)))
    inner = np.zeros_like(RING)
    inner[int(part.y) : int(part.y + part.h), int(part.x) : int(part.x + part.w)] = True
    band = np.zeros_like(RING)
    band[_INSIDE] = True
    band &= ~inner
    evidence = {
        "shrinking": min(math.log(BOX.area / part.area), 2.0),
        "least_shrinking": min(math.log(BOX.side / max(part[2:])), 1.0),
        "off_centre": math.dist(part.centre, BOX.centre) / BOX.side,
    }
    for name, each in maps._asdict().items():
        around = float(each[RING].mean())
        evidence[f"{name}_inside"] = float(each[inner].mean()) - around
        evidence[f"{name}_between"] = float(each[band].mean()) - around if band.any() else 1.0
    return part, evidence


@kernel("UniTuple(f8, 4)(f4[:, ::1])")
def _best_rectangle(values: Floats) -> tuple[float, float, float, float]:
    """The x, y, width and height of the one with the largest sum, by Kadane's method."""
    best, found = np.float32(-np.inf), (0.0, 0.0, 1.0, 1.0)
    for top in range(8, SIDE - 8):
        columns = np.zeros(SIDE, np.float32)
        for bottom in range(top, SIDE - 8):
            total, left = np.float32(0), 8
            for x in range(8, SIDE - 8):
                columns[x] += values[bottom, x]
                if total <= 0:
                    total, left = np.float32(0), x
                total += columns[x]
                if total > best:
                    best = total
                    found = float(left), float(top), x - left + 1.0, bottom - top + 1.0
    return found
