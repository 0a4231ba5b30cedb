"""How far along the optical axis a target is, in metres."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cf_tracker import Box, Result
from cf_tracker.geometry.camera import Camera

_GRID = 24
"""Depth samples along each side of the box's middle."""

_THICKNESS = 0.1
"""Of one surface, over its distance."""

_LEAST_SHARE = 0.2
"""Of the samples, that a surface must hold to be the target rather than a twig or a speckle."""

_EDGE = 0.01
"""Share of the image's side within which a box counts as cut off."""


def depth_in(depth: NDArray[Any], box: Box, size: tuple[int, int]) -> float | None:
    """Of the nearest large surface in the middle of `box`, which is on an image of `size`."""
    middle = box.scaled(0.5, 0.5).intersection(Box(0, 0, *size))
    if not middle.area:
        return None
    steps = (np.arange(_GRID) + 0.5) / _GRID
    columns = ((middle.x + steps * middle.w) * depth.shape[1] / size[0]).astype(int)
    rows = ((middle.y + steps * middle.h) * depth.shape[0] / size[1]).astype(int)
    samples = depth[np.ix_(rows, columns)].astype(float)
    if depth.dtype.kind == "u":
        # The largest value marks a saturated pixel.
        samples = samples[samples < 0xFFFF] / 1000
    valid = np.sort(samples[np.isfinite(samples) & (samples > 0)])
    ends = np.searchsorted(valid, valid * (1 + _THICKNESS), side="right")
    large = np.flatnonzero(ends - np.arange(valid.size) >= _LEAST_SHARE * _GRID**2)
    if not large.size:
        return None
    # The first run that is large enough may hold only the surface's front; widen it once.
    middle_index = (large[0] + ends[large[0]]) // 2
    return float(np.median(valid[large[0] : ends[middle_index]]))


def depth_by_size(camera: Camera, result: Result, width: float, height: float) -> float | None:
    """Of a target `width` by `height` metres (zero: unknown), unless part of it is out of sight."""
    box, (columns, rows) = result.box, camera.size
    room_across = min(box.x, columns - box.x - box.w) / columns
    room_down = min(box.y, rows - box.y - box.h) / rows
    if result.partly_hidden or min(room_across, room_down) < _EDGE:
        return None
    x, y = box.centre
    spans = (
        (width, (box.x, y), (box.x + box.w, y)),
        (height, (x, box.y), (x, box.y + box.h)),
    )
    depths = []
    for metres, *points in spans:
        rays = [camera.ray(*point) for point in points] if metres else []
        if rays and all(ray[2] > 0 for ray in rays):
            depths.append(metres / math.dist(*((u / w, v / w) for u, v, w in rays)))
    # A foreshortened side looks far away, and a follower would close in.
    return min(depths, default=None)
