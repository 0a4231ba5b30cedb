"""STRCF's filter: confined to the target in space, and to its predecessor in time.

It minimises |sum(x * f) - y|^2 / T + |w f|^2 + mu |f - f_previous|^2 by two ADMM passes, with the
penalties of the authors' code. It stops far from convergence, and its accuracy depends on that.
"""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.filters.admm import Admm, SupportSettings
from cf_tracker.filters.solver import CENTRE, Offset, correlate, paced
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.matrix import blend
from cf_tracker.settings import setting

_SECOND_PENALTY = 0.1
_ANCHOR_AFTER = 5
"""Frames learned before the filter is good enough to be the anchor."""


@dataclass(frozen=True)
class RegularisedSettings(SupportSettings):
    """How the spatially and temporally regularised filter learns."""

    temporal_weight: float = setting(
        15.0, "Pull toward the previous filter (mu). Less adapts and drifts.", within=(0, 1000)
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
        # The spatial weight is 1e-3 on the target and 1e5 off it: a crop, to float precision.
        self._admm = Admm(grid, target, settings.support)
        self._penalties = settings.spatial_penalty, _SECOND_PENALTY
        self._filter = np.zeros_like(sample)
        self._anchor, self._frames = self._filter.flatten(), 0
        self._solve(sample, label, 0.0)

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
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
        self._admm.solve(sample, label, self._penalties, self._filter, mu, self._filter)
