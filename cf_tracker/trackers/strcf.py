"""STRCF: Li, Tian, Zuo, Zhang and Yang, CVPR 2018."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.filters.regularised import RegularisedFilter, RegularisedSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.recovery.supervisor import SupervisorSettings
from cf_tracker.short_term.locator import FilterLocator, LocatorSettings


@dataclass(frozen=True)
class StrcfSettings(SupervisorSettings, RegularisedSettings, LocatorSettings):
    """Every setting of `strcf`."""


PRESETS = {
    "default": StrcfSettings(
        min_window=128, max_window=144, channels=16, pool_colour=True, smooth_above=3.0,
        temporal_weight=10.0, histogram_weight=0.3, reuse_within=0.5,
        scale_samples=9, scale_step=1.05, size_sigma=0.8, size_subdivisions=16, size_reuse=True,
        size_upsample=True,
    ),
    "paper": StrcfSettings(pyramid_levels=5),
}


def start(frame: Frame, box: Box, settings: StrcfSettings) -> FilterLocator:
    return FilterLocator(
        frame,
        box,
        settings,
        lambda sample, label, window: RegularisedFilter(
            sample, label, settings, window.grid, window.target
        ),
    )
