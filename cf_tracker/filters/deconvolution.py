"""STC's context model: the running mean of each frame's own exact filter."""

from __future__ import annotations

import copy

import numpy as np

from cf_tracker.filters.ridge import RidgeSettings
from cf_tracker.filters.solver import CENTRE, Offset, paced
from cf_tracker.numeric.arrays import Array, Floats
from cf_tracker.numeric.spectra import as_complex, as_plane


class DeconvolutionFilter:
    """Response = mean(y / x) z, for one channel. It keeps the label that it starts with."""

    def __init__(self, sample: Floats, label: Floats, settings: RidgeSettings) -> None:
        self._settings, self._label = settings, as_complex(label)
        self._filter = self._exact(sample)

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        rate = paced(self._settings.learning_rate, pace)
        self._filter = self._filter + rate * (self._exact(sample) - self._filter)

    def respond(self, sample: Floats) -> Floats:
        return as_plane(self._filter * as_complex(sample))

    def fork(self) -> DeconvolutionFilter:
        return copy.copy(self)

    def _exact(self, sample: Floats) -> Array:
        x = as_complex(sample)
        return np.asarray(self._label * x.conj() / (abs(x) ** 2 + self._settings.regularisation))
