"""Whether a box's surroundings travel with it.

A box that has slipped onto the background, or onto an occluder, keeps the same surroundings. A
target that turns or deforms looks just as unfamiliar, but the scenery goes on passing it.
"""

from __future__ import annotations

import numpy as np

from cf_tracker.box import Box
from cf_tracker.imaging.sampling import sample
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.numeric.jit import kernel
from cf_tracker.tracking.motion import share

SIDE = 28
BOX = Box(8.0, 8.0, 12.0, 12.0)
"""Where the box lies in a context patch of `SIDE` pixels each way."""

_MEMORY = 0.4
"""Seconds."""
_FLAT = 1000.0
"""Gradient energy below which there is nothing to recognise."""

_RING = np.ones((SIDE, SIDE), np.float32)
_RING[5:22, 5:22] = _RING[-1] = _RING[:, -1] = 0


def context(frame: Frame, box: Box) -> Patch:
    """The box with what lies around it."""
    zoom = SIDE / BOX.w
    return sample(frame, box.scaled(zoom, zoom), SIDE, SIDE, smooth_above=np.inf)


class Surroundings:
    """A short running mean of the gradients in a ring around the box."""

    def __init__(self, patch: Patch) -> None:
        self._mean = np.zeros((2, SIDE * SIDE), np.float32)
        _match(patch.ravel(), _RING.ravel(), self._mean, 1.0)

    def stillness(self, patch: Patch) -> float:
        """1 if the surroundings are as they were, 0 if they are new or featureless."""
        return _match(patch.ravel(), _RING.ravel(), self._mean, 0.0)

    def learn(self, patch: Patch, elapsed: float) -> None:
        _match(patch.ravel(), _RING.ravel(), self._mean, share(elapsed, _MEMORY))


@kernel("f8(u4[::1], f4[::1], f4[:, ::1], f4)")
def _match(pixels: Patch, ring: Floats, mean: Floats, rate: float) -> float:
    energy, product = np.float32(_FLAT), np.float32(0)
    for axis in range(2):
        step = SIDE if axis else 1
        for i in range(SIDE * (SIDE - 1)):
            change = np.int32(pixels[np.uintp(i + step)] >> 8 & 255) - np.int32(
                pixels[i] >> 8 & 255
            )
            now, before = np.float32(np.int32(change)) * ring[i], mean[axis, i]
            energy, product = energy + now * now + before * before, product + now * before
            after = before + rate * (now - before)
            mean[axis, i] = after if abs(after) > np.float32(1e-6) else np.float32(0)
    return float(2 * product / energy)
