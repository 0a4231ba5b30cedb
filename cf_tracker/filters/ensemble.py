"""MCCT's experts: a ridge filter for every subset of some groups of channels."""

from __future__ import annotations

import copy
import functools
import itertools
from collections.abc import Sequence

import numpy as np

from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.filters.solver import CENTRE, Offset, correlate
from cf_tracker.numeric.arrays import Floats


class Ensemble:
    """Its samples are sequences of spectra, one for each group. It responds as the full set does.

    A subset's numerator and denominator are sums of its groups', so only those are kept.
    """

    def __init__(self, sample: Sequence[Floats], label: Floats, settings: RidgeSettings) -> None:
        self._groups = [RidgeFilter(spectrum, label, settings) for spectrum in sample]

    def train(
        self, sample: Sequence[Floats], label: Floats, pace: float, offset: Offset = CENTRE
    ) -> None:
        for group, spectrum in zip(self._groups, sample, strict=True):
            group.train(spectrum, label, pace)

    def respond(self, sample: Sequence[Floats]) -> Floats:
        return _joint(self._fractions(sample))

    def respond_each(self, sample: Sequence[Floats]) -> list[Floats]:
        """The single groups first, and the full set last."""
        fractions = self._fractions(sample)
        sizes = range(1, len(fractions) + 1)
        return [_joint(some) for n in sizes for some in itertools.combinations(fractions, n)]

    def fork(self) -> Ensemble:
        twin = copy.copy(self)
        twin._groups = [group.fork() for group in self._groups]
        return twin

    def _fractions(self, sample: Sequence[Floats]) -> list[tuple[Floats, Floats]]:
        pairs = zip(self._groups, sample, strict=True)
        return [(correlate(each.numerator, x), each.denominator.repeat(2, 1)) for each, x in pairs]


def _joint(fractions: Sequence[tuple[Floats, Floats]]) -> Floats:
    numerator, denominator = (
        functools.reduce(np.add, parts) for parts in zip(*fractions, strict=True)
    )
    return np.asarray(numerator / denominator)
