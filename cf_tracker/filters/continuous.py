"""ECO's filter: a few conjugate-gradient steps on a compact sample space, now and then."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.normal import NormalEquations
from cf_tracker.filters.penalty import PenaltySettings
from cf_tracker.filters.sample_space import SampleSpace
from cf_tracker.filters.solver import CENTRE, Offset, correlate, paced
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.conjugate import Momentum
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.matrix import blend
from cf_tracker.numeric.spectra import centred
from cf_tracker.settings import setting

_EVERY_FRAME_UNTIL = 10
_MOMENTUM_AGE = 50
"""The last search direction is faded as a sample of this many frames ago would be."""


@dataclass(frozen=True)
class ContinuousSettings(PenaltySettings):
    """How the continuous operator learns."""

    sample_weight: float = setting(
        0.009, "Weight of the newest sample. More adapts and drifts.", within=(0, 1)
    )
    memory: int = setting(30, "Samples kept. More is slower.", within=(1, 100))
    train_interval: int = setting(6, "Frames between two trainings.", within=(1, 30))
    train_steps: int = setting(5, "Conjugate-gradient steps of each.", within=(1, 50))
    projection_steps: int = setting(
        10, "Gauss-Newton steps that fit the first filter and its channels.", within=(1, 20)
    )


class ContinuousFilter:
    """Starts from a filter that is already fitted to the first sample."""

    def __init__(
        self,
        sample: Floats,
        fitted: Floats,
        equations: NormalEquations,
        settings: ContinuousSettings,
        grid: Grid,
    ) -> None:
        self._settings, self._grid, self._equations = settings, grid, equations
        self._space = SampleSpace(sample, settings.memory, equations.weights)
        self._filter, self._energy = fitted, sample * sample
        self._momentum: Momentum | None = None
        self._frames, self._waited = 1, 0.0

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        settings, sample = self._settings, centred(sample, self._grid, offset)
        rate = paced(settings.sample_weight, pace)
        self._space.add(sample, rate)
        blend(self._energy.ravel(), np.square(sample).ravel(), rate)
        self._frames, self._waited = self._frames + 1, self._waited + pace
        if self._frames >= _EVERY_FRAME_UNTIL and round(self._waited) < settings.train_interval:
            return
        momentum, self._waited = self._momentum, 0.0
        if momentum:
            fade = max((1 - settings.sample_weight) ** _MOMENTUM_AGE, 1e-9)
            momentum = momentum._replace(rho=momentum.rho / fade)
        samples = list(zip(self._space.samples, self._space.weights.tolist(), strict=True))
        self._filter, self._momentum = self._equations.improved(
            self._filter, samples, self._energy, settings.train_steps, momentum
        )

    def respond(self, sample: Floats) -> Floats:
        return correlate(self._filter, sample)

    def fork(self) -> ContinuousFilter:
        twin = copy.copy(self)
        twin._space, twin._energy = copy.copy(self._space), self._energy.copy()
        return twin
