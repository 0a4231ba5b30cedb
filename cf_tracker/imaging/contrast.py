"""Eight bits from deeper pixels, which seldom fill their range."""

from __future__ import annotations

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

from cf_tracker.numeric.arrays import Frame

_GRID = 96
"""Samples along the shorter side."""

_CLIPPED = 0.001
"""Share of the samples at each end that may saturate: dead and hot pixels."""

_LEAST_SPAN = 32
"""Counts. Stretching less than this would turn a blank view's noise into texture."""


def to_bytes(pixels: NDArray[Any]) -> Frame:
    """Grey is stretched between its extremes. Colour keeps its black, and so its hues."""
    stride = max(min(pixels.shape[:2]) // _GRID, 1)
    samples = pixels[::stride, ::stride].ravel()
    floating = pixels.dtype.kind == "f"
    if floating:
        samples = samples[np.isfinite(samples)]
        if not samples.size:
            return np.zeros(pixels.shape, np.uint8)
    rank = min(int(samples.size * _CLIPPED) + 1, (samples.size - 1) // 2)
    ordered = np.partition(samples, (rank, samples.size - 1 - rank))
    low, high = float(ordered[rank]), float(ordered[-1 - rank])
    span = 1e-3 if floating else _LEAST_SPAN
    if pixels.ndim == 3:
        low, span = 0.0, max(high, 255.0)
    elif high - low < span:
        low = (low + high - span) / 2
    else:
        span = high - low
    gain = 255 / span
    if floating:
        pixels = np.clip(np.nan_to_num(pixels, nan=low), low, low + span)
    scaled = cv2.addWeighted(pixels, gain, pixels, 0.0, -low * gain, dtype=cv2.CV_8U)
    return np.asarray(scaled, dtype=np.uint8)
