"""Filters that are cropped out of a larger window and solved afresh each frame: CFLB and BACF."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.admm import Admm, AdmmSettings
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.filters.solver import CENTRE, Offset, correlate, paced
from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.lanes import LANES
from cf_tracker.numeric.matrix import blend
from cf_tracker.numeric.spectra import centred, conjugate


@dataclass(frozen=True)
class MaskedSettings(RidgeSettings, AdmmSettings):
    """How a masked filter learns."""


class MaskedFilter:
    """Fits the running mean of the samples. `mask` keeps only some cells of the support."""

    def __init__(
        self,
        sample: Floats,
        label: Floats,
        settings: MaskedSettings,
        grid: Grid,
        admm: Admm,
        mask: Array | None = None,
    ) -> None:
        self._settings, self._grid, self._admm, self._label = settings, grid, admm, label
        self._weights = np.full((1, 1), settings.regularisation / admm.cells, np.float32)
        if mask is not None:
            self._weights = np.where(mask, self._weights, np.float32(np.inf))
        self._zeros, self._template = np.zeros_like(sample), sample.copy()
        self._filter = self._solved(sample, label)

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        rate = paced(self._settings.learning_rate, pace)
        blend(self._template.ravel(), centred(sample, self._grid, offset).ravel(), rate)
        self._filter = self._solved(self._template, self._label)

    def respond(self, sample: Floats) -> Floats:
        return correlate(self._filter, sample)

    def fork(self) -> MaskedFilter:
        twin = copy.copy(self)
        twin._template = self._template.copy()
        return twin

    def _solved(self, sample: Floats, label: Floats) -> Floats:
        out = np.empty_like(sample)
        penalties = self._settings.penalties
        self._admm.solve(sample, label, penalties, self._zeros, 0.0, out, self._weights)
        return out


class MaskedRidgeFilter(MaskedFilter):
    """Fits the running auto- and cross-spectra of one channel, so every past frame at once."""

    def __init__(
        self, sample: Floats, label: Floats, settings: MaskedSettings, grid: Grid, admm: Admm
    ) -> None:
        self._ridge = RidgeFilter(sample, label, settings)
        super().__init__(*self._equivalent(), settings, grid, admm)

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        self._ridge.train(sample, label, pace)
        self._filter = self._solved(*self._equivalent())

    def respond(self, sample: Floats) -> Floats:
        return correlate(self._filter[:, :, :1].copy(), sample)

    def fork(self) -> MaskedRidgeFilter:
        twin = copy.copy(self)
        twin._ridge = self._ridge.fork()
        return twin

    def _equivalent(self) -> tuple[Floats, Floats]:
        """The one sample and label that have the same two spectra."""
        amplitude = np.sqrt(self._ridge.denominator)
        sample = np.zeros((len(amplitude), 2, LANES), np.float32)
        sample[:, 0, :1] = amplitude
        return sample, conjugate(np.divide(self._ridge.numerator[:, :, 0], amplitude))
