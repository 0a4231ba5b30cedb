"""Finding and judging the peak of a response map."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.matrix import multiply


class Peak(NamedTuple):
    """A response's maximum; the displacement is in cells."""

    dx: float
    dy: float
    height: float


def find_peak(response: Floats, grid: Grid, newton_steps: int, parabola: bool = False) -> Peak:
    """The highest cell, refined on the map's trigonometric interpolation.

    Newton's method fails on a sharp peak midway between cells, unless a `parabola` starts it off.
    """
    row, column = divmod(int(response.argmax()), grid.columns)
    if response[row, column] == response[grid.rows // 2, grid.columns // 2]:  # as on a blank
        row, column = grid.rows // 2, grid.columns // 2
    peak = Peak(column - grid.columns // 2, row - grid.rows // 2, float(response[row, column]))
    if not newton_steps:
        return peak
    if parabola:
        dx, dy = _vertex(response[row], column), _vertex(response[:, column], row)
        peak = Peak(peak.dx + dx, peak.dy + dy, peak.height)
    return Peak(*_climb(grid.coefficients(response), grid.rows, grid.columns, *peak, newton_steps))


@kernel("f8(f4[:], i8)")
def _vertex(line: Floats, index: int) -> float:
    before, after = np.float64(line[index - 1]), np.float64(line[(index + 1) % len(line)])
    bend = 2 * np.float64(line[index]) - before - after
    return float((after - before) / (2 * bend)) if bend > 0 else 0.0


@kernel("f4[:, ::1](i8, f8)")
def waves(length: int, position: float) -> Floats:
    """An axis's Fourier basis at `position`, and its first and second derivatives: (3, 2 K)."""
    out = np.empty((3, 2 * (length // 2 + 1)), np.float32)
    unit = 2 * math.pi / length
    turn_cos, turn_sin = math.cos(unit * position), math.sin(unit * position)
    cos, sin = 1.0, 0.0
    for k in range(length // 2 + 1):
        rate = unit * k
        out[0, 2 * k], out[0, 2 * k + 1] = cos, -sin
        out[1, 2 * k], out[1, 2 * k + 1] = -rate * sin, -rate * cos
        out[2, 2 * k], out[2, 2 * k + 1] = -rate * rate * cos, rate * rate * sin
        cos, sin = cos * turn_cos - sin * turn_sin, sin * turn_cos + cos * turn_sin
    return out


@kernel("UniTuple(f8, 3)(f4[:, ::1], i8, i8, f8, f8, f8, i8)")
def _climb(
    coefficients: Floats, rows: int, columns: int, x0: float, y0: float, start: float, steps: int
) -> tuple[float, float, float]:
    x, y, height = x0, y0, start
    for step in range(steps + 1):
        along_y, along_x = multiply(waves(rows, y), coefficients), waves(columns, x)
        height = dx = dy = dxx = dyy = dxy = 0.0
        for k in range(along_x.shape[1]):
            height += along_y[0, k] * along_x[0, k]
            dx += along_y[0, k] * along_x[1, k]
            dy += along_y[1, k] * along_x[0, k]
            dxx += along_y[0, k] * along_x[2, k]
            dyy += along_y[2, k] * along_x[0, k]
            dxy += along_y[1, k] * along_x[1, k]
        determinant = dxx * dyy - dxy * dxy
        if step == steps or not determinant > 0:
            break
        move_x, move_y = (dyy * dx - dxy * dy) / determinant, (dxx * dy - dxy * dx) / determinant
        x, y = x - move_x, y - move_y
        if abs(move_x) + abs(move_y) < 0.01:
            break
    if height >= start - 1e-5 * abs(start) and abs(x - x0) < 1 and abs(y - y0) < 1:
        return x, y, height
    return x0, y0, start


@kernel("UniTuple(f8, 2)(f4[:, ::1], f8, f8, f8, f8)")
def peak_and_clutter(
    response: Floats, dx: float, dy: float, reach_x: float, reach_y: float
) -> tuple[float, float]:
    """The highest value within reach of a displacement, and the RMS of those beyond it."""
    rows, columns = response.shape
    values = response.reshape(response.size)
    energy, count, peak = np.float32(0), values.size + 1, np.float32(0)
    for i in range(values.size):
        energy += values[i] * values[i]
    x, y = columns // 2 + dx, rows // 2 + dy
    for row in range(max(math.ceil(y - reach_y), 0), min(int(y + reach_y) + 1, rows)):
        for column in range(max(math.ceil(x - reach_x), 0), min(int(x + reach_x) + 1, columns)):
            value = response[row, column]
            peak, energy, count = max(peak, value), energy - value * value, count - 1
    return float(peak), math.sqrt(max(float(energy), 0.0) / count)


@kernel("f4[:, ::1](f4[:, ::1], f8, f8, f8, f8, f8)")
def lesser_peaks(
    response: Floats, dx: float, dy: float, reach_x: float, reach_y: float, share: float
) -> Floats:
    """Rows of dx, dy and height: up to three local maxima, each out of reach of those before.

    The first is out of reach of the given displacement, and all have `share` of the height there.
    """
    rows, columns = response.shape
    found = np.empty((4, 3), np.float32)
    found[0, 0], found[0, 1] = dx, dy
    least = max(share * peak_and_clutter(response, dx, dy, 1.0, 1.0)[0], 1e-6)
    count = 1
    while count < len(found):
        best, row, column = least, 0, 0
        for y in range(1, rows - 1):
            for x in range(1, columns - 1):
                if response[y, x] <= best:
                    continue
                clear = True
                for i in range(9):
                    clear &= response[y, x] >= response[y - 1 + i // 3, x - 1 + i % 3]
                for i in range(count):
                    across, down = x - columns // 2 - found[i, 0], y - rows // 2 - found[i, 1]
                    clear &= abs(across) > reach_x or abs(down) > reach_y
                if clear:
                    best, row, column = response[y, x], y, x
        if not row:
            break
        found[count, 0] = column - columns // 2 + _vertex(response[row], column)
        found[count, 1] = row - rows // 2 + _vertex(response[:, column], row)
        found[count, 2] = best
        count += 1
    return found[1:count].copy()
