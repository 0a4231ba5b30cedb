"""A filter on principal components that follow the target, as in CN and fDSST."""

from __future__ import annotations

import copy
from collections.abc import Callable
from typing import NamedTuple, Protocol

import numpy as np

from cf_tracker.filters.solver import CENTRE, Offset, Solver, paced
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.components import follow_axes, principal_axes, second_moments
from cf_tracker.numeric.fourier import Grid
from cf_tracker.numeric.lanes import LANES
from cf_tracker.numeric.matrix import blend, multiply


class Rebuildable(Solver, Protocol):
    """A solver whose memory of appearance can be replaced when the components change."""

    def set_template(self, template: Floats, label: Floats) -> None: ...

    def fork(self) -> Rebuildable: ...


class Compression(NamedTuple):
    """How the components are chosen."""

    components: int
    kept: int = 0
    """Leading channels that pass unchanged, beside the components."""
    about_mean: bool = False
    renewal: float = 1.0
    """Share of the template's covariance; the rest is that of earlier components."""


class CompressedFilter:
    """Its samples are (rows, columns, channels) maps; it transforms them once they are small."""

    def __init__(
        self,
        sample: Floats,
        grid: Grid,
        rate: float,
        compression: Compression,
        make_solver: Callable[[Floats], Rebuildable],
    ) -> None:
        self._grid, self._rate, self._compression = grid, rate, compression
        self._template = sample.copy()
        self._history = self._moments()
        self._axes = principal_axes(self._history, compression.components)
        self._projection = self._next_projection()
        self._solver = make_solver(self._spectrum(sample))

    def train(self, sample: Floats, label: Floats, pace: float, offset: Offset = CENTRE) -> None:
        blend(self._template.ravel(), sample.ravel(), paced(self._rate, pace))
        self._projection = self._next_projection()
        self._solver.train(self._spectrum(sample), label, pace)
        self._solver.set_template(self._spectrum(self._template), label)

    def respond(self, sample: Floats) -> Floats:
        return self._solver.respond(self._spectrum(sample))

    def fork(self) -> CompressedFilter:
        twin = copy.copy(self)
        twin._template, twin._solver = self._template.copy(), self._solver.fork()
        return twin

    def _spectrum(self, sample: Floats) -> Floats:
        small = multiply(sample.reshape(-1, sample.shape[2]), self._projection)
        return self._grid.spectrum(small.reshape(*sample.shape[:2], -1))

    def _moments(self) -> Floats:
        _, kept, about_mean, _ = self._compression
        return np.ascontiguousarray(second_moments(self._template, about_mean)[kept:, kept:])

    def _next_projection(self) -> Floats:
        _, kept, _, renewal = self._compression
        history, axes = self._history, self._axes.copy()
        variances = follow_axes(history + renewal * (self._moments() - history), axes)
        explained = multiply(axes.T * variances, axes)
        self._history, self._axes = history + renewal * (explained - history), axes
        width = kept + len(axes)
        projection = np.zeros((self._template.shape[2], width + -width % LANES), np.float32)
        projection[:kept, :kept], projection[kept:, kept:width] = np.eye(kept), axes.T
        return projection
