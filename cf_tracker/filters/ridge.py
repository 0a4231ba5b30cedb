"""The multi-channel ridge filter of MOSSE and DSST: running means of numerator and denominator."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.solver import CENTRE, Offset, correlate, paced
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.jit import kernel
from cf_tracker.numeric.lanes import LANES, load, splat, store, total
from cf_tracker.settings import Settings, setting


@dataclass(frozen=True)
class RidgeSettings(Settings):
    """How a filter with a closed form learns."""

    learning_rate: float = setting(
        0.025, "Share of the filter replaced each frame. More adapts and drifts.", within=(0, 1)
    )
    regularisation: float = setting(0.01, "Added to the denominator.", within=(1e-6, 1e4))


class RidgeFilter:
    """Response = sum(conj(A) z) / (B + lambda), with A the mean x conj(y) and B the mean |x|^2."""

    def __init__(self, sample: Floats, label: Floats, settings: RidgeSettings) -> None:
        self._settings = settings
        self.numerator = np.zeros_like(sample)
        self.denominator = np.zeros((len(sample), 1), np.float32)
        self.mix(sample, label, 1.0)

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        self.mix(sample, label, paced(self._settings.learning_rate, pace))

    def respond(self, sample: Floats) -> Floats:
        response = correlate(self.numerator, sample)
        response /= self.denominator
        return response

    def fork(self) -> RidgeFilter:
        twin = copy.copy(self)
        twin.numerator, twin.denominator = self.numerator.copy(), self.denominator.copy()
        return twin

    def mix(self, sample: Floats, label: Floats, rate: float) -> None:
        floor = self._settings.regularisation
        _average(self.numerator, self.denominator, sample, label, rate, floor)

    def set_template(self, template: Floats, label: Floats) -> None:
        """Rebuild the numerator from the mean sample."""
        _average(self.numerator, np.zeros_like(self.denominator), template, label, 1.0, 0.0)


@kernel("void(f4[:, :, ::1], f4[:, ::1], f4[:, :, ::1], f4[:, ::1], f4, f4)")
def _average(
    numerator: Floats, denominator: Floats, sample: Floats, label: Floats, rate: float, floor: float
) -> None:
    frequencies, _, channels = sample.shape
    if channels == 1:
        for k in range(frequencies):
            p, q, r, s = sample[k, 0, 0], sample[k, 1, 0], label[k, 0], label[k, 1]
            numerator[k, 0, 0] += rate * (p * r + q * s - numerator[k, 0, 0])
            numerator[k, 1, 0] += rate * (q * r - p * s - numerator[k, 1, 0])
            denominator[k, 0] += rate * (p * p + q * q + floor - denominator[k, 0])
        return
    keep = splat(1 - rate)
    for k in range(frequencies):
        real, imaginary = splat(rate * label[k, 0]), splat(rate * label[k, 1])
        energy = splat(0.0)
        for i in range(2 * k * channels, (2 * k + 1) * channels, LANES):
            a, b = load(sample, i), load(sample, i + channels)
            energy = energy + a * a + b * b
            store(numerator, i, keep * load(numerator, i) + a * real + b * imaginary)
            j = i + channels
            store(numerator, j, keep * load(numerator, j) + b * real - a * imaginary)
        denominator[k, 0] += rate * (total(energy) + floor - denominator[k, 0])
