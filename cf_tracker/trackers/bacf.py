"""BACF, background-aware: Galoogahi, Fagg and Lucey, ICCV 2017."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.admm import Admm
from cf_tracker.filters.masked import MaskedFilter, MaskedSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings, PyramidSettings
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class BacfSettings(TrackSettings, MaskedSettings, PyramidSettings, FeatureSettings, LoopSettings):
    """Every setting of `bacf`."""


PRESETS = presets(
    BacfSettings(grey_gain=0.0, colour_gain=0.0, learning_rate=0.013, pyramid_levels=5)
)


def start(frame: Frame, box: Box, settings: BacfSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> MaskedFilter:
        admm = Admm(window.grid, window.target, settings.support)
        return MaskedFilter(sample, label, settings, window.grid, admm)

    return FilterLocator(frame, box, settings, solver)
