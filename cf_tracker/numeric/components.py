"""Principal components of feature maps."""

from __future__ import annotations

import math

import numpy as np

from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.matrix import multiply

_ITERATIONS = 3


def second_moments(features: Floats, about_mean: bool) -> Floats:
    """Between the channels of a (rows, columns, channels) map."""
    cells = features.reshape(-1, features.shape[2])
    moments = multiply(cells.T, cells) / np.float32(len(cells))
    if about_mean:
        mean = multiply(np.full((1, len(cells)), 1 / len(cells), np.float32), cells)
        moments -= mean.T * mean
    return moments


def principal_axes(moments: Floats, count: int) -> Floats:
    """The directions of the `count` largest variances, as rows."""
    return np.ascontiguousarray(np.linalg.eigh(moments)[1].T[::-1][:count], np.float32)


@kernel("f4[::1](f4[:, ::1], f4[:, ::1])")
def follow_axes(moments: Floats, axes: Floats) -> Floats:
    """Turn `axes` toward the principal ones of changed `moments`, and return their variances.

    This is orthogonal iteration. LAPACK would start BLAS's threads on every frame.
    """
    count, length = axes.shape
    variances, vectors = np.empty(count, np.float32), axes.astype(np.float64)
    shift = 1e-5 * np.abs(moments).max() + 1e-12  # keeps an axis that has no variance where it is
    for _ in range(_ITERATIONS):
        for i in range(count):
            image = shift * vectors[i]
            for row in range(length):
                for column in range(length):
                    image[column] += vectors[i, row] * moments[row, column]
            for j in range(i):
                overlap = 0.0
                for column in range(length):
                    overlap += image[column] * vectors[j, column]
                for column in range(length):
                    image[column] -= overlap * vectors[j, column]
            norm = math.sqrt((image * image).sum())
            for column in range(length):
                vectors[i, column] = axes[i, column] = image[column] / (norm + 1e-300)
            variances[i] = norm - shift
    return variances
