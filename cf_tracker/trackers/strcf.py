"""STRCF: Li, Tian, Zuo, Zhang and Yang, CVPR 2018."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.filters.regularised import RegularisedFilter, RegularisedSettings
from cf_tracker.locators.locator import FilterLocator, LocatorSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.trackers.defaults import SHARED_DEFAULTS
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class StrcfSettings(TrackSettings, RegularisedSettings, LocatorSettings):
    """Every setting of `strcf`."""


PRESETS = {
    "default": StrcfSettings(
        **SHARED_DEFAULTS,
        window=3.7,
        min_window=128,
        max_window=128,
        reuse_within=0.5,
        temporal_weight=8.0,
        support=1.15,
        spatial_penalty=2.5,
        anchor_rate=0.004,
    ),
    "paper": StrcfSettings(pyramid_levels=5, pyramid_climb=False),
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
