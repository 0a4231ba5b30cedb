"""STC's scale: a target that fills more of the context's weight gives a higher peak."""

from __future__ import annotations

import copy
from dataclasses import dataclass

import numpy as np

from cf_tracker.box import Box
from cf_tracker.numeric.arrays import Frame
from cf_tracker.scale.estimator import FixedSize
from cf_tracker.settings import Settings, setting

_RATIOS = 5
_PERIOD = 7


@dataclass(frozen=True)
class PeakRatioSettings(Settings):
    """How the size follows the response's peak."""

    zoom_rate: float = setting(
        0.25, "Rate at which the zoom follows the peak's growth; 0 fixes the size.", within=(0, 1)
    )


class PeakRatio(FixedSize):
    """Multiplies the size on every frame, by a zoom that is revised on every seventh."""

    def __init__(self, settings: PeakRatioSettings) -> None:
        self._rate, self._zoom = settings.zoom_rate, 1.0
        self._peaks: tuple[float, ...] = ()

    def fitted(self, frame: Frame, box: Box, pace: float, share: float, peak: float) -> Box:
        self._peaks += (max(peak, 1e-6),)
        if len(self._peaks) == _PERIOD:
            peaks, self._peaks = np.array(self._peaks[-_RATIOS - 1 :]), ()
            growth = float(np.sqrt(peaks[1:] / peaks[:-1]).mean())
            self._zoom += self._rate * (min(max(growth, 0.9), 1.1) - self._zoom)
        return self.rescaled(frame, box.scaled(self._zoom**share, self._zoom**share))

    def fork(self) -> PeakRatio:
        return copy.copy(self)
