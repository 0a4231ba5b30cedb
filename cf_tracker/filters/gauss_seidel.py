"""SRDCF's filter: Gauss-Seidel sweeps on the running mean of the normal equations."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.normal import NormalEquations
from cf_tracker.filters.penalty import PenaltySettings, SpatialPenalty, pull
from cf_tracker.filters.solver import CENTRE, Offset, correlate, paced
from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store
from cf_tracker.numeric.spectra import add_product, centred, impulse, product
from cf_tracker.settings import setting

_FIRST_STEPS = 60
"""Of conjugate gradients, for the first frame; sweeps from zero would take hundreds."""


@dataclass(frozen=True)
class SweepSettings(PenaltySettings):
    """How the spatially regularised filter learns."""

    sample_weight: float = setting(
        0.025, "Weight of the newest sample. More adapts and drifts.", within=(0, 1)
    )
    sweeps: int = setting(4, "Gauss-Seidel sweeps a frame. More is slower.", within=(1, 20))


class SweptFilter:
    """Keeps A = mean(x x^H) for each frequency and, in place of b = mean(x) conj(y), b - A f."""

    def __init__(
        self,
        sample: Floats,
        label: Floats,
        settings: SweepSettings,
        grid: Grid,
        target: tuple[float, float],
    ) -> None:
        self._settings, self._grid = settings, grid
        frequencies, _, channels = sample.shape
        penalty = SpatialPenalty(grid, target, settings)
        self._equations = NormalEquations(label, penalty, grid, channels)
        self._middle = grid.columns // 2, grid.rows // 2
        self._matrices = np.zeros((frequencies, channels, 2, channels), np.float32)
        self._residual = np.zeros_like(sample)
        sample = centred(sample, grid, self._middle)
        self._filter = self._equations.solved(sample, _FIRST_STEPS)
        self._learn(sample, 1.0)

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        target = self._middle[0] + offset[0], self._middle[1] + offset[1]
        self._learn(centred(sample, self._grid, target), paced(self._settings.sample_weight, pace))

    def respond(self, sample: Floats) -> Floats:
        return correlate(self._in_place, sample)

    def fork(self) -> SweptFilter:
        twin = copy.copy(self)
        twin._matrices, twin._residual = self._matrices.copy(), self._residual.copy()
        twin._filter = self._filter.copy()
        return twin

    def _learn(self, sample: Floats, rate: float) -> None:
        penalty, error = self._equations.penalty, correlate(sample, self._filter)
        self._residual *= 1 - rate
        add_product(self._residual, sample, self._equations.wanted - error, rate)
        _average(self._matrices, sample, rate)
        taps = penalty.sources, penalty.gains, penalty.diagonal
        for _ in range(self._settings.sweeps):
            _sweep(self._matrices, self._residual, self._filter, *taps)
        self._in_place = product(self._filter, impulse(self._grid, *self._middle))


@kernel("void(f4[:, :, :, ::1], f4[:, :, ::1], f4)")
def _average(matrices: Floats, sample: Floats, rate: float) -> None:
    """`matrices[k, d]` is column d of A at frequency k."""
    frequencies, _, channels = sample.shape
    keep = splat(1 - rate)
    for k in range(frequencies):
        for d in range(channels):
            real, imaginary = splat(rate * sample[k, 0, d]), splat(rate * sample[k, 1, d])
            for e in range(0, channels, LANES):
                i, j = 2 * k * channels + e, 2 * (k * channels + d) * channels + e
                a, b = load(sample, i), load(sample, i + channels)
                store(matrices, j, keep * load(matrices, j) + a * real + b * imaginary)
                j += channels
                store(matrices, j, keep * load(matrices, j) + b * real - a * imaginary)


@kernel("void(f4[:, :, :, ::1], f4[:, :, ::1], f4[:, :, ::1], i4[:, ::1], f4[:, :, ::1], f4)")
def _sweep(
    matrices: Floats, residual: Floats, f: Floats, sources: Array, gains: Floats, diagonal: float
) -> None:
    frequencies, _, channels = f.shape
    pulls = np.empty((2, channels), np.float32)
    for k in range(frequencies):
        for e in range(0, channels, LANES):
            real, imaginary = pull(f, sources, gains, k, e)
            store(pulls, e, real)
            store(pulls, e + channels, imaginary)
        for d in range(channels):
            scale = np.float32(1) / (matrices[k, d, 0, d] + diagonal)
            p = (residual[k, 0, d] - pulls[0, d]) * scale
            q = (residual[k, 1, d] - pulls[1, d]) * scale
            f[k, 0, d] += p
            f[k, 1, d] += q
            real, imaginary = splat(p), splat(q)
            for e in range(0, channels, LANES):
                i, j = 2 * k * channels + e, 2 * (k * channels + d) * channels + e
                a, b = load(matrices, j), load(matrices, j + channels)
                store(residual, i, load(residual, i) - a * real + b * imaginary)
                i += channels
                store(residual, i, load(residual, i) - a * imaginary - b * real)
