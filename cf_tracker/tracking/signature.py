"""What a box looks like whatever its pose: the colours of six horizontal stripes.

A *signature* is a unit vector. Each stripe adds the square roots of three soft histograms, of
brightness and of two colour differences. A pixel counts for less the further it is from the box's
middle column, and the more it resembles what lies beside the box.
"""

from __future__ import annotations

import math

import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.sampling import sample
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.jit import helper, kernel

_STRIPES, _GREYS, _TINTS = 6, 12, 10
_BINS = _GREYS + 2 * _TINTS
LENGTH = _STRIPES * _BINS

_WIDTH, _HEIGHT, _MARGIN = 12, 24, 2
"""Pixels of the box as it is sampled, and of what is sampled on either side of it."""
_DARK = 30.0
"""Colour differences are divided by the brightness plus this, which holds down noise."""
_VIVID = 0.14
"""The relative difference that lies halfway to the last bin; most clothes are duller."""
_ALIKE = 30.0**2
"""The squared colour distance from the surroundings at which a pixel counts half."""
_COLUMNS = np.exp(-0.5 * (((np.arange(_WIDTH) + 0.5) / _WIDTH - 0.5) / 0.25) ** 2).astype("f4")


def signature(frame: Frame, box: Box) -> Floats:
    width = _WIDTH + 2 * _MARGIN
    patch = sample(frame, box.scaled(width / _WIDTH, 1), width, _HEIGHT, 0, 1.5)
    return _signature(patch, _COLUMNS)


@kernel("f8(f4[::1], f4[::1])")
def distance(first: Floats, second: Floats) -> float:
    """Half the squared distance: 0 for equal signatures, and 1 if they share no colour."""
    total = np.float32(0)
    for i in range(first.size):
        total += (first[i] - second[i]) * (first[i] - second[i])
    return float(total) / 2


@kernel("f8(f4[::1], f4[::1])")
def unlike(first: Floats, second: Floats) -> float:
    """The log of their distance, scaled so that 0 lies between one object and two."""
    return math.log((distance(first, second) + 0.01) / 0.05)


@helper
def _tint_bin(difference: np.float32, brightness: np.float32) -> np.float32:
    spread = abs(difference) + np.float32(_VIVID) * (brightness + np.float32(_DARK))
    return (difference / spread + np.float32(1)) * np.float32((_TINTS - 1) / 2)


@kernel("f4[::1](u4[:, ::1], f4[::1])")
def _signature(patch: Patch, columns: Floats) -> Floats:
    pixels, width = patch.reshape(patch.size), patch.shape[1]
    colours, bins = np.empty((3, patch.size), np.float32), np.empty((3, patch.size), np.float32)
    for i in range(patch.size):
        blue = np.float32(np.int32(pixels[i] & 255))
        green = np.float32(np.int32(pixels[i] >> 8 & 255))
        red = np.float32(np.int32(pixels[i] >> 16 & 255))
        grey = (blue + green + green + red) * np.float32(0.25)
        light = np.sqrt(grey * np.float32(1 / 256))
        colours[0, i] = light * np.float32(256)
        colours[1, i], colours[2, i] = np.float32(2) * (red - green), np.float32(2) * (grey - blue)
        bins[0, i] = light * np.float32(_GREYS - 1)
        bins[1, i] = _tint_bin(red - green, grey) + np.float32(_GREYS)
        bins[2, i] = _tint_bin(grey - blue, grey) + np.float32(_GREYS + _TINTS)
    rows = np.zeros((_HEIGHT, _BINS), np.float32)
    for y in range(_HEIGHT):
        first, last = np.uintp(y * width), np.uintp(y * width + width - _MARGIN)
        for x in range(_WIDTH):
            at, left, right = np.uintp(y * width + _MARGIN + x), np.float32(0), np.float32(0)
            for kind in range(3):
                line, half = colours[kind], np.float32(0.5)
                left += (line[at] - half * (line[first] + line[first + np.uintp(1)])) ** 2
                right += (line[at] - half * (line[last] + line[last + np.uintp(1)])) ** 2
            apart = min(left, right) + np.float32(0.05 * _ALIKE)
            weight = columns[x] * apart / (apart + np.float32(_ALIKE))
            for kind in range(3):
                whole = np.uint32(bins[kind, at])
                rest = weight * (bins[kind, at] - np.float32(whole))
                rows[y, whole] += weight - rest
                rows[y, whole + np.uint32(1)] += rest
    out = np.zeros((_STRIPES, _BINS), np.float32)
    for y in range(_HEIGHT):
        place = min(max((y + 0.5) * _STRIPES / _HEIGHT - 0.5, 0.0), _STRIPES - 1.001)
        upper, lower = out[int(place)], out[int(place) + 1]
        rest = np.float32(place - int(place))
        for i in range(_BINS):
            upper[i] += (np.float32(1) - rest) * rows[y, i]
            lower[i] += rest * rows[y, i]
    flat, scale = out.reshape(LENGTH), np.float32(1) / rows.sum()
    for i in range(LENGTH):
        flat[i] = np.sqrt(max(flat[i], np.float32(0)) * scale)
    return flat
