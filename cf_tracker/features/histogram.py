"""Colour histograms of the target and its surroundings. They ignore shape, so survive its change."""

from __future__ import annotations

from typing import Any

import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Floats, Patch
from cf_tracker.numeric.jit import helper, kernel

_BITS = 4
_BINS = 1 << 3 * _BITS
_SURROUND = 1.0
"""How far the surroundings reach beyond the box on each side, in sides of its equal square."""


class ColourHistogram:
    """Tells, for each colour, the chance that a pixel near the target is part of it."""

    def __init__(self, patch: Patch, box: Box) -> None:
        self._counts = np.zeros((2, _BINS), np.float32)
        self._chances = np.empty(_BINS, np.float32)
        self.learn(patch, box, 1.0)

    def learn(self, patch: Patch, box: Box, rate: float) -> None:
        """`box` is in the patch's pixels."""
        _learn(patch, *box, _SURROUND * box.side, rate, self._counts, self._chances)

    def sums(self, patch: Patch) -> Floats:
        """The integral image of the patch's chances, for `box_means`."""
        return _integral(patch, self._chances)


@helper
def _bin(pixel: Any) -> Any:
    drop, mask = 8 - _BITS, (1 << _BITS) - 1
    blue, green, red = pixel >> drop & mask, pixel >> 8 + drop & mask, pixel >> 16 + drop & mask
    return np.uintp(red << 2 * _BITS | green << _BITS | blue)


@kernel("void(u4[:, ::1], f8, f8, f8, f8, f8, f4, f4[:, ::1], f4[::1])")
def _learn(
    patch: Patch,
    left: float,
    top: float,
    width: float,
    height: float,
    surround: float,
    rate: float,
    counts: Floats,
    chances: Floats,
) -> None:
    fresh = np.zeros((2, _BINS), np.float32)
    inside = outside = 1e-6
    x0, x1 = max(int(left - surround), 0), min(int(left + width + surround) + 1, patch.shape[1])
    y0, y1 = max(int(top - surround), 0), min(int(top + height + surround) + 1, patch.shape[0])
    for y in range(y0, y1):
        v = (2 * (y + 0.5 - top) / height - 1) ** 2
        for x in range(x0, x1):
            u = (2 * (x + 0.5 - left) / width - 1) ** 2
            colour = _bin(patch[np.uintp(y), np.uintp(x)])
            if u > 1 or v > 1:
                fresh[1, colour] += 1
                outside += 1
            elif u + v < 1:  # a box's corners are mostly background
                fresh[0, colour] += 1 - u - v
                inside += 1 - u - v
    keep, tiny = np.float32(1 - rate), np.float32(1e-4)
    to_inside, to_outside = np.float32(rate / inside), np.float32(rate / outside)
    for i in range(_BINS):
        # The small addition keeps unseen colours from decaying into slow denormal numbers.
        target = keep * counts[0, i] + to_inside * fresh[0, i] + np.float32(1e-20)
        other = keep * counts[1, i] + to_outside * fresh[1, i] + np.float32(1e-20)
        counts[0, i], counts[1, i] = target, other
        chances[i] = target / (target + other + tiny)


@kernel("f4[:, ::1](u4[:, ::1], f4[::1])")
def _integral(patch: Patch, chances: Floats) -> Floats:
    out = np.zeros((patch.shape[0] + 1, patch.shape[1] + 1), np.float32)
    for y in range(patch.shape[0]):
        running = np.float32(0)
        for x in range(patch.shape[1]):
            running += chances[_bin(patch[y, x])]
            out[y + 1, x + 1] = out[y, x + 1] + running
    return out


@kernel("f4[:, ::1](f4[:, ::1], f8, f8, f8, f8, f8, i8, i8)")
def box_means(
    sums: Floats, left: float, top: float, width: float, height: float, step: float, rows: int, columns: int
) -> Floats:
    """The mean chance in a box, and in its copies `step` pixels apart; zero beyond the patch."""
    strips = np.empty(sums.shape[1], np.float32)
    out = np.empty((rows, columns), np.float32)
    edges, fractions = np.empty((2, columns), np.uintp), np.empty((2, columns), np.float32)
    for column in range(columns):
        for side in range(2):
            x = min(max(left + column * step + side * width, 0.0), sums.shape[1] - 1.001)
            edges[side, column], fractions[side, column] = int(x), x - int(x)
    share, one = np.float32(1 / (width * height)), np.uintp(1)
    for row in range(rows):
        y0 = min(max(top + row * step, 0.0), sums.shape[0] - 1.001)
        y1 = min(max(top + row * step + height, 0.0), sums.shape[0] - 1.001)
        i, j = np.uintp(y0), np.uintp(y1)
        s, t = np.float32(y0 - i), np.float32(y1 - j)
        for x in range(strips.size):
            upper = sums[i, x] + s * (sums[i + one, x] - sums[i, x])
            strips[x] = sums[j, x] + t * (sums[j + one, x] - sums[j, x]) - upper
        for column in range(columns):
            i, j = edges[0, column], edges[1, column]
            before = strips[i] + fractions[0, column] * (strips[i + one] - strips[i])
            after = strips[j] + fractions[1, column] * (strips[j + one] - strips[j])
            out[row, column] = (after - before) * share
    return out
