"""Felzenszwalb's histograms of oriented gradients (fHOG), 31 channels.

Patches carry a margin of one pixel, so every gradient is a central difference. Several patches
can be stacked one above another and described in one call.
"""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from cf_tracker.numeric.arrays import Array, Floats, Patch
from cf_tracker.numeric.jit import helper, kernel

CHANNELS = 31
"""18 signed orientations, 9 unsigned ones, then 4 of texture."""
MARGIN = 1

_TAN_10, _TAN_30, _TAN_50, _TAN_70 = (math.tan(math.radians(angle)) for angle in (10, 30, 50, 70))


@helper
def _difference(high: Any, low: Any, shift: int) -> Any:
    return np.float32(np.int32(np.int32((high >> shift) & 255) - np.int32((low >> shift) & 255)))


@kernel("Tuple((f4[::1], u4[::1]))(u4[::1], i8, i8)")
def _gradients(pixels: Patch, stride: int, plane: int) -> tuple[Floats, Array]:
    """Twice the magnitude, and the orientation bin times `plane`, from the first inner pixel on."""
    count = pixels.size - 2 * stride - 2
    magnitudes, bins = np.empty(count, np.float32), np.empty(count, np.uint32)
    up, down = pixels[1:], pixels[2 * stride + 1 :]
    left, right = pixels[stride:], pixels[stride + 2 :]
    one, zero = np.float32(1), np.float32(0)
    for i in range(count):
        dx, dy = _difference(right[i], left[i], 16), _difference(down[i], up[i], 16)
        energy = dx * dx + dy * dy
        for shift in (8, 0):
            x, y = _difference(right[i], left[i], shift), _difference(down[i], up[i], shift)
            stronger = x * x + y * y > energy
            dx, dy = (x if stronger else dx), (y if stronger else dy)
            energy = dx * dx + dy * dy
        run, rise = abs(dx), abs(dy)
        sector = (
            (one if rise > np.float32(_TAN_10) * run else zero)
            + (one if rise > np.float32(_TAN_30) * run else zero)
            + (one if rise > np.float32(_TAN_50) * run else zero)
            + (one if rise > np.float32(_TAN_70) * run else zero)
        )
        # The nudge sends the two vertical directions, which lie on bin edges, to bins 5 and 14.
        sector = np.float32(9) - sector if dx < np.float32(1e-4) * dy else sector
        sector = np.float32(18) - sector if (dy < 0) & (sector > 0) else sector
        magnitudes[i] = np.sqrt(energy)
        bins[i] = np.int32(np.int32(sector) * np.int32(plane))
    return magnitudes, bins


@kernel("Tuple((u4[::1], f4[::1], f4[::1]))(i8, i8)")
def _votes(cells: int, cell: int) -> tuple[Array, Floats, Floats]:
    """For each pixel of an axis: the first of the two cells it votes for, and both weights."""
    first = np.empty(cells * cell, np.uint32)
    near, far = np.empty(first.size, np.float32), np.empty(first.size, np.float32)
    for pixel in range(first.size):
        position = (pixel + 0.5) / cell - 0.5
        index = min(max(int(position), 0), cells - 2)
        first[pixel] = index
        # Outer cells miss an eighth of their votes.
        near[pixel] = max(0.0, 1 - abs(position - index)) * (8 / 7 if index == 0 else 1)
        far[pixel] = max(0.0, 1 - abs(position - index - 1)) * (8 / 7 if index == cells - 2 else 1)
    return first, near, far


@kernel("void(u4[:, ::1], i8, i8, i8, i8, f4[:, ::1])")
def _accumulate(
    patches: Patch, count: int, rows: int, columns: int, cell: int, out: Floats
) -> None:
    """Raw orientation histograms into the first 18 rows of `out`."""
    stride, height = patches.shape[1], patches.shape[0] // count
    magnitudes, bins = _gradients(patches.reshape(patches.size), stride, out.shape[1])
    row_of, upper, lower = _votes(rows, cell)
    column_of, near, far = _votes(columns, cell)
    histogram = out.reshape(out.size)
    for i in range(18 * out.shape[1]):
        histogram[i] = 0
    gain = np.float32(0.5 / (cell * cell))
    one, below, step = np.uintp(1), np.uintp(columns), np.uintp(cell)
    for item in range(count):
        for y in range(rows * cell):
            start = np.uintp((item * height + y) * stride)
            first_cell = np.uintp((item * rows + row_of[y]) * columns)
            top, bottom = upper[y] * gain, lower[y] * gain
            # Neighbours often share a bin; a cell apart, their additions need not wait in turn.
            for phase in range(cell):
                pixel = np.uintp(phase)
                for _ in range(columns):
                    at = first_cell + bins[start + pixel] + column_of[pixel]
                    vote = magnitudes[start + pixel]
                    a, b = vote * near[pixel], vote * far[pixel]
                    histogram[at] += a * top
                    histogram[at + one] += b * top
                    histogram[at + below] += a * bottom
                    histogram[at + below + one] += b * bottom
                    pixel = np.uintp(pixel + step)


@kernel("f4[:, ::1](f4[:, ::1], i8, i8, i8, f4)")
def _normalisers(histogram: Floats, count: int, rows: int, columns: int, floor: float) -> Floats:
    """For each cell, the inverse norms of the four 2 x 2 blocks it is part of."""
    cells = histogram.shape[1]
    energy = np.zeros(cells + columns + 1, np.float32)
    for orientation in range(9):
        for i in range(cells):
            unsigned = histogram[orientation, i] + histogram[orientation + 9, i]
            energy[i] += unsigned * unsigned
    blocks, next_row = np.empty(cells, np.float32), energy[columns:]
    for i in range(cells):
        block = energy[i] + energy[i + 1] + next_row[i] + next_row[i + 1]
        blocks[i] = np.float32(1) / np.sqrt(block + floor)
    out = np.empty((4, cells), np.float32)
    for item in range(count):
        for row in range(rows):
            down = (item * rows + min(row, rows - 2)) * columns
            up = (item * rows + max(row - 1, 0)) * columns
            for column in range(columns):
                at = np.uintp((item * rows + row) * columns + column)
                right, left = min(column, columns - 2), max(column - 1, 0)
                out[0, at] = blocks[np.uintp(down + right)]
                out[1, at] = blocks[np.uintp(up + right)]
                out[2, at] = blocks[np.uintp(down + left)]
                out[3, at] = blocks[np.uintp(up + left)]
    return out


@helper
def _clipped(value: Any) -> Any:
    return min(value, np.float32(0.2))


@kernel("void(u4[:, ::1], i8, i8, f4, f4[:, ::1])")
def describe(patches: Patch, count: int, cell: int, noise: float, out: Floats) -> None:
    """Write fHOG into the first 31 rows of `out`, (channels, count x rows x columns).

    Gradients of about `noise` grey levels a pixel or less are not amplified to full contrast.
    """
    rows = (patches.shape[0] // count - 2 * MARGIN) // cell
    columns = (patches.shape[1] - 2 * MARGIN) // cell
    cells = count * rows * columns
    if min(rows, columns) < 2 or out.shape[0] < CHANNELS or out.shape[1] != cells:
        raise ValueError("patch and feature sizes do not fit")
    _accumulate(patches, count, rows, columns, cell, out)
    norms = _normalisers(out, count, rows, columns, 1e-4 / (4 * cell**4) + noise * noise)
    n0, n1, n2, n3 = norms[0], norms[1], norms[2], norms[3]
    half, texture = np.float32(0.5), np.float32(0.2357)
    for orientation in range(9):
        one_way, other_way, unsigned = out[orientation], out[orientation + 9], out[orientation + 18]
        for i in range(cells):
            v = one_way[i] + other_way[i]
            unsigned[i] = half * (
                _clipped(v * n0[i])
                + _clipped(v * n1[i])
                + _clipped(v * n2[i])
                + _clipped(v * n3[i])
            )
    for block in range(4):
        sums = out[27 + block]
        for i in range(cells):
            sums[i] = 0
    t0, t1, t2, t3 = out[27], out[28], out[29], out[30]
    for orientation in range(18):
        signed = out[orientation]
        for i in range(cells):
            v = signed[i]
            a, b = _clipped(v * n0[i]), _clipped(v * n1[i])
            c, d = _clipped(v * n2[i]), _clipped(v * n3[i])
            signed[i] = half * (a + b + c + d)
            t0[i] += texture * a
            t1[i] += texture * b
            t2[i] += texture * c
            t3[i] += texture * d
