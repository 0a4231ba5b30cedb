"""LDES's scale and rotation: both are shifts of a log-polar image, found by phase correlation."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from cf_tracker.box import Box
from cf_tracker.features import hog
from cf_tracker.features.blocks import gradient_block
from cf_tracker.features.stack import GradientSettings
from cf_tracker.filters.solver import correlate, paced
from cf_tracker.imaging.warping import log_polar
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.numeric.fourier import basis, forward, grid_of, lags
from cf_tracker.numeric.matrix import blend
from cf_tracker.numeric.peaks import find_peak
from cf_tracker.settings import setting

_CELL = 4
_ANGLES, _RADII = 32, 24
"""Cells."""
_REACH = 48.0
"""The outer radius, in pixels of the resized frame."""
_RANGE = 12.0
"""The outer radius over the inner one."""
_PRIOR = 2.0
"""Cells. Changes between two frames are small, and a weak match has peaks everywhere."""
_LOG_STEP = math.log(_RANGE) / _RADII


@dataclass(frozen=True)
class PolarSettings(GradientSettings):
    """How scale and rotation are measured."""

    polar_context: float = setting(
        2.2, "Diameter of the log-polar sample over the box's side.", within=(0.5, 4)
    )
    polar_rate: float = setting(0.015, "Learning rate of its template.", within=(0, 1))
    polar_gain: float = setting(0.4, "Share of a measured change taken in one step.", within=(0, 1))


class Similarity(NamedTuple):
    """How the target differs from a box and an angle, and the height of that match from 0 to 1."""

    zoom: float
    turn: float
    peak: float


class LogPolar:
    """Its template is replaced and never changed, so a shallow copy learns on its own."""

    def __init__(self, frame: Frame, box: Box, settings: PolarSettings) -> None:
        self._settings, self._grid = settings, grid_of(_ANGLES, _RADII)
        rows, columns = (np.arange(-hog.MARGIN, n * _CELL + hog.MARGIN) for n in (_ANGLES, _RADII))
        self._angles = rows * (2 * np.pi / (_ANGLES * _CELL))
        self._radii = _REACH / _RANGE * np.exp(columns * _LOG_STEP / _CELL)
        self._bases = basis(_ANGLES, lags(_ANGLES)), basis(_RADII, lags(_RADII))
        squares = lags(_ANGLES)[:, None] ** 2 + lags(_RADII) ** 2
        self._prior = np.exp(-0.5 * squares / _PRIOR**2).astype(np.float32)
        self._template = self._describe(frame, box, 0.0)
        self._phases = _phases(self._template)

    def measure(self, frame: Frame, box: Box, angle: float) -> Similarity:
        match = correlate(self._phases, _phases(self._describe(frame, box, angle)))
        response = self._grid.response_map(match) * self._prior
        dx, dy, peak = find_peak(response, self._grid, 3, parabola=True)
        gain = self._settings.polar_gain
        zoom, turn = math.exp(gain * dx * _LOG_STEP), gain * dy * math.tau / _ANGLES
        return Similarity(zoom, turn, peak / hog.CHANNELS)

    def learn(self, frame: Frame, box: Box, angle: float, pace: float) -> None:
        sample, rate = self._describe(frame, box, angle), paced(self._settings.polar_rate, pace)
        blend(sample.ravel(), self._template.ravel(), 1 - rate)
        self._template, self._phases = sample, _phases(sample)

    def _describe(self, frame: Frame, box: Box, angle: float) -> Floats:
        pixel = self._settings.polar_context * box.side / (2 * _REACH)
        patch = log_polar(frame, box, pixel, self._radii, self._angles + angle)
        block = gradient_block(patch, _CELL, self._settings.gradient_noise)
        return forward(block.values, *self._bases)


def _phases(spectrum: Floats) -> Floats:
    squares = spectrum * spectrum
    return np.asarray(spectrum / np.sqrt(squares[:, :1] + squares[:, 1:] + np.float32(1e-6)))
