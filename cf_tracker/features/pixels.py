"""Features with a value for each pixel, as the earliest trackers used."""

from __future__ import annotations

import math

import numpy as np

from cf_tracker.features import colour_names
from cf_tracker.features.hog import MARGIN
from cf_tracker.features.stack import channels_last
from cf_tracker.numeric.arrays import Floats, Patch
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES

LINEAR = np.linspace(-0.5, 0.5, 256).astype(np.float32)
LOGARITHMIC = np.log1p(np.arange(256, dtype=np.float32))
"""Tone curves for `grey`."""


@kernel("f4[:, :, ::1](u4[:, ::1], f4[::1])")
def grey(patch: Patch, curve: Floats) -> Floats:
    """The tone `curve` at each pixel's luma, as one channel without the patch's margin."""
    out = np.empty((len(patch) - 2 * MARGIN, patch.shape[1] - 2 * MARGIN, 1), np.float32)
    for y in range(out.shape[0]):
        row = patch[y + MARGIN, MARGIN:]
        for x in range(out.shape[1]):
            blue, green, red = row[x] & 255, row[x] >> 8 & 255, row[x] >> 16 & 255
            out[y, x, 0] = curve[np.uintp(29 * blue + 150 * green + 77 * red + 128 >> 8)]
    return out


@kernel("f4[:, :, ::1](f4[:, :, ::1])")
def standardised(values: Floats) -> Floats:
    """In place, to a mean of zero and a deviation of one."""
    flat = values.reshape(values.size)
    first, mean, variance = flat[0], np.float32(0), np.float32(0)
    for i in range(flat.size):
        mean += flat[i] - first
    mean = first + mean / np.float32(flat.size)
    for i in range(flat.size):
        variance += (flat[i] - mean) * (flat[i] - mean)
    gain = np.float32(1 / math.sqrt(variance / flat.size + 1e-6))
    for i in range(flat.size):
        flat[i] = (flat[i] - mean) * gain
    return values


def named_colours(patch: Patch, cell: int) -> Floats:
    """(rows, columns, 16): grey, the ten colour names, then zeros."""
    rows, columns = ((side - 2 * MARGIN) // cell for side in patch.shape)
    planes = np.zeros((2 * LANES, rows * columns), np.float32)
    used = planes[: 1 + colour_names.CHANNELS]
    colour_names.describe(patch, MARGIN, cell, colour_names.table(), used)
    return channels_last(planes, rows, columns)
