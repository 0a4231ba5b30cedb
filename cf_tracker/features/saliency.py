"""Hou and Zhang's spectral-residual saliency."""

from __future__ import annotations

import cv2
import numpy as np

from cf_tracker.features.pixels import LINEAR, grey
from cf_tracker.numeric.arrays import Array, Patch

_SIDE = 32
_THRESHOLD = 0.1


def salient_cells(patch: Patch, rows: int, columns: int) -> Array:
    """Which cells of a patch stand out."""
    small = cv2.resize(grey(patch, LINEAR), (_SIDE, _SIDE), interpolation=cv2.INTER_AREA)
    spectrum = np.fft.fft2(small) + 1e-6
    # Dividing by the smoothed amplitude leaves the residual, with the phase as it was.
    residual = spectrum / np.exp(cv2.blur(np.log(abs(spectrum)), (3, 3)))
    saliency = cv2.GaussianBlur(abs(np.fft.ifft2(residual)) ** 2, (0, 0), 1.0)
    saliency = cv2.resize(saliency - saliency.min(), (columns, rows))
    return np.asarray(saliency >= _THRESHOLD * saliency.max())
