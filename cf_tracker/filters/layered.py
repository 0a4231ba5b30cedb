"""HCF's filter: one for each layer of a network, with the deeper ones weighing more."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from cf_tracker.filters.solver import CENTRE, Offset, Solver
from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.fourier import Grid


class LayeredFilter:
    """Its samples are sequences of spectra, the deepest layer last."""

    def __init__(self, solvers: Sequence[Solver], ratio: float, grid: Grid) -> None:
        self._solvers, self._ratio, self._grid = solvers, ratio, grid

    def train(
        self, sample: Sequence[Floats], label: Floats, pace: float, offset: Offset = CENTRE
    ) -> None:
        for solver, spectrum in zip(self._solvers, sample, strict=True):
            solver.train(spectrum, label, pace, offset)

    def respond(self, sample: Sequence[Floats]) -> Floats:
        planes = np.stack([each.respond(x) for each, x in zip(self._solvers, sample, strict=True)])
        peaks = np.array([max(self._grid.response_map(plane).max(), 1e-6) for plane in planes])
        shares = self._ratio ** np.arange(len(planes))[::-1]
        shares /= shares.sum()
        # Each layer counts relative to its own peak. The sum gets their mean peak back, so that
        # it still falls when the target is gone.
        gains = shares / peaks * (shares * peaks).sum()
        return np.asarray((planes * gains.astype(np.float32)[:, None, None]).sum(axis=0))

    def fork(self) -> LayeredFilter:
        return LayeredFilter([solver.fork() for solver in self._solvers], self._ratio, self._grid)
