"""Patches that are not upright rectangles: turned ones, and log-polar ones."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.sampling import sample
from cf_tracker.numeric.arrays import Array, Frame, Patch
from cf_tracker.numeric.jit import helper, kernel


def turned(frame: Frame, region: Box, angle: float, width: int, height: int, margin: int) -> Patch:
    """As `sampling.sample`, with `region` turned clockwise about its centre by `angle` radians."""
    cos, sin = math.cos(angle), math.sin(angle)
    step_x, step_y = region.w / width, region.h / height
    xs, ys = (np.arange(-margin, n + margin) - (n - 1) / 2 for n in (width, height))
    step = math.sqrt(step_x * step_y)
    xs, ys = xs * step_x / step, ys * step_y / step
    reach = abs(cos * xs[0]) + abs(sin * ys[0]), abs(sin * xs[0]) + abs(cos * ys[0])
    origins, directions = np.outer(ys, (-sin, cos)), np.tile((cos, sin), (len(ys), 1))
    return _along_rays(_upright(frame, region, step, *reach), origins, directions, xs)


def log_polar(frame: Frame, box: Box, pixel: float, radii: Array, angles: Array) -> Patch:
    """A row for each clockwise angle and a column for each radius around the centre of `box`.

    The frame is first resized to pixels of size `pixel`, in which the radii are given.
    """
    directions = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    upright = _upright(frame, box, pixel, radii[-1], radii[-1])
    return _along_rays(upright, np.zeros_like(directions), directions, radii)


def _upright(frame: Frame, around: Box, pixel: float, reach_x: float, reach_y: float) -> Patch:
    width, height = 2 * math.ceil(reach_x) + 4, 2 * math.ceil(reach_y) + 4
    region = Box.from_centre(*around.centre, width * pixel, height * pixel)
    return sample(frame, region, width, height)


@helper
def _mixed(first: Any, second: Any, weight: Any) -> Any:
    """Of two pixels whose colours are 16 bits apart; the second's `weight` is out of 256."""
    return (first * (256 - weight) + second * weight + 0x8000800080) >> 8 & 0xFF00FF00FF


@helper
def _spread(pixel: Any) -> Any:
    return np.int64(pixel) & 0xFF00FF | (np.int64(pixel) & 0xFF00) << 24


@kernel("u4[:, ::1](u4[:, ::1], f8[:, ::1], f8[:, ::1], f8[::1])")
def _along_rays(patch: Patch, origins: Array, directions: Array, distances: Array) -> Patch:
    """A row of bilinear samples for each ray; origins are (x, y) from the patch's centre."""
    rows, columns = patch.shape
    out = np.empty((len(origins), len(distances)), np.uint32)
    one = np.uintp(1)
    for ray in range(len(origins)):
        x0, y0 = 256 * origins[ray, 0] + 128 * columns, 256 * origins[ray, 1] + 128 * rows
        dx, dy = 256 * directions[ray, 0], 256 * directions[ray, 1]
        for i in range(len(distances)):
            x = min(max(int(x0 + dx * distances[i] - 127.5), 0), 256 * columns - 257)
            y = min(max(int(y0 + dy * distances[i] - 127.5), 0), 256 * rows - 257)
            left, top = np.uintp(x >> 8), np.uintp(y >> 8)
            a, b = _spread(patch[top, left]), _spread(patch[top, left + one])
            c, d = _spread(patch[top + one, left]), _spread(patch[top + one, left + one])
            pixel = _mixed(_mixed(a, b, x & 255), _mixed(c, d, x & 255), y & 255)
            out[ray, i] = pixel & 0xFF00FF | pixel >> 24 & 0xFF00
    return out
