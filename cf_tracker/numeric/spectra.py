"""Arithmetic on the spectra and (frequencies, 2) planes of `numeric.fourier`."""

from __future__ import annotations

import numpy as np

from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.fourier import (
    Grid,
    pair_plane,
)
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store
from cf_tracker.numeric.peaks import waves


@kernel("void(f4[:, :, ::1], f4[:, :, ::1], f4[:, ::1], f4)")
def add_product(out: Floats, spectrum: Floats, plane: Floats, gain: float) -> None:
    """Add `gain` times `plane` times each channel of `spectrum` to `out`."""
    frequencies, _, channels = spectrum.shape
    if out.shape != spectrum.shape or len(plane) != frequencies or channels % LANES:
        raise ValueError("spectra differ in shape")
    for k in range(frequencies):
        real, imaginary = splat(gain * plane[k, 0]), splat(gain * plane[k, 1])
        for i in range(2 * k * channels, (2 * k + 1) * channels, LANES):
            j = i + channels
            a, b = load(spectrum, i), load(spectrum, j)
            store(out, i, load(out, i) + a * real - b * imaginary)
            store(out, j, load(out, j) + a * imaginary + b * real)


@kernel("f8(f4[::1], f4[::1], f4[::1])")
def dot(first: Floats, second: Floats, weights: Floats) -> float:
    """A weighted inner product."""
    result = np.float32(0)
    for i in range(first.size):
        result += first[i] * second[i] * weights[i]
    return float(result)


def product(spectrum: Floats, plane: Floats) -> Floats:
    """Each channel times `plane`."""
    out = np.zeros(spectrum.shape, np.float32)
    add_product(out, spectrum, plane, 1.0)
    return out


def as_complex(plane: Floats) -> Array:
    """A view with one complex number for each frequency."""
    return plane.reshape(-1).view(np.complex64)


def as_plane(values: Array) -> Floats:
    """The reverse of `as_complex`."""
    return values.astype(np.complex64, copy=False).view(np.float32).reshape(-1, 2)


def conjugate(plane: Floats) -> Floats:
    return as_plane(as_complex(plane).conj())


def impulse(grid: Grid, dx: float, dy: float) -> Floats:
    """The plane that moves what it multiplies by so many cells."""
    coefficients = np.outer(waves(grid.rows, dy)[0], waves(grid.columns, dx)[0])
    return pair_plane(coefficients, False).reshape(-1, 2)


def centred(spectrum: Floats, grid: Grid, offset: tuple[float, float]) -> Floats:
    """The spectrum with what was at the (x, y) `offset` moved to no offset."""
    return product(spectrum, impulse(grid, -offset[0], -offset[1])) if any(offset) else spectrum


def used_channels(values: Floats) -> int:
    """Of a grid or spectrum: without those that only fill up a vector, and at least one."""
    return max(int(values.any(axis=(0, 1)).sum()), 1)


def parseval_weights(grid: Grid, channels: int) -> Floats:
    """With these, the `dot` of two flattened spectra is that of their grids."""
    return np.asarray(grid.weights[:, ::2] / 2, np.float32).repeat(2 * channels)
