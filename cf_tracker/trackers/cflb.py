"""CFLB, limited boundaries: Galoogahi, Sim and Lucey, CVPR 2015."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features import pixels
from cf_tracker.filters.admm import Admm
from cf_tracker.filters.masked import MaskedRidgeFilter, MaskedSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings, transformed
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame, Patch
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.defaults import SCALE_FILTER
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class CflbSettings(TrackSettings, SizeSettings, MaskedSettings, LoopSettings):
    """Every setting of `cflb`."""


PRESETS = presets(
    CflbSettings(
        window=2.0,
        window_squareness=0.0,
        min_window=32,
        max_window=80,
        newton_steps=0,
        spatial_penalty=0.01,
        penalty_growth=4.0,
        admm_passes=4,
    ),
    **SCALE_FILTER,
)


def start(frame: Frame, box: Box, settings: CflbSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> MaskedRidgeFilter:
        admm = Admm(window.grid, window.target, settings.support)
        return MaskedRidgeFilter(sample, label, settings, window.grid, admm)

    return FilterLocator(frame, box, settings, solver, transformed(_describe))


def _describe(patch: Patch) -> Floats:
    return pixels.standardised(pixels.grey(patch, pixels.LINEAR))
