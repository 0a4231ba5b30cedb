"""Feature maps of different resolutions, as spectra on one grid.

Each map is taken as samples of a continuous function, so its transform is that of its samples at
their true positions, times that of an interpolation kernel. Both fold into the Fourier bases.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from cf_tracker.features import hog
from cf_tracker.features.stack import channels_last
from cf_tracker.numeric.arrays import Array, Floats, Patch
from cf_tracker.numeric.fourier import (
    Grid,
    basis,
    forward,
)


class Block(NamedTuple):
    """One feature map of a patch."""

    values: Floats
    """(rows, columns, channels), with channels in multiples of `LANES`."""
    stride: int
    """Pixels between its cells."""
    first: float
    """Pixels from the window's edge to the centre of its first cell."""


def gradient_block(patch: Patch, cell: int, noise: float) -> Block:
    rows, columns = ((side - 2 * hog.MARGIN) // cell for side in patch.shape)
    planes = np.zeros((hog.CHANNELS + 1, rows * columns), np.float32)
    hog.describe(patch, 1, cell, noise, planes)
    return Block(channels_last(planes, rows, columns), cell, cell / 2)


def cubic(frequencies: Array) -> Array:
    """The transform of Keys's kernel with a = -0.75, cut off at the samples' Nyquist frequency."""
    t, step = np.linspace(0.01, 1.99, 100, retstep=True)
    weights = np.where(t < 1, (1.25 * t - 2.25) * t * t + 1, -0.75 * (t - 1) * (t - 2) ** 2)
    transform = 2 * step * (np.cos(2 * np.pi * np.outer(frequencies, t)) * weights).sum(axis=1)
    return np.where(frequencies < 0.5, transform, 0)


def bilinear(frequencies: Array) -> Array:
    """The transform of the triangle, which is what resizing the map would do."""
    return np.asarray(np.sinc(frequencies) ** 2)


class BlockTransform:
    """For maps laid out like `block`, onto a grid whose cells are `cell` pixels apart.

    The spectra are Hann-tapered, have the window's centre as their origin, and are scaled as if
    the map had been resized to the grid.
    """

    def __init__(
        self, block: Block, grid: Grid, cell: int, interpolation: Callable[[Array], Array]
    ) -> None:
        self._bases, step = [], block.stride / cell
        for length, count in zip((grid.rows, grid.columns), block.values.shape, strict=False):
            positions = block.first / cell + step * np.arange(count) - length / 2
            taper = np.cos(np.pi * positions / (length + step)) ** 2
            frequencies = np.arange(length // 2 + 1).repeat(2) / length
            gains = step * interpolation(frequencies * step) * (frequencies < 0.5)
            self._bases.append((gains[:, None] * basis(length, positions) * taper).astype("f4"))

    def __call__(self, values: Floats) -> Floats:
        return forward(values, *self._bases)
