"""STRCF's filter: confined to the target in space, and to its predecessor in time.

It minimises |sum(x * f) - y|^2 / T + |w f|^2 + mu |f - f_previous|^2 by two ADMM passes, with the
penalties of the authors' code. It stops far from convergence, and its accuracy depends on that.
"""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.solver import correlate, paced
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.fourier import Grid, basis, forward, inverse, inverse_basis
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store, total
from cf_tracker.numeric.matrix import blend
from cf_tracker.settings import Settings, setting

_SECOND_PENALTY = 0.1
_ANCHOR_AFTER = 5
"""Frames learned before the filter is good enough to be the anchor."""


@dataclass(frozen=True)
class RegularisedSettings(Settings):
    """How the spatially and temporally regularised filter learns."""

    temporal_weight: float = setting(
        15.0, "Pull toward the previous filter (mu). Less adapts and drifts.", within=(0, 1000)
    )
    support: float = setting(1.0, "Size of the filter's support over the box's.", within=(0.25, 3))
    spatial_penalty: float = setting(
        1.0, "First ADMM penalty. More confines the filter to its support sooner.", within=(0.1, 10)
    )
    anchor_rate: float = setting(
        0.0, "Share of the early filter mixed back in each frame, against drift.", within=(0, 0.1)
    )


class RegularisedFilter:
    """`target` is the box's (rows, columns) in cells."""

    def __init__(
        self,
        sample: Floats,
        label: Floats,
        settings: RegularisedSettings,
        grid: Grid,
        target: tuple[float, float],
    ) -> None:
        self._settings = settings
        self._cells = grid.rows * grid.columns
        # The spatial weight is 1e-3 on the target and 1e5 off it: a crop, to float precision.
        # So only the support's few rows and columns are ever transformed.
        self._to_support, self._from_support = [], []
        for length, extent in zip((grid.rows, grid.columns), target, strict=True):
            size = min(max(int(extent * settings.support), 1), length)
            inside = np.arange(size) + length // 2 - size // 2
            self._to_support.append(inverse_basis(length, inside))
            self._from_support.append(basis(length, inside))
        self._filter = np.zeros_like(sample)
        self._anchor, self._frames = self._filter.flatten(), 0
        self._solve(sample, label, 0.0)

    def train(self, sample: Floats, label: Floats, pace: float) -> None:
        self._solve(sample, label, self._settings.temporal_weight / pace)
        self._frames += 1
        if self._settings.anchor_rate and self._frames <= _ANCHOR_AFTER:
            self._anchor = self._filter.flatten()
        elif self._settings.anchor_rate:
            blend(self._filter.ravel(), self._anchor, paced(self._settings.anchor_rate, pace))

    def respond(self, sample: Floats) -> Floats:
        return correlate(self._filter, sample)

    def fork(self) -> RegularisedFilter:
        twin = copy.copy(self)
        twin._filter = self._filter.copy()
        return twin

    def _solve(self, sample: Floats, label: Floats, mu: float) -> None:
        previous, draft, gamma = self._filter, np.empty_like(sample), self._settings.spatial_penalty
        _fit(sample, label, self._cells, previous, mu, gamma + mu, draft)
        cropped = forward(inverse(draft, *self._to_support), *self._from_support)
        _second_prior(previous.ravel(), mu, gamma, draft.ravel(), cropped.ravel())
        _fit(sample, label, self._cells, previous, 1.0, _SECOND_PENALTY + mu, self._filter)


@kernel("void(f4[:, :, ::1], f4[:, ::1], f4, f4[:, :, ::1], f4, f4, f4[:, :, ::1])")
def _fit(
    sample: Floats,
    label: Floats,
    cells: float,
    prior: Floats,
    gain: float,
    weight: float,
    out: Floats,
) -> None:
    """Solve (x x^H / T + weight) f = x conj(y) / T + gain * prior, by Sherman and Morrison."""
    frequencies, _, channels = sample.shape
    kept = gain / weight
    for k in range(frequencies):
        first, last = 2 * k * channels, (2 * k + 1) * channels
        energy = real = imaginary = splat(0.0)
        for i in range(first, last, LANES):
            a, b = load(sample, i), load(sample, i + channels)
            c, d = load(prior, i), load(prior, i + channels)
            energy = energy + a * a + b * b
            real, imaginary = real + a * c + b * d, imaginary + a * d - b * c
        # f = kept * prior + x * (what that leaves of the label) / (|x|^2 + T * weight)
        scale = np.float32(1) / (total(energy) + cells * weight)
        real = splat((label[k, 0] - kept * total(real)) * scale)
        imaginary = splat((-label[k, 1] - kept * total(imaginary)) * scale)
        for i in range(first, last, LANES):
            a, b = load(sample, i), load(sample, i + channels)
            c, d = load(prior, i), load(prior, i + channels)
            store(out, i, splat(kept) * c + a * real - b * imaginary)
            store(out, i + channels, splat(kept) * d + a * imaginary + b * real)


@kernel("void(f4[::1], f4, f4, f4[::1], f4[::1])")
def _second_prior(
    previous: Floats, mu: float, gamma: float, draft: Floats, cropped: Floats
) -> None:
    """Overwrite `previous` with mu f_previous + gamma g - h, h being the first pass's residual."""
    for i in range(previous.size):
        multiplier = gamma * (draft[i] - cropped[i])
        value = mu * previous[i] + np.float32(_SECOND_PENALTY) * cropped[i] - multiplier
        # Unexcited frequencies decay for ever, and denormal numbers are very slow.
        previous[i] = value if abs(value) > np.float32(1e-15) else np.float32(0)
