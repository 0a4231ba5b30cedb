"""How the whole picture moves from one frame to the next: as given, or else as measured."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Array, Floats, Frame
from cf_tracker.numeric.jit import helper, kernel

_WIDTH, _HEIGHT = 80, 48
"""Of the thumbnail in which the shift is measured."""
_BLOCK_WIDTH, _BLOCK_HEIGHT, _MARGIN = 16, 10, 8
_STILL = 0.01
"""Pixels of the thumbnail."""
_CLIMB = 8
_FLAT = 300.0
"""Gradient energy under which a block shows nothing to follow."""


class CameraMotion(NamedTuple):
    """A homography, row by row, from one frame's pixels to the next one's."""

    xx: float = 1.0
    xy: float = 0.0
    x: float = 0.0
    yx: float = 0.0
    yy: float = 1.0
    y: float = 0.0
    wx: float = 0.0
    wy: float = 0.0
    w: float = 1.0

    def moved(self, box: Box) -> Box:
        """Where a box that stands still in the scene now appears. It stays upright."""
        xx, xy, x0, yx, yy, y0, wx, wy, w0 = self
        left, top, width, height = box
        if xx == yy == w0 == 1 and not (xy or yx or wx or wy):
            return Box(left + x0, top + y0, width, height)
        x, y = left + width / 2, top + height / 2
        # What turns to behind the camera is kept far outside the image, on the side it left by.
        depth = max(wx * x + wy * y + w0, 0.05)
        x, y = (xx * x + xy * y + x0) / depth, (yx * x + yy * y + y0) / depth
        width *= _bounded(math.hypot(xx - x * wx, yx - y * wx) / depth)
        height *= _bounded(math.hypot(xy - x * wy, yy - y * wy) / depth)
        return Box(x - width / 2, y - height / 2, width, height)


def _bounded(zoom: float) -> float:
    """Near the horizon of a homography, sizes have no limit."""
    return min(max(zoom, 0.1), 10.0)


class ShiftMeter:
    """Takes the shift on which most blocks of a thumbnail agree, so that movers do not count."""

    def __init__(self, frame: Frame) -> None:
        self._before: Floats | None = _thumbnail(frame)
        self._shift = 0.0, 0.0

    def skip(self) -> None:
        """A frame goes by unmeasured."""
        self._before = None

    def measure(self, frame: Frame) -> CameraMotion | None:
        """The shift since the frame before; None if there is none to speak of."""
        before, self._before = self._before, _thumbnail(frame)
        self._shift = dx, dy = (
            (0, 0) if before is None else _shift(before, self._before, *self._shift)
        )
        if abs(dx) + abs(dy) < _STILL:
            return None
        return CameraMotion(x=dx * frame.shape[1] / _WIDTH, y=dy * frame.shape[0] / _HEIGHT)


def _thumbnail(frame: Frame) -> Floats:
    return _shrunk(np.asarray(frame[:, :, 1] if frame.ndim == 3 else frame))


@kernel("f4[::1](Array(u1, 2, 'A', readonly=True))")
def _shrunk(plane: Frame) -> Floats:
    """A smoothed thumbnail, row by row. It picks pixels, so every size of frame costs the same."""
    rows, columns = plane.shape
    across = ((np.arange(2 * _WIDTH) + 0.5) * (columns / (2 * _WIDTH))).astype(np.uintp)
    sums = np.zeros((_HEIGHT + 2, _WIDTH + 2), np.float32)
    for y in range(_HEIGHT):
        upper = plane[int((y + 0.25) * rows / _HEIGHT)]
        lower = plane[int((y + 0.75) * rows / _HEIGHT)]
        for x in range(_WIDTH):
            left, right = across[2 * x], across[2 * x + 1]
            four = np.int32(upper[left]) + upper[right] + lower[left] + lower[right]
            sums[y + 1, x + 1] = four
    sums[0], sums[-1] = sums[1], sums[-2]
    out, line = np.empty(_WIDTH * _HEIGHT, np.float32), np.empty(_WIDTH + 2, np.float32)
    for y in range(_HEIGHT):
        for x in range(_WIDTH + 2):
            line[x] = sums[y, x] + np.float32(2) * sums[y + 1, x] + sums[y + 2, x]
        row = out[y * _WIDTH :]
        for x in range(_WIDTH):
            row[x] = (line[x] + np.float32(2) * line[x + 1] + line[x + 2]) * np.float32(1 / 64)
    return out


@helper
def _pull(before: Array, now: Array, at: int, moved: int) -> tuple[Any, ...]:
    """One block's Lucas-Kanade sums: the gradients' products, then those with the difference."""
    xx = xy = yy = xt = yt = np.float32(0)
    one, row = np.uintp(1), np.uintp(_WIDTH)
    for y in range(_BLOCK_HEIGHT):
        for x in range(_BLOCK_WIDTH):
            i, j = np.uintp(at + y * _WIDTH + x), np.uintp(moved + y * _WIDTH + x)
            across = before[i + one] - before[i - one] + now[j + one] - now[j - one]
            down = before[i + row] - before[i - row] + now[j + row] - now[j - row]
            change = before[i] - now[j]
            xx, xy, yy = xx + across * across, xy + across * down, yy + down * down
            xt, yt = xt + across * change, yt + down * change
    return xx / 16, xy / 16, yy / 16, xt / 4, yt / 4


@helper
def _consensus(values: Array, count: int) -> float:
    """The mean of the half that agrees best."""
    for i in range(1, count):
        for j in range(i, 0, -1):
            values[j - 1], values[j] = min(values[j - 1], values[j]), max(values[j - 1], values[j])
    half, first = (count + 1) // 2, 0
    for i in range(count - half + 1):
        if values[i + half - 1] - values[i] < values[first + half - 1] - values[first]:
            first = i
    return float(values[first : first + half].sum()) / half


@kernel("UniTuple(f8, 2)(f4[::1], f4[::1], f8, f8)")
def _shift(before: Floats, now: Floats, last_x: float, last_y: float) -> tuple[float, float]:
    shifts, count = np.empty((2, 16)), 0
    for top in range(_MARGIN // 2, _HEIGHT - _MARGIN // 2, _BLOCK_HEIGHT):
        for left in range(_MARGIN, _WIDTH - _MARGIN, _BLOCK_WIDTH):
            dx, dy = round(last_x), round(last_y)
            for _ in range(_CLIMB):
                x, y = left + dx, top + dy
                if not (0 < x < _WIDTH - _BLOCK_WIDTH and 0 < y < _HEIGHT - _BLOCK_HEIGHT):
                    break
                xx, xy, yy, xt, yt = _pull(before, now, top * _WIDTH + left, y * _WIDTH + x)
                if xx + yy < _FLAT:
                    break
                damping = 0.01 * (xx + yy)
                xx, yy = xx + damping, yy + damping
                step_x = (yy * xt - xy * yt) / (xx * yy - xy * xy)
                step_y = (xx * yt - xy * xt) / (xx * yy - xy * xy)
                if max(abs(step_x), abs(step_y)) < 0.7:
                    shifts[0, count], shifts[1, count] = dx + step_x, dy + step_y
                    count += 1
                    break
                dx, dy = dx + round(min(max(step_x, -2), 2)), dy + round(min(max(step_y, -2), 2))
    if count < 4:
        return 0.0, 0.0
    return _consensus(shifts[0], count), _consensus(shifts[1], count)
