"""ADMM for filters that are confined to the target, so that the window's edges do not matter.

It minimises |sum(x * f) - y|^2 / T + |w g|^2 + mu |f - f_previous|^2 subject to f = g, where w is
infinite outside a rectangular support. Only that rectangle's rows and columns are transformed.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.fourier import Grid, basis, forward, inverse, inverse_basis
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store, total
from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class SupportSettings(Settings):
    """Where the filter may be other than zero."""

    support: float = setting(1.0, "Size of the filter's support over the box's.", within=(0.25, 3))
    spatial_penalty: float = setting(
        1.0,
        "First ADMM penalty. More confines the filter to its support sooner.",
        within=(0.01, 10),
    )


@dataclass(frozen=True)
class AdmmSettings(SupportSettings):
    """How far the solver goes in one frame."""

    admm_passes: int = setting(2, "ADMM passes a frame. More is slower.", within=(2, 10))
    penalty_growth: float = setting(10.0, "Ratio between their penalties.", within=(0.1, 10))

    @property
    def penalties(self) -> list[float]:
        steps = range(self.admm_passes)
        return [min(self.spatial_penalty * self.penalty_growth**step, 1e4) for step in steps]


class Admm:
    """Holds only constants. `target` is the box's (rows, columns) in cells."""

    def __init__(self, grid: Grid, target: tuple[float, float], support: float) -> None:
        self.cells = grid.rows * grid.columns
        self._to_support, self._from_support, spans = [], [], []
        for length, extent in zip((grid.rows, grid.columns), target, strict=True):
            size = min(max(int(extent * support), 1), length)
            inside = np.arange(size) + length // 2 - size // 2
            self._to_support.append(inverse_basis(length, inside))
            self._from_support.append(basis(length, inside))
            spans.append(slice(inside[0], inside[-1] + 1))
        self.support = tuple(spans)
        """Its rows and columns in the grid."""

    def solve(
        self,
        sample: Floats,
        label: Floats,
        penalties: Sequence[float],
        previous: Floats,
        mu: float,
        out: Floats,
        weights: Floats | None = None,
        next_mu: Callable[[Floats], float] | None = None,
    ) -> None:
        """Write f into `out`, after a pass for each penalty; with two, `out` may be `previous`.

        `weights` is w^2 on the support. `next_mu` gives mu for a pass from the last pass's f.
        """
        latest = draft = np.empty_like(sample)  # f, and f plus the multiplier over the penalty
        _fit(sample, label, self.cells, previous, mu, penalties[0] + mu, draft)
        for step in range(1, len(penalties)):
            gamma, following = penalties[step - 1], penalties[step]
            mu = next_mu(latest) if next_mu else mu
            inside = inverse(draft, *self._to_support)
            if weights is not None:
                inside *= (gamma / (gamma + weights))[:, :, None]
            confined = forward(inside, *self._from_support)
            prior = out.ravel()
            if out is not previous:
                prior[:] = previous.ravel()
            _prior(prior, mu, gamma, following, draft.ravel(), confined.ravel())
            _fit(sample, label, self.cells, out, 1.0, following + mu, out)
            if step + 1 < len(penalties):
                draft -= confined
                draft *= gamma / following
                draft += out
                latest = out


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


@kernel("void(f4[::1], f4, f4, f4, f4[::1], f4[::1])")
def _prior(
    previous: Floats, mu: float, gamma: float, following: float, draft: Floats, confined: Floats
) -> None:
    """Overwrite `previous` with mu f_previous + following g - h, h being the multiplier."""
    for i in range(previous.size):
        multiplier = gamma * (draft[i] - confined[i])
        value = mu * previous[i] + following * confined[i] - multiplier
        # Unexcited frequencies decay for ever, and denormal numbers are very slow.
        previous[i] = value if abs(value) > np.float32(1e-15) else np.float32(0)
