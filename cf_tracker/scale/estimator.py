"""What every estimator of size offers."""

from __future__ import annotations

from typing import Protocol

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame


class SizeEstimator(Protocol):
    """Resizes a box that is centred on the target."""

    def fitted(self, frame: Frame, box: Box, pace: float, share: float, peak: float) -> Box:
        """`box` moved by `share` of the way to the size that fits, which is then learned.

        `peak` is the translation filter's response there.
        """

    def rescaled(self, frame: Frame, box: Box) -> Box:
        """`box` at the scale that fits best. Changes nothing."""

    def fork(self) -> SizeEstimator:
        """A copy that learns on its own."""


class FixedSize:
    """Leaves the size alone."""

    def fitted(self, frame: Frame, box: Box, pace: float, share: float, peak: float) -> Box:
        return self.rescaled(frame, box)

    def rescaled(self, frame: Frame, box: Box) -> Box:
        return box.kept_in(frame.shape[1], frame.shape[0])

    def fork(self) -> FixedSize:
        return self
