"""AutoTrack's filter: STRCF's, with both weights set by how much the response has changed."""

from __future__ import annotations

import copy
import math
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.admm import Admm, AdmmSettings
from cf_tracker.filters.solver import CENTRE, Offset, correlate
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.spectra import centred, dot, parseval_weights
from cf_tracker.settings import setting

_LOCAL_GAIN = 0.2
_GLOBAL_GAIN = 2e-5


@dataclass(frozen=True)
class AutomaticSettings(AdmmSettings):
    """How the self-regularising filter learns."""

    temporal_ceiling: float = setting(
        13.0, "Pull toward the previous filter while the response is steady.", within=(0, 1000)
    )
    variation_limit: float = setting(
        3000.0, "A frame whose response varies more is not learned.", within=(1, 1e9)
    )


class AutomaticFilter:
    """Arrays are replaced and never changed, so forks share them."""

    def __init__(
        self, sample: Floats, label: Floats, settings: AutomaticSettings, grid: Grid, admm: Admm
    ) -> None:
        self._settings, self._grid, self._admm, self._label = settings, grid, admm, label
        self._weights = parseval_weights(grid, sample.shape[2])
        self._last_response: Floats | None = None
        self._filter = np.empty_like(sample)
        admm.solve(sample, label, settings.penalties, np.zeros_like(sample), 0.0, self._filter)

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        settings, previous = self._settings, self._filter
        back = -math.floor(offset[1]), -math.floor(offset[0])
        response = np.roll(self._grid.response_map(self.respond(sample)), back, axis=(0, 1))
        before, self._last_response = self._last_response, response
        before = response if before is None else before
        variation = abs(response - before) / (abs(before) + np.float32(1e-12))
        overall = math.sqrt(np.square(variation).sum())
        if overall > settings.variation_limit:
            return
        sample = centred(sample, self._grid, offset)
        reference = settings.temporal_ceiling / (1 + math.log1p(_GLOBAL_GAIN * overall)) / pace

        def next_mu(latest: Floats) -> float:
            change = (latest - previous).ravel()
            return max(reference - self._admm.cells * dot(change, change, self._weights) / 2, 0.0)

        spatial = np.log1p(variation[self._admm.support]) ** 2
        spatial *= _LOCAL_GAIN**2 / self._admm.cells
        self._filter, mu = np.empty_like(sample), settings.temporal_ceiling / pace
        self._admm.solve(
            sample, self._label, settings.penalties, previous, mu, self._filter, spatial, next_mu
        )

    def respond(self, sample: Floats) -> Floats:
        return correlate(self._filter, sample)

    def fork(self) -> AutomaticFilter:
        return copy.copy(self)
