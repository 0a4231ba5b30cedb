"""AutoTrack: Li, Fu, Ding, Huang and Lu, CVPR 2020."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.features.stack import FeatureSettings
from cf_tracker.filters.admm import Admm
from cf_tracker.filters.automatic import AutomaticFilter, AutomaticSettings
from cf_tracker.locators.locator import FilterLocator, LoopSettings, ReuseSettings
from cf_tracker.locators.window import Window
from cf_tracker.numeric.arrays import Floats, Frame
from cf_tracker.scale.filter import SizeSettings
from cf_tracker.trackers.presets import presets
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class AutotrackSettings(
    TrackSettings,
    AutomaticSettings,
    ReuseSettings,
    SizeSettings,
    FeatureSettings,
    LoopSettings,
):
    """Every setting of `autotrack`."""


PRESETS = presets(
    AutotrackSettings(
        label_sigma=0.06,
        reuse_within=4.0,
        admm_passes=4,
        scale_samples=33,
        scale_step=1.03,
        size_sigma=33**0.5 / 2,
    )
)


def start(frame: Frame, box: Box, settings: AutotrackSettings) -> FilterLocator:
    def solver(sample: Floats, label: Floats, window: Window) -> AutomaticFilter:
        admm = Admm(window.grid, window.target, settings.support)
        return AutomaticFilter(sample, label, settings, window.grid, admm)

    return FilterLocator(frame, box, settings, solver)
