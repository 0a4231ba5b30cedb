"""How far along the optical axis a target is, in metres. Each way errs toward the nearer range."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cf_tracker import Box, Result
from cf_tracker.geometry.camera import Camera, Vector

TOO_CLOSE = -math.inf
"""What a depth camera reports for a surface that is nearer than it can measure (REP 117)."""

_GRID = 24
"""Depth samples along each side of a region."""
_THICKNESS = 0.1
"""Of one surface, over its distance."""
_LEAST_SHARE = 0.2
"""Of the samples, that a surface must hold to be the target rather than a twig or a speckle."""

_EDGE = 0.01
"""Share of the image's side within which a box counts as cut off."""
_STEEP = math.sin(math.radians(60))
"""Seen from higher up, an upright target shows its top rather than its height."""
_ROLLED = math.sin(math.radians(25))
"""In a picture that is turned further, the box's height is not the target's."""


def depth_in(depth: NDArray[Any], box: Box, size: tuple[int, int]) -> float | None:
    """Of the nearest large surface in the middle of `box`, which is on an image of `size`.

    It may be `TOO_CLOSE`. It is None if the target itself may lie in the depth image's holes.
    """
    middle = box.scaled(0.5, 0.5)
    samples = _metres(depth, middle, size)
    if not samples.size:
        return None
    if np.mean(samples == TOO_CLOSE) >= _LEAST_SHARE:
        return TOO_CLOSE
    valid = np.sort(samples[np.isfinite(samples)])
    ends = np.searchsorted(valid, valid * (1 + _THICKNESS), side="right")
    large = np.flatnonzero(ends - np.arange(valid.size) >= _LEAST_SHARE * samples.size)
    if not large.size:
        return None
    # The first run that is large enough may hold only the surface's front; widen it once.
    middle_index = (large[0] + ends[large[0]]) // 2
    surface = float(np.median(valid[large[0] : ends[middle_index]]))
    holes = np.mean(np.isnan(samples))
    if holes < _LEAST_SHARE:
        return surface
    # The holes could be the target. The surface is it only if it stands out from what is beside
    # it, or if the sensor has as many holes there.
    beside = [_metres(depth, middle.moved(way * box.w, 0), size) for way in (-0.9, 0.9)]
    around = np.concatenate(beside)
    if not around.size:
        return None
    stands_out = all(
        np.mean(each > surface * (1 + _THICKNESS)) > 0.5 for each in beside if each.size
    )
    speckled = holes < min(np.mean(np.isnan(around)) + _LEAST_SHARE / 2, 0.5)
    return surface if stands_out or speckled else None


def _metres(depth: NDArray[Any], region: Box, size: tuple[int, int]) -> NDArray[Any]:
    """Samples of a region: NaN for a hole, and infinite for what is out of range."""
    region = region.intersection(Box(0, 0, *size))
    if not region.area:
        return np.empty(0)
    steps = (np.arange(_GRID) + 0.5) / _GRID
    columns = ((region.x + steps * region.w) * depth.shape[1] / size[0]).astype(int)
    rows = ((region.y + steps * region.h) * depth.shape[0] / size[1]).astype(int)
    samples: NDArray[Any] = depth[np.ix_(rows, columns)].astype(float).ravel()
    if depth.dtype.kind == "u":
        # The largest value marks a saturated pixel.
        samples = np.where(samples < 0xFFFF, samples / 1000, np.nan)
    return np.where((samples > 0) | (samples == TOO_CLOSE), samples, np.nan)


def cut_edges(box: Box, size: tuple[int, int]) -> tuple[bool, bool, bool]:
    """Whether an image of that size cuts off a side of the box, its top, and its bottom."""
    across, down = _EDGE * size[0], _EDGE * size[1]
    side = min(box.x, size[0] - box.x - box.w) < across
    return side, box.y < down, size[1] - box.y - box.h < down


def depth_by_size(
    camera: Camera, result: Result, width: float, height: float, up: Vector
) -> float | None:
    """Of a target `width` by `height` metres (zero: unknown), unless part of it is out of sight.

    With only a height, the target stands along `up`. With a width, it faces the image plane.
    """
    box = result.box
    if result.partly_hidden or any(cut_edges(box, camera.size)):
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
            if not width:
                return _upright(depths[0], height, rays, camera.ray(x, y), up)
    # A foreshortened side looks far away, and a follower would close in.
    return min(depths, default=None)


def _upright(
    facing: float, height: float, ends: list[Vector], middle: Vector, up: Vector
) -> float | None:
    """`facing` is the depth of a target that faces the image plane; `ends` are its two rays."""
    top, bottom, centre = (float(np.dot(ray, up)) for ray in (*ends, middle))
    if abs(centre) > _STEEP or abs(up[0]) > _ROLLED * math.hypot(*up[:2]) + 1e-9:
        return None
    slopes = [sine / math.sqrt(max(1 - sine * sine, 1e-9)) for sine in (top, bottom)]
    rise = abs(slopes[0] - slopes[1])
    standing = height / max(rise, 1e-9) / math.sqrt(1 - centre * centre) * middle[2]
    return min(standing, facing)
