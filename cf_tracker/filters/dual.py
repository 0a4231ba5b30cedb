"""Ridge regression in its dual form, on a running mean of the samples: CSK, KCF and their kin."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.ridge import RidgeSettings
from cf_tracker.filters.solver import CENTRE, Offset, correlate, paced
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.matrix import blend
from cf_tracker.numeric.spectra import (
    as_complex,
    as_plane,
    centred,
    dot,
    parseval_weights,
    used_channels,
)
from cf_tracker.settings import setting


@dataclass(frozen=True)
class KernelSettings(RidgeSettings):
    """How the kernelised filter learns."""

    kernel_sigma: float = setting(0.5, "Width of the Gaussian kernel.", within=(0.05, 10))


class DualFilter:
    """Response = alpha k(template, z), with alpha = y / (k(x, x) + lambda) and a linear kernel k.

    With `weighted`, each frame's alpha counts by its k (k + lambda), which is CN's update.
    """

    def __init__(
        self,
        sample: Floats,
        label: Floats,
        settings: RidgeSettings,
        grid: Grid,
        weighted: bool = False,
    ) -> None:
        self._settings, self._grid, self._weighted = settings, grid, weighted
        self._label, self._template = as_complex(label), sample.copy()
        self._values = grid.rows * grid.columns * used_channels(sample)
        self._fraction = self._fraction_for(sample)
        self._alpha = self._label * (self._fraction[0] / self._fraction[1])

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        sample = centred(sample, self._grid, offset)
        rate = paced(self._settings.learning_rate, pace)
        blend(self._template.ravel(), sample.ravel(), rate)
        blend(self._fraction.ravel(), self._fraction_for(sample).ravel(), rate)
        self._alpha = self._label * (self._fraction[0] / self._fraction[1])

    def respond(self, sample: Floats) -> Floats:
        return as_plane(self._alpha * as_complex(self._kernel(self._template, sample)))

    def set_template(self, template: Floats, label: Floats) -> None:
        self._template = template

    def fork(self) -> DualFilter:
        twin = copy.copy(self)
        twin._template, twin._fraction = self._template.copy(), self._fraction.copy()
        return twin

    def _fraction_for(self, sample: Floats) -> Floats:
        """Numerator and denominator of alpha / y, which is real: (2, frequencies)."""
        k = np.maximum(self._kernel(sample, sample)[:, 0], 0)
        damped = k + np.float32(self._settings.regularisation)
        weight = k + np.float32(1e-9) if self._weighted else 1 / damped
        return np.stack([weight, weight * damped])

    def _kernel(self, template: Floats, sample: Floats) -> Floats:
        """The plane of the kernel's values for every shift."""
        values = correlate(template, sample)
        values /= self._values
        return values


class KernelFilter(DualFilter):
    """The dual filter with a Gaussian kernel."""

    def __init__(
        self,
        sample: Floats,
        label: Floats,
        settings: KernelSettings,
        grid: Grid,
        weighted: bool = False,
    ) -> None:
        self._sigma = settings.kernel_sigma
        self._weights = parseval_weights(grid, sample.shape[2])
        super().__init__(sample, label, settings, grid, weighted)

    def _kernel(self, template: Floats, sample: Floats) -> Floats:
        grid = self._grid
        energies = sum(dot(x.ravel(), x.ravel(), self._weights) for x in (template, sample))
        exponent = grid.response_map(correlate(template, sample))
        exponent -= energies / 2
        exponent *= 2 / (self._sigma**2 * self._values)
        # The kernel is nearly 1 everywhere. Its rounding would outweigh lambda, so the 1 is left
        # out of the transform, and put back at the two places that hold the zero frequency.
        plane = grid.plane(np.expm1(np.minimum(exponent, 0)))
        plane[: grid.plane_shape[1] : grid.plane_shape[1] // 2, 0] += grid.rows * grid.columns
        return plane
