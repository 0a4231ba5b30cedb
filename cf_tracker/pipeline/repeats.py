"""Tells a new picture from one that a stuck camera, or a still simulated scene, sends again."""

from __future__ import annotations

from collections import deque
from enum import Enum, auto
from typing import Any

import numpy as np
from numpy.typing import NDArray

FROZEN_AFTER = 1.0
"""Seconds of repeated pictures. Fewer are normal, as when a slow sensor feeds a faster stream."""

_SAMPLES = 16
"""Pixels each way that are compared first."""
_BUFFERS = 8
"""A stuck driver may go round this many old pictures."""
_LIVELY = 0.3
"""Share of the samples that a sensor's noise or a moving camera changes, at least."""


class Novelty(Enum):
    NEW = auto()
    STILL = auto()
    """The same again, after pictures that hardly differed: a scene without noise may be at rest."""
    STUCK = auto()
    """The same again, after pictures that differed all over."""


class Repeats:
    def __init__(self) -> None:
        self.seconds = 0.0
        """Since the last new picture."""
        self._new_at = 0.0
        self._last: NDArray[Any] | None = None
        self._samples: deque[bytes] = deque(maxlen=_BUFFERS)
        self._lively = False

    def novelty(self, image: NDArray[Any], time: float) -> Novelty:
        """Of the next picture, as the camera sent it."""
        down, across = (max(side // _SAMPLES, 1) for side in image.shape[:2])
        samples = image[down // 2 :: down, across // 2 :: across].tobytes()
        last, self._last = self._last, image
        if last is None or (last.shape, last.dtype) != (image.shape, image.dtype):
            self._samples.clear()
            repeated = self._lively = False
        elif samples == self._samples[-1]:
            repeated = np.array_equal(last, image, equal_nan=image.dtype.kind == "f")
            self._lively &= repeated
        else:
            now, before = (
                np.frombuffer(each, image.dtype) for each in (samples, self._samples[-1])
            )
            self._lively = bool(np.count_nonzero(now != before) > _LIVELY * now.size)
            repeated = self._lively and samples in self._samples
        self._samples.append(samples)
        self._new_at = self._new_at if repeated else time
        self.seconds = time - self._new_at
        if not repeated:
            return Novelty.NEW
        return Novelty.STUCK if self._lively else Novelty.STILL
