"""Notices when the thing that moved in the first box leaves, and the box stays on the scenery.

A filter goes with whatever has the most texture. A passer-by moves off too, so the mover must have
been in the box from the first look on, and must take its colours with it.
"""

from __future__ import annotations

import numpy as np

from cf_tracker.numeric.arrays import Array
from cf_tracker.tracking.movers import BINS, OFFSETS, Movers

_NOISE = 0.45
"""The `moving` that scenery reaches."""
_FAINT = 0.01
"""The mean motion above that, under which there is no mover to follow."""
_WIDE, _NARROW = 0.375, 0.22
"""Box sides: the spread of the mover's window, and that of the box's middle."""
_INSIDE, _GONE = 0.45, 0.35
"""Box sides: from the centre at the first look, and from there at a later one."""
_AT_REST, _LEFT_BEHIND = 0.35, 0.005
"""The box's running `resting`, and the mover's running `carried`."""
_QUIET = 0.3
"""Of the mover's motion: the most behind it. What turns on the spot moves on both sides."""
_OTHER_COLOURS = 0.015
"""By how much the mover must match its first colours better than the box's middle does."""
_MEMORY = 0.3
"""The least share that a look has in the running means."""


class Departure:
    def __init__(self) -> None:
        self._place = np.zeros(2)
        self._first: tuple[Array, Array] | None = None
        """The mover's place and colours."""
        self._looks, self._resting, self._carried, self._lost = 0, 0.0, 0.0, False

    def shift(self, seen: Movers) -> tuple[float, float] | None:
        """The widths and heights by which the box should move, if the mover has left it."""
        if self._lost:
            return None
        motion = np.maximum(seen.moving - _NOISE, 0)
        for _ in range(3):  # mean shift
            window = _window(self._place, _WIDE)
            weights = motion * window
            self._place = (weights * OFFSETS).sum(axis=(1, 2)) / (weights.sum() + 1e-6)
        strength, colours = weights.sum() / window.sum(), _histogram(seen, weights)
        first_place, first_colours = self._first = self._first or (self._place, colours)
        self._lost = strength < _FAINT or np.hypot(*first_place) > _INSIDE
        if self._lost:
            return None
        self._looks += 1
        rate = max(1 / self._looks, _MEMORY)
        self._resting += rate * (seen.resting - self._resting)
        self._carried += rate * (float(np.average(seen.carried, weights=weights)) - self._carried)
        gone = np.hypot(*(self._place - first_place))
        if gone < _GONE or self._resting < _AT_REST or self._carried > _LEFT_BEHIND:
            return None
        middle = _window(np.zeros(2), _NARROW)
        behind = _window(2 * first_place - self._place, _NARROW)
        emptied = (
            np.average(motion, weights=middle) < strength
            and np.average(motion, weights=behind + 1e-9) < _QUIET * strength
        )
        taken = (colours - _histogram(seen, middle)) @ first_colours > _OTHER_COLOURS
        # Legs move more than a body, but a mover that was off-centre may also be all there is.
        x, y = (self._place - first_place / 2).tolist()
        return (x, y) if emptied and taken else None


def _window(centre: Array, spread: float) -> Array:
    across, down = (np.exp(-0.5 * ((OFFSETS[0, 0] - each) / spread) ** 2) for each in centre)
    return np.outer(down, across)


def _histogram(seen: Movers, weights: Array) -> Array:
    """Its square root, so that the product of two says how alike they are."""
    counts = np.bincount(seen.colours.ravel(), weights.ravel(), BINS)
    return np.asarray(np.sqrt(counts / (counts.sum() + 1e-6)))
