"""A box's own pixels, coarsely. They keep the contrast and brightness that fHOG normalises away."""

from __future__ import annotations

import math

import numpy as np

from cf_tracker.numeric.arrays import Floats, Patch
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.surroundings import BOX

_FIRST, _SIDE = int(BOX.x), int(BOX.w)
_FLAT = 100.0
"""Keeps the correlation of featureless boxes near zero."""


@kernel("f4[::1](u4[:, ::1])")
def thumbnail(around: Patch) -> Floats:
    """A context patch's box less its mean colour, then its log roughness and log brightness."""
    area = _SIDE * _SIDE
    out = np.empty(3 * area + 2, np.float32)
    for colour in range(3):
        plane = out[colour * area : (colour + 1) * area]
        for y in range(_SIDE):
            for x in range(_SIDE):
                plane[y * _SIDE + x] = around[_FIRST + y, _FIRST + x] >> 8 * colour & 255
        mean = plane.sum() / np.float32(area)
        for i in range(area):
            plane[i] -= mean
        if colour == 1:
            out[-1] = math.log(mean + 10)
    green, steps = out[area:], np.float32(0)
    for i in range(_SIDE):
        for j in range(_SIDE - 1):
            steps += abs(green[i * _SIDE + j + 1] - green[i * _SIDE + j])
            steps += abs(green[(j + 1) * _SIDE + i] - green[j * _SIDE + i])
    out[-2] = math.log(steps / (area - _SIDE) + 2)
    return out


@kernel("UniTuple(f8, 3)(f4[::1], f4[::1])")
def compare(first: Floats, second: Floats) -> tuple[float, float, float]:
    """Their correlation, and how far apart their roughness and their brightness are."""
    aa = bb = ab = np.float32(0)
    for i in range(first.size - 2):
        aa, bb, ab = aa + first[i] * first[i], bb + second[i] * second[i], ab + first[i] * second[i]
    picture = float(ab) / math.sqrt(aa * bb + _FLAT)
    return picture, float(abs(first[-2] - second[-2])), float(abs(first[-1] - second[-1]))
