"""What moves against the scenery in and around a box, between two small patches."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.sampling import sample, unpacked
from cf_tracker.numeric.arrays import Array, Floats, Frame

SIDE = 64
"""Of a patch, which shows twice the box's width and height."""
BOX = Box(16, 16, 32, 32)
RING = np.ones((SIDE, SIDE), bool)
RING[14:50, 14:50] = False
OFFSETS = (np.indices((SIDE, SIDE), np.float32)[::-1] - (SIDE - 1) / 2) / BOX.w
"""Each pixel's x and y from the centre, in widths and heights of the box."""
BINS = 512

_POINTS = np.array(
    [(x, y) for x in range(7, 60, 10) for y in range(7, 60, 10) if RING[y, x]], np.float32
)
"""Where the scenery's motion is measured."""
_NOISE = 6.0
"""Levels."""


class Movers(NamedTuple):
    """For each pixel of the later patch."""

    colours: Array
    """Its bin in a colour histogram."""
    moving: Floats
    """From 0 to 1: it does not go with the scenery."""
    carried: Floats
    """From -1 to 1: it goes with the box more than with the scenery."""
    resting: float
    """From 0 to 1: the box itself goes with the scenery."""


def patch_around(frame: Frame, box: Box) -> Array:
    return np.ascontiguousarray(unpacked(sample(frame, box.scaled(2, 2), SIDE, SIDE))[..., :3])


def movers(before: Array, now: Array) -> Movers:
    new, old = (cv2.cvtColor(each, cv2.COLOR_BGR2GRAY) for each in (now, before))
    places, *_ = cv2.calcOpticalFlowPyrLK(
        new, old, _POINTS, _POINTS.copy(), winSize=(13, 13), maxLevel=2
    )
    warp, _ = cv2.estimateAffinePartial2D(_POINTS, places, method=cv2.LMEDS, maxIters=50)
    warp = np.eye(2, 3) if warp is None else warp
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    scenery = cv2.warpAffine(before, warp, (SIDE, SIDE), None, flags, cv2.BORDER_REPLICATE)
    with_box, with_scenery = (
        cv2.blur(cv2.absdiff(now, each) @ np.ones(3, np.float32), (3, 3))
        for each in (before, scenery)
    )
    noise = 2 * float(np.median(with_scenery[RING])) + _NOISE
    return Movers(
        (now >> 5) @ np.array([1, 8, 64]),
        with_scenery / (with_scenery + noise),
        (with_scenery - with_box) / (with_scenery + with_box + noise),
        math.exp(-math.dist(warp @ (*BOX.centre, 1), BOX.centre)),
    )
