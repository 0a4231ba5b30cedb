"""The smooth spatial penalty of SRDCF and ECO, applied to spectra.

The weight w grows with the square of the distance from the origin. It has only a few sizeable
Fourier coefficients, so multiplying a filter by w^2 is a small convolution of its spectrum.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.fourier import Grid, lags
from cf_tracker.numeric.jit import helper, kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store
from cf_tracker.settings import Settings, setting

_SPARSITY = 0.05
"""Coefficients under this share of the largest are dropped."""


@dataclass(frozen=True)
class PenaltySettings(Settings):
    """The quadratic spatial weight."""

    centre_penalty: float = setting(0.1, "Spatial weight at the box's centre.", within=(1e-5, 10))
    edge_penalty: float = setting(
        3.0, "And at its edge. More confines the filter to the box.", within=(1e-3, 100)
    )


class SpatialPenalty:
    """Holds only constants. `target` is the box's (rows, columns) in cells.

    For each frequency and tap, `sources` has the frequency to read and `gains` the factors of its
    real and imaginary parts. `diagonal` is the tap that reads the frequency itself.
    """

    def __init__(self, grid: Grid, target: tuple[float, float], settings: PenaltySettings) -> None:
        shape = rows, columns = grid.rows, grid.columns
        y, x = (np.fft.ifftshift(lags(n)) * 2 / size for n, size in zip(shape, target, strict=True))
        rise = max(settings.edge_penalty - settings.centre_penalty, 0)
        coefficients = np.fft.fft2(settings.centre_penalty + rise * (y[:, None] ** 2 + x**2)).real
        coefficients[abs(coefficients) < _SPARSITY * coefficients[0, 0]] = 0
        weight = np.fft.ifft2(coefficients).real
        weight += settings.centre_penalty - weight.min()
        taps = np.fft.fft2(weight**2).real / weight.size
        down, across = np.nonzero(abs(taps) > 1e-9 * taps[0, 0])
        self.diagonal = float(taps[0, 0])

        # Only frequencies (k, +-l) with k >= 0 are stored; the others are their conjugates.
        width = columns // 2 + 1
        row, column = np.divmod(np.arange(grid.plane_shape[0] * width)[:, None], width)
        vertical = (row // 2 + down) % rows
        side = np.where(vertical > rows // 2, -1, 1)
        vertical = side * vertical % rows
        horizontal = side * (column * (1 - 2 * (row % 2)) + across) % columns
        mirrored = horizontal >= width
        horizontal = np.where(mirrored, columns - horizontal, horizontal)
        self.sources = ((2 * vertical + mirrored) * width + horizontal).astype(np.int32)
        self.sources[:, 0] = np.arange(len(self.sources))  # also those that are stored twice
        gains = np.stack([np.ones_like(side), side], axis=2) * taps[down, across, None]
        self.gains = np.ascontiguousarray(gains, np.float32)

    def __call__(self, spectrum: Floats) -> Floats:
        """The spectrum of w^2 times the filter."""
        return _convolved(spectrum, self.sources, self.gains)


@helper
def pull(spectrum: Floats, sources: Array, gains: Floats, k: int, channel: int) -> tuple[Any, Any]:
    """One vector of the penalised spectrum at frequency `k`: real and imaginary parts."""
    channels = spectrum.shape[2]
    real = imaginary = splat(0.0)
    for tap in range(sources.shape[1]):
        i = 2 * sources[k, tap] * channels + channel
        real = real + splat(gains[k, tap, 0]) * load(spectrum, i)
        imaginary = imaginary + splat(gains[k, tap, 1]) * load(spectrum, i + channels)
    return real, imaginary


@kernel("f4[:, :, ::1](f4[:, :, ::1], i4[:, ::1], f4[:, :, ::1])")
def _convolved(spectrum: Floats, sources: Array, gains: Floats) -> Floats:
    out, channels = np.empty_like(spectrum), spectrum.shape[2]
    for k in range(len(spectrum)):
        for channel in range(0, channels, LANES):
            real, imaginary = pull(spectrum, sources, gains, k, channel)
            store(out, 2 * k * channels + channel, real)
            store(out, (2 * k + 1) * channels + channel, imaginary)
    return out
