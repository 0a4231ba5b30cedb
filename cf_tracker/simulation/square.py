"""The background of a crowd: a paved square, and buildings that are infinitely far away."""

from __future__ import annotations

import itertools
import math

import cv2
import numpy as np

from cf_tracker.numeric.arrays import Frame
from cf_tracker.simulation.scenery import grain
from cf_tracker.simulation.viewpoint import Viewpoint
from cf_tracker.simulation.warps import projected

_PAVING_SIDE, _SLAB = 1024, 32
_PAVING_PIXEL = 0.02
"""Metres."""
_LEVELS = 5
"""Copies of the paving, each half as large. Far rows use small ones, or they would flicker."""
_SKYLINE_WIDTH, _SKYLINE_HEIGHT, _SKYLINE_FOCAL = 2048, 640, 560
_EDGE = 45.0
"""Metres from the camera at which the paving meets the buildings."""
PERIOD = _PAVING_SIDE * _PAVING_PIXEL
"""Metres after which the paving repeats."""


class Paving:
    def __init__(self, random: np.random.Generator) -> None:
        self._pavings = [_paint_paving(random)]
        for level in range(1, _LEVELS):
            size = (_PAVING_SIDE >> level,) * 2
            smaller = cv2.resize(self._pavings[-1], size, interpolation=cv2.INTER_AREA)
            self._pavings.append(np.asarray(smaller))

    def draw(self, image: Frame, viewpoint: Viewpoint, top: int) -> None:
        """Into the rows of a BGRA image from `top` down."""
        height, width = image.shape[:2]
        to_ground = np.linalg.inv(viewpoint.ground())
        nearness = to_ground[2, 0] * width / 2 + to_ground[2, 1] * np.arange(top, height)
        depths = 1 / np.maximum(nearness + to_ground[2, 2], 1 / _EDGE)
        row_metres = depths**2 / (viewpoint.focal * viewpoint.position[2])
        levels = np.clip(np.log2(row_metres / _PAVING_PIXEL), 0, _LEVELS - 1).astype(int)
        for level, run in itertools.groupby(levels.tolist()):
            rows = range(top, top + len(list(run)))
            scale = 1 / (_PAVING_PIXEL * 2**level)
            to_paving = np.diag([scale, scale, 1]) @ to_ground
            image[top : rows.stop] = projected(self._pavings[level], to_paving, width, rows)
            top = rows.stop


class Square:
    def __init__(self, random: np.random.Generator) -> None:
        self._paving = Paving(random)
        self._skyline = _paint_skyline(random)

    def draw(self, viewpoint: Viewpoint, width: int, height: int) -> Frame:
        """A new BGRA image."""
        image = np.empty((height, width, 4), np.uint8)
        dip = viewpoint.position[2] / _EDGE
        to_skyline = np.array(
            [
                [_SKYLINE_FOCAL, _SKYLINE_WIDTH / 2, 0],
                [0, _SKYLINE_HEIGHT - 2 - dip * _SKYLINE_FOCAL, -_SKYLINE_FOCAL],
                [0, 1, 0],
            ]
        ) @ np.linalg.inv(viewpoint.directions)
        a, b, c = to_skyline[1] - (_SKYLINE_HEIGHT - 2) * to_skyline[2]
        edge = np.clip(-(a * (np.arange(width) + 0.5) + c) / b, 0, height)
        top, bottom = int(edge.min()), math.ceil(edge.max())
        self._paving.draw(image, viewpoint, top)
        if bottom:
            skyline = projected(self._skyline, to_skyline, width, range(bottom))
            image[:top] = skyline[:top]
            above = np.arange(top, bottom)[:, None, None] + 0.5 < edge[:, None]
            np.copyto(image[top:bottom], skyline[top:], where=above)
        return image


def _paint_paving(random: np.random.Generator) -> Frame:
    count = _PAVING_SIDE // _SLAB
    stone = random.uniform(115, 150) + np.array([-6, 0, 5])
    slabs = stone * random.normal(1, 0.055, (count, count, 1))
    slabs[:: count // 4] *= random.uniform(0.7, 1.0, 3)
    slabs[:, :: count // 2] *= 1.2
    paving = np.clip(slabs, 0, 255).astype(np.uint8).repeat(_SLAB, 0).repeat(_SLAB, 1)
    paving[::_SLAB] = paving[:, ::_SLAB] = stone * 0.7
    for x, y, radius in random.integers((20, 20, 2), (1004, 1004, 16), (70, 3)).tolist():
        cv2.circle(paving, (x, y), radius, (stone * random.uniform(0.5, 1.2)).tolist(), -1)
    return _weathered(paving, random)


def _paint_skyline(random: np.random.Generator) -> Frame:
    skyline = np.empty((_SKYLINE_HEIGHT, _SKYLINE_WIDTH, 3), np.uint8)
    skyline[:] = np.linspace((215, 170, 130), (226, 218, 208), _SKYLINE_HEIGHT)[:, None]
    left = 0
    while left < _SKYLINE_WIDTH:
        width, height, bay, storey = random.integers((90, 130, 18, 28), (230, 330, 34, 42)).tolist()
        wall = skyline[-height:, left : left + width]
        wall[:] = colour = random.uniform(85, 185) + random.uniform((-35, -12, -5), (5, 8, 35))
        wall[:5] = wall[:, :2] = 0.55 * colour
        for y, x in itertools.product(range(12, height - 60, storey), range(8, width - bay, bay)):
            wall[y : y + storey // 2, x : x + bay // 2] = random.uniform((55, 45, 35), (95, 75, 65))
        for x in range(6, width - 30, 38):
            wall[-36:-4, x : x + 28] = random.uniform(25, 100) + random.uniform(0, 30, 3)
            wall[-48:-38, x - 2 : x + 30] = random.uniform(40, 220, 3)
        left += width
    for x in random.integers(0, _SKYLINE_WIDTH, 12).tolist():
        skyline[-50:, x : x + 6] = (40, 52, 66)
        for dx, up, sun in random.normal((3, 72, 1), (14, 14, 0.2), (40, 3)).tolist():
            centre = round(x + dx), round(_SKYLINE_HEIGHT - up)
            cv2.circle(skyline, centre, 9, (48 * sun, 98 * sun, 64 * sun), -1, cv2.LINE_AA)
    return _weathered(skyline, random)


def _weathered(picture: Frame, random: np.random.Generator) -> Frame:
    height, width = picture.shape[:2]
    light = 1 + 0.04 * grain(random, width, height, 50) + 0.035 * grain(random, width, height, 3)
    lit = cv2.multiply(picture, cv2.merge([light] * 3), dtype=cv2.CV_8U)
    return np.asarray(cv2.cvtColor(cv2.GaussianBlur(lit, (3, 3), 0.7), cv2.COLOR_BGR2BGRA))
