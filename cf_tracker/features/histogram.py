"""Colour histograms of the target and its surroundings. They survive a change of shape."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Floats, Patch
from cf_tracker.numeric.jit import helper, kernel

_RARE = 1e-4
"""A colour with less than this share of either histogram counts as background."""


class ColourHistogram:
    """Tells, for each colour, the chance that a pixel near the target is part of it.

    Instead of fading every bin on each update, newer votes weigh more, so an update costs only
    its pixels.
    """

    def __init__(self, patch: Patch, box: Box, bits: int) -> None:
        self._bits = bits
        self._counts = np.zeros((1 << 3 * bits, 2), np.float32)
        self._total = 1.0
        vote(patch, *box, box.side, 1.0, bits, self._counts)

    def learn(self, patch: Patch, box: Box, rate: float) -> None:
        """`box` is in the patch's pixels; its surroundings reach one side further."""
        weight = self._total * rate / max(1 - rate, 1e-3)
        vote(patch, *box, box.side, weight, self._bits, self._counts)
        self._total += weight
        if self._total > 1e12:
            self._counts[self._counts < 1] = 0  # before they become slow denormal numbers
            self._counts /= np.float32(self._total)
            self._total = 1.0

    def sums(self, patch: Patch) -> Floats:
        """The integral image of the patch's chances, for `box_means`."""
        return _integral(patch, self._counts, self._bits, _RARE * self._total)

    def fork(self) -> ColourHistogram:
        twin = copy.copy(self)
        twin._counts = self._counts.copy()
        return twin


@helper
def _bin(pixel: Any, bits: int) -> Any:
    drop, mask = 8 - bits, (1 << bits) - 1
    blue, green, red = pixel >> drop & mask, pixel >> 8 + drop & mask, pixel >> 16 + drop & mask
    return np.uint32(red << 2 * bits | green << bits | blue)


@kernel("void(u4[:, ::1], f8, f8, f8, f8, f8, f8, i8, f4[:, ::1])")
def vote(
    patch: Patch,
    left: float,
    top: float,
    width: float,
    height: float,
    surround: float,
    weight: float,
    bits: int,
    counts: Floats,
) -> None:
    """Spread `weight` over the box's colours in `counts[:, 0]`, and its surroundings' in 1."""
    x0, x1 = max(int(left - surround), 0), min(int(left + width + surround) + 1, patch.shape[1])
    y0, y1 = max(int(top - surround), 0), min(int(top + height + surround) + 1, patch.shape[0])
    across = np.empty(max(x1 - x0, 0), np.float32)
    for x in range(across.size):
        across[x] = (2 * (x0 + x + 0.5 - left) / width - 1) ** 2
    one, zero = np.float32(1), np.float32(0)
    inside = outside = np.float32(1e-6)
    for y in range(y0, y1):
        down = np.float32((2 * (y + 0.5 - top) / height - 1) ** 2)
        for x in range(across.size):
            inside += max(one - across[x] - down, zero)
            outside += one if max(across[x], down) > one else zero
    inside, outside = np.float32(weight / inside), np.float32(weight / outside)
    for y in range(y0, y1):
        down, row = np.float32((2 * (y + 0.5 - top) / height - 1) ** 2), patch[y, x0:]
        for x in range(across.size):
            if max(across[x], down) > one:
                counts[_bin(row[x], bits), 1] += outside
            else:  # a box's corners are mostly background
                counts[_bin(row[x], bits), 0] += inside * max(one - across[x] - down, zero)


@kernel("f4[:, ::1](u4[:, ::1], f4[:, ::1], i8, f4)")
def _integral(patch: Patch, counts: Floats, bits: int, rare: float) -> Floats:
    rows, columns = patch.shape
    out = np.zeros((rows + 1, columns + 1), np.float32)
    bins = np.empty(columns, np.uint32)
    for y in range(rows):
        for x in range(columns):
            bins[x] = _bin(patch[y, x], bits)
        running = np.float32(0)
        for x in range(columns):
            target = counts[bins[x], 0]
            running += target / (target + counts[bins[x], 1] + rare)
            out[y + 1, x + 1] = out[y, x + 1] + running
    return out


@kernel("f4[:, ::1](f4[:, ::1], f8, f8, f8, f8, f8, i8, i8)")
def box_means(
    sums: Floats,
    left: float,
    top: float,
    width: float,
    height: float,
    step: float,
    rows: int,
    columns: int,
) -> Floats:
    """The mean chance in a box, and in its copies `step` pixels apart; zero beyond the patch."""
    strips = np.empty(sums.shape[1], np.float32)
    out = np.empty((rows, columns), np.float32)
    edges, fractions = np.empty((2, columns), np.uintp), np.empty((2, columns), np.float32)
    for column in range(columns):
        for side in range(2):
            at = min(max(left + column * step + side * width, 0.0), sums.shape[1] - 1.001)
            edges[side, column], fractions[side, column] = int(at), at - int(at)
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
