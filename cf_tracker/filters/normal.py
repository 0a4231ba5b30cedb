"""The normal equations of a spatially penalised filter on weighted samples:

(sum(alpha x x^H) + w^2) f = sum(alpha x) conj(y)
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cf_tracker.filters.penalty import SpatialPenalty
from cf_tracker.filters.solver import correlate
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.conjugate import Momentum, descend
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.spectra import add_product, conjugate, parseval_weights

_OWN_SHARE = 0.75
"""In the preconditioner: of a channel's energy against the mean, and of data against penalty."""


class NormalEquations:
    """Holds only constants. The target's centre is at the origin of samples and filters."""

    def __init__(self, label: Floats, penalty: SpatialPenalty, grid: Grid, channels: int) -> None:
        self.wanted, self.penalty = conjugate(label), penalty
        self.weights = parseval_weights(grid, channels)

    def improved(
        self,
        current: Floats,
        samples: Sequence[tuple[Floats, float]],
        energy: Floats,
        steps: int,
        momentum: Momentum | None = None,
    ) -> tuple[Floats, Momentum | None]:
        """The filter after so many conjugate-gradient steps. `energy` is the mean of x^2."""

        def excess(flat: Floats, wanted: Floats | None = None) -> Floats:
            candidate = flat.reshape(current.shape)
            out = self.penalty(candidate)
            for sample, weight in samples:
                score = correlate(sample, candidate)
                add_product(out, sample, score if wanted is None else score - wanted, weight)
            return out.ravel()

        residual, scaling = -excess(current, self.wanted), self.inverse_diagonal(energy)
        step, momentum = descend(excess, residual, scaling, self.weights, steps, momentum)
        return current + step.reshape(current.shape), momentum

    def solved(self, sample: Floats, steps: int) -> Floats:
        """The filter of one sample."""
        return self.improved(np.zeros_like(sample), [(sample, 1.0)], sample * sample, steps)[0]

    def inverse_diagonal(self, energy: Floats) -> Floats:
        """ECO's preconditioner, flat."""
        power = energy[:, 0] + energy[:, 1]
        power = _OWN_SHARE * power + (1 - _OWN_SHARE) * power.mean(axis=1, keepdims=True)
        diagonal = _OWN_SHARE * power + (1 - _OWN_SHARE) * self.penalty.diagonal
        return np.asarray((1 / diagonal).repeat(2, axis=0).ravel(), np.float32)
