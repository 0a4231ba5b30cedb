"""A camera's noise, so that no two pictures are the same."""

from __future__ import annotations

import cv2
import numpy as np

from cf_tracker.numeric.arrays import Frame

_NOISE = 2.0
"""The standard deviation, in grey levels."""
_SLACK = 64
"""Rows and columns by which the noise is shifted to make each frame's."""


class Sensor:
    def __init__(self, seed: int, width: int, height: int) -> None:
        shape, self._seed = (height + _SLACK, width + _SLACK, 3), seed
        self._noise = np.random.default_rng(seed).normal(0, _NOISE, shape).round().astype(np.int8)

    def read(self, image: Frame, index: int) -> Frame:
        """A BGRA image as frame number `index`, in BGR."""
        top, left = np.random.default_rng([self._seed, index]).integers(_SLACK, size=2)
        noise = self._noise[top : top + len(image), left : left + image.shape[1]]
        return np.asarray(cv2.add(cv2.cvtColor(image, cv2.COLOR_BGRA2BGR), noise, dtype=cv2.CV_8U))
