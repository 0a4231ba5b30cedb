"""DSST: Danelljan, Häger, Khan and Felsberg, BMVC 2014."""

from __future__ import annotations

from dataclasses import dataclass

from cf_tracker.box import Box
from cf_tracker.filters.ridge import RidgeFilter, RidgeSettings
from cf_tracker.locators.locator import FilterLocator, LocatorSettings
from cf_tracker.numeric.arrays import Frame
from cf_tracker.trackers.defaults import SHARED_DEFAULTS
from cf_tracker.tracking.settings import TrackSettings


@dataclass(frozen=True)
class DsstSettings(TrackSettings, RidgeSettings, LocatorSettings):
    """Every setting of `dsst`."""


PRESETS = {
    "default": DsstSettings(
        **SHARED_DEFAULTS,
        window=2.6,
        window_squareness=0.6,
        min_window=88,
        max_window=88,
        reuse_within=0.3,
        learning_rate=0.02,
    ),
    "paper": DsstSettings(
        cell=1,
        texture=False,
        colour_gain=0.0,
        window=2.0,
        window_squareness=0.0,
        min_window=8,
        max_window=72,
        newton_steps=0,
        scale_samples=33,
    ),
}


def start(frame: Frame, box: Box, settings: DsstSettings) -> FilterLocator:
    return FilterLocator(
        frame, box, settings, lambda sample, label, _: RidgeFilter(sample, label, settings)
    )
