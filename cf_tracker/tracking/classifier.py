"""Kernel ridge regression, with the target's views labelled 1 and all others 0."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from cf_tracker.numeric.arrays import Floats
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.signature import distance

_OWN, _OTHERS = 20, 44
"""Views kept."""
_SHARPNESS, _RIDGE = 3.0, 0.1
_NOISE = 0.004
"""Added to distances, so that the ratio of two tiny ones means nothing."""


class Match(NamedTuple):
    """How one view compares with the memory."""

    contrast: float
    """The classifier's answer: about 1 for the target, and 0 for things seen beside it."""
    unlike: float
    """Log of the distance to the target's nearest views."""
    unlike_others: float
    """The same for the other things' views."""


class Classifier:
    def __init__(self, first: Floats) -> None:
        size = _OWN + _OTHERS
        self._views = np.zeros((size, first.size), np.float32)
        """The target's, then the others'. An empty place holds zeros."""
        self._kernel = np.zeros((size, size), np.float32)
        self._weights = np.zeros(size, np.float32)
        self._owners = [0] * size
        self._trained = False
        self.learn_own(first)

    def match(self, view: Floats) -> Match:
        if not self._trained:
            _solve(self._kernel, self._weights)
            self._trained = True
        return Match(*_match(self._views, self._weights, view))

    def learn_own(self, view: Floats) -> None:
        _insert(self._views, self._kernel, view, 0, _OWN)
        self._trained = False

    def learn_other(self, view: Floats, owner: int) -> None:
        self._owners[_insert(self._views, self._kernel, view, _OWN, _OWN + _OTHERS)] = owner
        self._trained = False

    def forget_other(self, owner: int) -> None:
        places = [at for at, each in enumerate(self._owners) if each == owner]
        self._views[places] = self._kernel[places] = self._kernel[:, places] = 0
        self._trained = False


@kernel("i8(f4[:, ::1], f4[:, ::1], f4[::1], i8, i8)")
def _insert(views: Floats, table: Floats, view: Floats, first: int, stop: int) -> int:
    """Put a view in an empty place of that range, or in place of the one that adds least."""
    row = np.zeros(len(views), np.float32)
    for i in range(len(views)):
        if table[i, i]:
            row[i] = math.exp(-_SHARPNESS * distance(views[i], view))
    place, most = first + 1, np.float32(-1)
    for i in range(first, stop):
        if not table[i, i]:
            place = i
            break
        nearest = row[i]
        for j in range(first, stop):
            nearest = max(nearest, table[i, j] if j != i else nearest)
        if nearest > most and i:  # the very first view stays
            place, most = i, nearest
    row[place] = 1
    for i in range(len(views)):
        table[place, i] = table[i, place] = row[i]
    for i in range(view.size):
        views[place, i] = view[i]
    return place


@kernel("void(f4[:, ::1], f4[::1])")
def _solve(table: Floats, weights: Floats) -> None:
    """Ridge regression by Cholesky's method."""
    size = len(table)
    lower = np.zeros((size, size), np.float32)
    for i in range(size):
        label = np.float32(i < _OWN and table[i, i] > 0)
        for j in range(i + 1):
            rest = table[i, j]
            for k in range(size):  # whole rows vectorise; the rest of them is still zero
                rest -= lower[i, k] * lower[j, k]
            lower[i, j] = np.sqrt(rest + np.float32(_RIDGE)) if j == i else rest / lower[j, j]
            label -= lower[i, j] * weights[j] if j < i else np.float32(0)
        weights[i] = label / lower[i, i]
    for i in range(size - 1, -1, -1):
        weights[i] /= lower[i, i]
        for j in range(i):
            weights[j] -= lower[i, j] * weights[i]


@kernel("UniTuple(f8, 3)(f4[:, ::1], f4[::1], f4[::1])")
def _match(views: Floats, weights: Floats, view: Floats) -> tuple[float, float, float]:
    contrast, own, second, other = 0.0, 0.5, 0.5, 0.5
    for i in range(len(views)):
        if weights[i]:
            apart = distance(views[i], view)
            contrast += weights[i] * math.exp(-_SHARPNESS * apart)
            if i < _OWN:
                own, second = min(own, apart), min(second, max(own, apart))
            else:
                other = min(other, apart)
    own = (own + min(second, 2 * own)) / 2
    return contrast, math.log(own + _NOISE), math.log(other + _NOISE)
