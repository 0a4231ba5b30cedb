"""How far the background around the target moved between two frames, by phase correlation."""

from __future__ import annotations

import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.sampling import sample
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.fourier import grid_of
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.peaks import find_peak

_THUMBNAIL = 48
_MIN_REGION = 384.0
"""Pixels; a camera shakes by the same amount however small the target is."""
_REGION_SIDES = 6.0
_MIN_PEAK = 0.15
"""Unrelated thumbnails reach about 0.1."""


class CameraMotion:
    """Compares thumbnails of a region that follows the target, so frame size costs nothing."""

    def __init__(self, frame: Frame, box: Box) -> None:
        self._grid = grid_of(_THUMBNAIL, _THUMBNAIL)
        self._region = _region_around(box, frame)
        self._spectrum = self._thumbnail(frame)
        self._shift = 0.0, 0.0

    def shift(self, frame: Frame, box: Box) -> tuple[float, float]:
        """Pixels since the last call. Where the frames do not match, the last shift dies away."""
        region, before = self._region, self._spectrum
        self._spectrum = self._thumbnail(frame)
        response = self._grid.response_map(_phase_difference(before, self._spectrum))
        dx, dy, height = find_peak(response, self._grid, newton_steps=2)
        if height < _MIN_PEAK:
            self._shift = self._shift[0] / 2, self._shift[1] / 2
        else:
            self._shift = dx * region.w / _THUMBNAIL, dy * region.h / _THUMBNAIL
        wanted = _region_around(box, frame)
        if wanted.overlap(region) < 0.6:
            self._region = wanted
            self._spectrum = self._thumbnail(frame)
        return self._shift

    def _thumbnail(self, frame: Frame) -> Floats:
        patch = sample(frame, self._region, _THUMBNAIL, _THUMBNAIL)
        return self._grid.plane_spectrum(_centred_green(patch))


def _region_around(box: Box, frame: Frame) -> Box:
    height, width = frame.shape[:2]
    side = max(_MIN_REGION, _REGION_SIDES * box.side)
    w, h = min(side, width), min(side, height)
    x, y = box.centre
    return Box(min(max(x - w / 2, 0), width - w), min(max(y - h / 2, 0), height - h), w, h)


@kernel("f4[:, ::1](u4[:, ::1])")
def _centred_green(patch: Patch) -> Floats:
    pixels = patch.reshape(patch.size)
    out = np.empty(patch.size, np.float32)
    mean = np.float32(0)
    for i in range(patch.size):
        out[i] = np.int32(pixels[i] >> 8 & 255)
        mean += out[i]
    mean /= np.float32(patch.size)
    for i in range(patch.size):
        out[i] -= mean
    return out.reshape(patch.shape)


@kernel("f4[:, ::1](f4[:, ::1], f4[:, ::1])")
def _phase_difference(before: Floats, after: Floats) -> Floats:
    """conj(before) * after, with every magnitude set to one."""
    out = np.empty_like(before)
    for row in range(before.shape[0]):
        for k in range(before.shape[1] // 2):
            a, b = before[row, 2 * k], before[row, 2 * k + 1]
            c, d = after[row, 2 * k], after[row, 2 * k + 1]
            real, imaginary = a * c + b * d, a * d - b * c
            scale = np.float32(1) / (np.sqrt(real * real + imaginary * imaginary) + np.float32(1))
            out[row, 2 * k], out[row, 2 * k + 1] = real * scale, imaginary * scale
    return out
