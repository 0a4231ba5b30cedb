"""Two-dimensional Fourier transforms of small many-channel grids.

At a tracker's sizes, multiplying by a table of cosines and sines beats an FFT: it works for any
length, takes in a window function for free and can leave out rows that are known to be zero.

Transforming both axes with such a *basis* gives real *coefficients* (CC, CS; SC, SS) for each pair
of frequencies (k, l). Pairing them gives the complex DFT at (k, l) and (k, -l), in place:

    X(k, +-l) = (CC -+ SS) + i (SC +- CS)

A *spectrum* is that array, shaped (frequencies, 2, channels) with real parts before imaginary
ones. Channels come in multiples of `LANES`, or alone. A one-channel *plane* is shaped (2 K, 2 L),
or (frequencies, 2).
"""

from __future__ import annotations

import functools
from typing import Any

import numpy as np

from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.jit import helper, kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store
from cf_tracker.numeric.matrix import multiply, multiply_each

_FFT_ABOVE = 400
"""Rows plus columns beyond which an FFT's better order of growth wins."""


def basis(length: int, positions: Array) -> Floats:
    """Rows cos, -sin, cos, ... of each frequency from 0 to length // 2, at `positions`."""
    angles = np.outer(np.arange(length // 2 + 1) * (2 * np.pi / length), positions)
    waves = np.stack([np.cos(angles), -np.sin(angles)], axis=1)
    return waves.reshape(-1, len(positions)).astype(np.float32)


def inverse_basis(length: int, positions: Array) -> Floats:
    """Takes an axis's coefficients to its values at `positions`."""
    return np.ascontiguousarray(basis(length, positions).T * inverse_weights(length))


def inverse_weights(length: int) -> Floats:
    """Each coefficient's weight in the inverse: all but 0 and Nyquist stand for two frequencies."""
    frequency = np.arange(length // 2 + 1).repeat(2)
    return (np.where(2 * frequency % length == 0, 1, 2) / length).astype(np.float32)


def lags(length: int) -> Array:
    """The displacement that each index of a response map stands for; zero is in the middle."""
    return np.arange(length) - length // 2


@helper
def _paired(cc: Any, cs: Any, sc: Any, ss: Any) -> Any:
    return cc - ss, sc + cs, cc + ss, sc - cs


@helper
def _unpaired(real: Any, imaginary: Any, real_mirror: Any, imaginary_mirror: Any, half: Any) -> Any:
    return (
        half * (real + real_mirror),
        half * (imaginary - imaginary_mirror),
        half * (imaginary + imaginary_mirror),
        half * (real_mirror - real),
    )


@kernel("void(f4[:, :, ::1], f4[:, :, ::1], b1)")
def _pair(source: Floats, out: Floats, undo: bool) -> None:
    rows, columns, channels = source.shape
    down = columns * channels
    for row in range(0, rows, 2):
        for column in range(0, columns, 2):
            start = row * down + column * channels
            for i in range(start, start + channels, LANES):
                a, b = load(source, i), load(source, i + channels)
                c, d = load(source, i + down), load(source, i + down + channels)
                a, b, c, d = _unpaired(a, b, c, d, splat(0.5)) if undo else _paired(a, b, c, d)
                store(out, i, a)
                store(out, i + channels, b)
                store(out, i + down, c)
                store(out, i + down + channels, d)


@kernel("f4[:, ::1](f4[:, ::1], b1)")
def pair_plane(source: Floats, undo: bool) -> Floats:
    """One channel's coefficients as its spectrum or, with `undo`, the reverse."""
    out = np.empty_like(source)
    for k in range(source.shape[0] // 2):
        for j in range(source.shape[1] // 2):
            a, b = source[2 * k, 2 * j], source[2 * k, 2 * j + 1]
            c, d = source[2 * k + 1, 2 * j], source[2 * k + 1, 2 * j + 1]
            a, b, c, d = _unpaired(a, b, c, d, np.float32(0.5)) if undo else _paired(a, b, c, d)
            out[2 * k, 2 * j], out[2 * k, 2 * j + 1] = a, b
            out[2 * k + 1, 2 * j], out[2 * k + 1, 2 * j + 1] = c, d
    return out


@kernel("f4[:, :, ::1](f4[:, :, ::1], f4[:, ::1], f4[:, ::1])")
def forward(grid: Floats, row_basis: Floats, column_basis: Floats) -> Floats:
    """The spectrum of a (rows, columns, channels) grid."""
    rows, columns, channels = grid.shape
    partial = multiply(row_basis, grid.reshape((rows, columns * channels)))
    out = multiply_each(column_basis, partial.reshape((len(row_basis), columns, channels)))
    _pair(out, out, False)
    return out.reshape((out.size // (2 * channels), 2, channels))


@kernel("f4[:, :, ::1](f4[:, :, ::1], f4[:, ::1], f4[:, ::1])")
def inverse(spectrum: Floats, row_inverse: Floats, column_inverse: Floats) -> Floats:
    """The grid of a spectrum, at the positions that the two inverse bases were made for."""
    rows, columns, channels = row_inverse.shape[1], column_inverse.shape[1], spectrum.shape[2]
    coefficients = np.empty((rows, columns, channels), np.float32)
    _pair(spectrum.reshape((rows, columns, channels)), coefficients, True)
    partial = multiply(row_inverse, coefficients.reshape((rows, columns * channels)))
    return multiply_each(column_inverse, partial.reshape((len(row_inverse), columns, channels)))


@kernel("f4[:, ::1](f4[:, ::1], f4[:, ::1], f4[:, ::1])")
def sandwich(left: Floats, middle: Floats, right: Floats) -> Floats:
    """`left @ middle @ right`: one channel transformed along both axes."""
    return multiply(multiply(left, middle), right)


class Grid:
    """The transforms of one grid size. Feature maps are tapered by a Hann window on the way in."""

    def __init__(self, rows: int, columns: int) -> None:
        self.rows, self.columns = rows, columns
        self._tapers = [np.hanning(n).astype(np.float32) for n in (rows, columns)]
        self._row_basis, self._column_basis = (
            basis(len(taper), np.arange(len(taper))) * taper for taper in self._tapers
        )
        self._to_map = (
            inverse_basis(rows, lags(rows)),
            inverse_basis(columns, lags(columns)).T.copy(),
        )
        self._from_map = basis(rows, lags(rows)), basis(columns, lags(columns)).T.copy()
        self._across = self._column_basis.T.copy()
        self.plane_shape = len(self._row_basis), len(self._column_basis)
        self.weights = np.outer(inverse_weights(rows), inverse_weights(columns))

    def spectrum(self, features: Floats) -> Floats:
        """Of tapered (rows, columns, channels) features."""
        if features.shape[2] == 1:
            coefficients = sandwich(self._row_basis, features[:, :, 0], self._across)
            return pair_plane(coefficients, False).reshape(-1, 2, 1)
        if self.rows + self.columns <= _FFT_ABOVE:
            return forward(features, self._row_basis, self._column_basis)
        import scipy.fft  # slow to import, and only pixel-sized cells need it

        tapered = features * np.outer(*self._tapers)[:, :, None]
        half = scipy.fft.rfftn(tapered, axes=(1, 0))
        frequencies = np.arange(self.columns // 2 + 1)
        both = half.take(np.concatenate([frequencies, -frequencies]), axis=1)
        flat = both.reshape(-1, features.shape[2])
        return np.stack([flat.real, flat.imag], axis=1)

    def response_map(self, plane: Floats) -> Floats:
        """A one-channel spectrum as values over `lags`."""
        coefficients = pair_plane(plane.reshape(self.plane_shape), True)
        return sandwich(self._to_map[0], coefficients, self._to_map[1])

    def plane(self, values: Floats) -> Floats:
        """The (frequencies, 2) spectrum of values over `lags`."""
        coefficients = sandwich(self._from_map[0], values, self._from_map[1])
        return pair_plane(coefficients, False).reshape(-1, 2)

    def coefficients(self, response: Floats) -> Floats:
        """A response map's weights on the two bases, which interpolate it between cells."""
        weighted: Floats = sandwich(self._from_map[0], response, self._from_map[1]) * self.weights
        return weighted


@functools.lru_cache(maxsize=16)
def grid_of(rows: int, columns: int) -> Grid:
    """A shared `Grid`; it holds only constants."""
    return Grid(rows, columns)
